import json
from random import Random

import pytest

from scene_describer import Detection, InputError
from scene_describer.cli.detection_files import read_detections
from scene_describer.cli.main import main
from scene_describer.sensors.sample import SAMPLE

RESULT = {"image_id": 7, "category_id": 47, "bbox": [10, 20, 30.5, 40], "score": 0.9}
CUP = {"7": (Detection("cup", 0.9, (10, 20, 30.5, 40)),)}


def read(tmp_path, document, encoding="utf-8"):
    (tmp_path / "found.json").write_text(json.dumps(document), encoding)
    return read_detections(tmp_path / "found.json")


@pytest.mark.parametrize(
    "document",
    [
        [RESULT],
        [RESULT | {"image_id": 7.0, "category_id": 47.0}],
        [RESULT | {"image_id": "0007", "category_id": 0, "category_name": "cup"}],
        [RESULT | {"image_id": 1, "file_name": "rgb/0007.png"}],
        [{key.upper(): value for key, value in RESULT.items()}],
        {
            "images": [{"id": 3, "file_name": "0007.jpg"}],
            "categories": [{"id": 1, "name": "cup"}],
            "annotations": [RESULT | {"image_id": 3, "category_id": 1}],
        },
    ],
)
def test_results_as_detectors_write_them(tmp_path, document):
    assert read(tmp_path, document, "utf-8-sig") == CUP


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([RESULT | {"category_id": 0}], "result 1: category 0 is not listed"),
        ([RESULT, RESULT | {"score": 90}], "result 2: the confidence"),
        ([RESULT | {"bbox": [0.1, 0.2, 0.3, 0.4]}], "in pixels"),
        ([{"image_id": 7}], "result 1: the key .category_id. is missing"),
        ("results", "expected a list"),
    ],
)
def test_mistakes_are_named(tmp_path, document, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, document)


def test_any_document_gives_detections_or_an_input_error(tmp_path):
    random, values, outcomes = (
        Random(0),
        [None, True, -1, 1e400, 10**400, "", "a.b", [], {}, [1, 2, 3, 4], [[]]],
        set(),
    )
    for _ in range(300):
        row = RESULT | {random.choice([*RESULT, "name", "file_name"]): random.choice(values)}
        try:
            outcomes.add(
                type(
                    read(
                        tmp_path,
                        random.choice([[row], {"annotations": [row], "images": random.choice(values)}]),
                    )
                )
            )
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {dict, InputError}


def test_the_command_line_describes_them_and_refuses_a_file_about_other_frames(tmp_path, capsys):
    options = [
        "describe",
        str(SAMPLE),
        "--limit",
        "1",
        "--detections-only",
        "--detections",
        str(tmp_path / "found.json"),
    ]
    read(tmp_path, [RESULT | {"image_id": 1000.0, "name": "pallet", "bbox": [200, 250, 200, 100]}])
    assert main([*options, "--format", "jsonl"]) == 0
    assert [one["name"] for one in json.loads(capsys.readouterr().out)["objects"]] == ["pallet"]
    read(tmp_path, [RESULT])
    assert main(options) == 1
    assert "no image_id is the name of a frame" in capsys.readouterr().err
