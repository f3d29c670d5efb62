import json
import re

import numpy as np
import pytest
from PIL import ExifTags, Image

from scene_describer.cli.main import main
from scene_describer.language.captions import detector
from scene_describer.language.captions.object_layout import CATEGORIES, LayoutObject

ZEBRA = {"category": "zebra", "box": [0.2, 0.2, 0.6, 0.6]}


@pytest.fixture
def layouts(tmp_path):
    records = [{"image_id": 5, "objects": [ZEBRA]}, {"image_id": "empty", "objects": []}]
    (tmp_path / "layouts.jsonl").write_text("\n".join(map(json.dumps, records)))
    return str(tmp_path / "layouts.jsonl")


def test_one_line_for_each_layout(layouts, capsys, caplog):
    assert main(["caption", layouts, "--format", "jsonl"]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert first["image_id"] == 5 and first["caption"].startswith("A zebra ")
    assert second == {"image_id": "empty", "caption": ""}
    assert "'empty' has no objects" in caplog.text


def test_grounded_says_no_more_than_the_layout(layouts, capsys):
    assert main(["caption", layouts, "--grounded"]) == 0
    assert capsys.readouterr().out == "A zebra.\n\n"


@pytest.fixture
def red_is_a_bus(monkeypatch):
    class RedIsABus:
        def __init__(self, folder):
            pass

        def detect(self, color):
            return (LayoutObject("bus" if color[0, 0, 0] else "boat", (0.1, 0.2, 0.8, 0.6)),)

    monkeypatch.setattr(detector, "Detector", RedIsABus)


def test_a_folder_of_photographs(tmp_path, capsys, red_is_a_bus):
    for name, color in [("a.PNG", (255, 0, 0)), ("b.png", (0, 0, 255))]:
        Image.fromarray(np.full((32, 32, 3), color, np.uint8)).save(tmp_path / name)
    assert main(["caption", str(tmp_path), "--variant", "detector", "--format", "jsonl"]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["image_id"], second["image_id"]) == ("a", "b")
    assert "bus" in first["caption"] and "boat" in second["caption"]


def test_a_phones_photographs_are_turned_upright_and_a_broken_one_is_passed(
    tmp_path, capsys, caplog, red_is_a_bus
):
    (tmp_path / "a.jpg").touch()
    upside_down, tags = Image.new("RGB", (6000, 4000)), Image.Exif()
    upside_down.paste("red", (0, 2000, 6000, 4000))
    tags[ExifTags.Base.Orientation] = 3
    upside_down.save(tmp_path / "b.jpg", exif=tags)
    assert main(["caption", str(tmp_path), "--grounded"]) == 1
    assert capsys.readouterr().out == "b: A bus.\n" and "a.jpg: not an image" in caplog.text


@pytest.mark.parametrize(
    ("category", "caption"), [("skis", "Skis."), ("broccoli", "Broccoli."), ("bus", "A bus.")]
)
def test_grounded_nouns_keep_their_number(tmp_path, capsys, category, caption):
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"image_id": 1, "objects": [ZEBRA | {"category": category}]})
    )
    assert main(["caption", str(tmp_path / "a.jsonl"), "--grounded"]) == 0
    assert capsys.readouterr().out.strip() == caption


def test_no_caption_of_one_object_says_a_phrase_twice_running(tmp_path, capsys):
    rows = ({"image_id": name, "objects": [ZEBRA | {"category": name}]} for name in CATEGORIES)
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert main(["caption", str(tmp_path / "a.jsonl")]) == 0
    assert not re.search(r"\b(\w+ \w+) and \1\b", capsys.readouterr().out.lower())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variant", "best"], "no captioner variant 'best'"),
        (["--variant", "detector-image"], "takes photographs"),
        (["--beam-size", "0"], "from 1 to 64"),
        (["absent.jsonl"], "does not exist"),
    ],
)
def test_bad_requests(layouts, capsys, options, message):
    assert main(["caption", layouts, *options]) == 1
    captured = capsys.readouterr()
    assert message in captured.err and not captured.out
