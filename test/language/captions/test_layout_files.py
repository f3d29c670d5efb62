import gzip
import json
import tracemalloc

import pytest

from scene_describer.core.errors import InputError
from scene_describer.language.captions.layout_files import read_layouts
from scene_describer.language.captions.object_layout import LayoutObject

RECORD = {"image_id": 7, "objects": [{"category": "teddy bear", "box": [0.25, 0.5, 0.5, 0.25]}]}
LINE = json.dumps(RECORD)
BEAR = (LayoutObject("teddy bear", (0.25, 0.5, 0.5, 0.25)),)


def read(tmp_path, text):
    (tmp_path / "layouts.jsonl").write_bytes(text.encode())
    return read_layouts(tmp_path / "layouts.jsonl")


def with_object(category="cat", box=(0, 0, 1, 1)):
    return json.dumps({"image_id": 1, "objects": [{"category": category, "box": box}]})


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"\ufeff\r\n{LINE}\r\n\r\n",
        LINE.upper(),
        LINE.replace("teddy bear", " Teddy_Bear "),
        LINE.replace("0.5,", '"0.5",'),
        json.dumps(RECORD | {"annotations": "mine"}),
        json.dumps(RECORD, indent=2),
        json.dumps([RECORD], indent=2),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [(7, BEAR)]


def test_yolos_spelling_of_a_category(tmp_path):
    assert read(tmp_path, with_object("tvmonitor"))[0][1][0].category == "tv"


def test_gzip_whole_and_cut_short(tmp_path):
    path, packed = tmp_path / "layouts.jsonl.gz", gzip.compress(LINE.encode())
    path.write_bytes(packed)
    assert read_layouts(path) == [(7, BEAR)]
    path.write_bytes(packed[:-12])
    with pytest.raises(InputError, match="damaged"):
        read_layouts(path)


def test_coco_instances_are_scaled_and_lose_their_crowds(tmp_path):
    annotation = {"image_id": 7, "category_id": 88, "bbox": [100, 100, 200, 50]}
    document = {
        "images": [{"id": 7, "width": 400, "height": 200}, {"id": 8, "width": 10, "height": 10}],
        "categories": [{"id": 88, "name": "teddy bear"}],
        "annotations": [annotation, {**annotation, "iscrowd": 1}],
    }
    assert read(tmp_path, json.dumps(document)) == [(7, BEAR), (8, ())]


def test_an_overhanging_box_is_clipped(tmp_path):
    assert read(tmp_path, with_object(box=[-0.25, 0.5, 0.5, 0.75]))[0][1][0].box == (0, 0.5, 0.25, 0.5)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (with_object("giraf"), "did you mean 'giraffe'"),
        (with_object("table"), "did you mean 'dining table'"),
        (with_object("fridge"), "80 categories$"),
        (with_object(box=[1, 1, 0.4, 0.4]), "outside the image"),
        (with_object(box=[-0.4, -0.4, 0.4, 0.4]), "outside the image"),
        ('{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}', "detection results"),
        (
            '{"images": [{"id": 1, "width": 640, "height": 480}], "categories": [{"id": 1, "name": "dog"}],'
            ' "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0.1, 0.2, 0.5, 0.5]}]}',
            "in pixels",
        ),
        (with_object(box=[120, 40, 200, 100]), "outside the image"),
        (with_object(box=[1.1, 0, 0.1, 0.1]), "outside the image"),
        (with_object(box=[float("nan"), 0, 0.1, 0.1]), "outside the image"),
        (with_object(box=[0.5, 0.5, -0.1, 0.1]), "negative"),
        (with_object(box=[0, 0, 1]), "four numbers"),
        (with_object(box=[0, 0, 1, None]), "wrong form"),
        ('{"image_id": 1}', "'objects' is missing"),
        ('{"image_id": 1, "objects": ["cat"]}', "must be a list like"),
        ('{"images": [], "annotations": []}', "instances_val2017"),
        ("My layouts", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="nested"),
    ],
)
def test_errors_name_the_line_and_the_cause(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read(tmp_path, f"{LINE}\n\n{line}\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [(" " * (5 << 20), "line 2 is over the limit"), (" " * 9999, "file is over the limit")],
    ids=["line", "file"],
)
def test_what_is_past_a_limit_is_refused_without_being_kept(tmp_path, monkeypatch, line, cause):
    monkeypatch.setattr("scene_describer.language.captions.layout_files._LONGEST_FILE", 60 << 20)
    path = tmp_path / "large.jsonl.gz"
    filler = gzip.compress(f"{line}\n".encode() * ((8 << 20) // len(line)), 1)
    path.write_bytes(gzip.compress(b'{"image_id": 1, "objects": []}\n') + filler * 20)
    tracemalloc.start()
    with pytest.raises(InputError, match=cause):
        read_layouts(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 << 20


def test_cocos_own_file_may_be_one_long_line(tmp_path):
    document = {"images": [{"id": 1, "width": 9, "height": 9}], "annotations": [], "categories": []}
    (tmp_path / "instances.json").write_text(json.dumps(document | {"info": " " * (5 << 20)}))
    assert read_layouts(tmp_path / "instances.json") == [(1, ())]
