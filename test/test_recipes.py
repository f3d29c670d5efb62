"""docs/recipes.md. The recipe that needs ROS is run in ros/test_agents.py."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from support.furnished import result_of
from support.recipes import PAGE, recipe
from support.rooms import bedroom

from scene_describer import open_source
from scene_describer.sensors.sample import SAMPLE


def output(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_hand_the_room_to_an_agent(tmp_path):
    (file := tmp_path / "my room.jsonl").write_text(json.dumps(result_of(bedroom()).to_json()))
    tools, described, found = output(recipe("Hand the room to an agent", file)).splitlines()
    assert tools == "describe list_objects ask find changes teach picture"
    assert "bed" in json.loads(described)["text"]
    assert json.loads(found)["objects"][0][:2] == [5, "lamp"]


def test_use_your_own_detector(tmp_path):
    frame = next(iter(open_source(SAMPLE)))
    color, depth = frame.color[..., [1, 1, 1]].copy(), (frame.depth * 1000).astype(np.uint16)
    color[200:280, 280:360], depth[200:280, 280:360] = (20, 20, 220), 1000
    for name, image in {"rgb": color, "depth": depth}.items():
        (tmp_path / name).mkdir()
        cv2.imwrite(str(tmp_path / name / "1.png"), image)
    (tmp_path / "camera.yaml").write_text((SAMPLE / "camera.yaml").read_text())
    answer = output(recipe("Use your own detector", tmp_path))
    assert re.search(r"parcel.*(one meter|[89]0 centimeters) away, straight ahead", answer), answer


def test_there_is_no_other_program():
    assert PAGE.count("```python") == 3
