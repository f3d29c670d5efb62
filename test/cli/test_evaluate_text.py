import json

import cv2
import numpy as np
import pytest
import yaml

from scene_describer.cli.main import main
from scene_describer.pipeline.scene_json import to_json
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.text_objects import as_spoken, labelled_scenes


@pytest.fixture
def data(tmp_path):
    """Two pictures on a wall 3 m away. The only training frame is not described."""
    labels = np.ones((480, 640), np.uint8)
    labels[100:200, 100:200] = labels[100:200, 400:550] = 2
    images = {
        "rgb/1.jpg": np.zeros((480, 640, 3), np.uint8),
        "depth/1.png": np.full((480, 640), 3000, np.uint16),
    }
    for name, image in {
        **images,
        "label40/1.png": labels,
        "label894/1.png": labels.astype(np.uint16),
    }.items():
        (tmp_path / "val" / name).parent.mkdir(parents=True)
        cv2.imwrite(str(tmp_path / "val" / name), image)
    camera = {
        "image_width": 640,
        "image_height": 480,
        "camera_matrix": {"data": [520, 0, 320, 0, 520, 240, 0, 0, 1]},
    }
    (tmp_path / "val" / "camera.yaml").write_text(yaml.safe_dump(camera))
    for table in ("classes40.csv", "classes894.csv"):
        (tmp_path / table).write_text("id,name\n0,unlabeled\n1,wall\n2,picture\n3,floor\n")
    rotation = ",".join(f"r{row}{column}" for row in range(3) for column in range(3))
    rows = "".join(f"{start},office,a,1,0,0,0,0,1,0,-1,0\n" for start in ("1,val", "2,train"))
    (tmp_path / "frames.csv").write_text(f"frame,split,scene_type,scene_name,{rotation}\n{rows}")
    return DataSet(tmp_path)


def test_labelled_objects_are_the_connected_parts_of_a_class(data):
    (scene,) = labelled_scenes(data, data.frames("val"))
    assert [one.name for one in as_spoken(scene).objects] == ["picture", "picture"]
    assert sorted(max(one.cuboid.size[:2]) for one in scene.objects) == pytest.approx([0.58, 0.87], rel=0.12)


def test_the_report_scores_each_level_and_names_missing_scenes(data, capsys):
    (scene,) = labelled_scenes(data, data.frames("val"))
    scenes, references = data.root / "scenes.jsonl", data.root / "text.jsonl"
    scenes.write_text(json.dumps(to_json(scene)))
    references.write_text('{"frame": 1, "text": "office"}')
    command = ["evaluate", "text", str(data.root), "--scenes", str(scenes), "--references", str(references)]
    assert main([*command, "--runs", "2", "--cache", str(data.root / "cache")]) == 0
    rows = [
        line.split(" | ") for line in capsys.readouterr().out.splitlines() if line.startswith("| detected")
    ]
    assert [row[2] for row in rows] == ["0.000"] * 3 + ["1.000"] * 4  # The room is named from level 3 on.

    scenes.write_text("")
    assert main(command) == 1
    assert "lacks 1 of the split's frames" in capsys.readouterr().err
