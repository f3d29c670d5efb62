import json

import numpy as np
import pytest
from PIL import Image

from scene_describer.cli.main import main
from scene_describer.language.obj2text import detector
from scene_describer.language.obj2text.layout import LayoutObject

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


def test_a_folder_of_photographs(tmp_path, capsys, monkeypatch):
    class RedIsABus:
        def __init__(self, folder):
            pass

        def detect(self, color):
            return (LayoutObject("bus" if color[0, 0, 0] else "boat", (0.1, 0.2, 0.8, 0.6)),)

    monkeypatch.setattr(detector, "Detector", RedIsABus)
    for name, color in [("a.PNG", (255, 0, 0)), ("b.png", (0, 0, 255))]:
        Image.fromarray(np.full((32, 32, 3), color, np.uint8)).save(tmp_path / name)
    assert main(["caption", str(tmp_path), "--variant", "detector", "--format", "jsonl"]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["image_id"], second["image_id"]) == ("a", "b")
    assert "bus" in first["caption"] and "boat" in second["caption"]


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
