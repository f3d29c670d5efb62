from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from scene_describer.core.boxes import Boxes
from scene_describer.geometry.upright import box_iou, to_box
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.tracker import Tracker
from scene_describer.perception.parser import VisualParser
from scene_describer.research.evaluation.tracking import read_truth
from scene_describer.research.evaluation.tracking_measures import position_errors
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.sources import open_source


@pytest.fixture(scope="module")
def tracked():
    parser, odometry, tracker = VisualParser(), Odometry(), Tracker()
    frames = list(islice(open_source(SAMPLE), 0, None, 4))
    scenes = [tracker.update(frame, parser.parse(frame), odometry.pose(frame)) for frame in frames]
    return scenes, [frame.pose for frame in frames]


def test_the_sample_is_small_and_its_meshes_are_credited():
    assert sum(file.stat().st_size for file in SAMPLE.rglob("*")) < 5e6
    page = (Path(__file__).parents[1] / "docs" / "sample.md").read_text()
    assert [credit for credit in read_truth(SAMPLE)["credits"] if credit not in page] == []


@pytest.mark.parametrize("index", [0, -1], ids=["at first sight", "when fused"])
@pytest.mark.parametrize("label", ["sofa", "table", "chair", "picture", "lamp"])
def test_the_shipped_model_names_and_places_the_furniture(tracked, label, index):
    scene, pose = tracked[0][index], tracked[1][index]
    true = next(item for item in read_truth(SAMPLE)["objects"] if item["label"] == label)
    found = [to_box(item.cuboid, pose) for item in scene.objects if not item.doubtful and label in item.label]
    assert min((np.linalg.norm(box.center - true["center"]) for box in found), default=np.inf) < 0.3
    if label == "sofa":
        assert (
            max(
                box_iou(box, Boxes.from_array([*true["center"], *true["size"], true["yaw"]])) for box in found
            )
            > 0.25
        )


def test_the_bookshelf_is_found_though_it_is_near_the_limit_of_doubt(tracked):
    scene, pose = tracked[0][-1], tracked[1][-1]
    true = next(item for item in read_truth(SAMPLE)["objects"] if item["label"] == "bookshelf")
    found = max((item for item in scene.objects if item.label == "bookshelf"), key=lambda one: one.confidence)
    assert found.confidence > 0.35
    assert np.linalg.norm(to_box(found.cuboid, pose).center - true["center"]) < 0.3


def test_it_is_one_unchanging_living_room(tracked):
    scenes, poses = tracked
    assert scenes[-1].room.label == "living room"
    assert not any(scene.changes for scene in scenes)
    assert (
        len(
            {
                item.id
                for scene in scenes
                for item in scene.objects
                if item.name == "sofa" and not item.doubtful
            }
        )
        == 1
    )
    errors = position_errors([scene.camera_pose for scene in scenes], poses)
    assert len(errors) == len(scenes)
    assert errors.max() < 0.05
