import numpy as np
import pytest

from scene_describer.core.poses import transform
from scene_describer.research.evaluation.tracking import read_truth
from scene_describer.research.rendering.interior import shell
from scene_describer.research.rendering.meshes import Model, block, plain
from scene_describer.research.rendering.paths import wander
from scene_describer.research.rendering.recording import Filming, record
from scene_describer.research.rendering.rooms import SIZE, FurnishedRoom, Item
from scene_describer.research.rendering.script import Step
from scene_describer.research.rendering.sensor import KINECT
from scene_describer.sensors.sources import open_source


def test_a_recording_reads_back_as_the_room_that_was_filmed(tmp_path):
    size = np.array([3.0, 0.4, 0.8])
    bench = Model(tuple(block(size * (-0.5, -0.5, 0), size * (0.5, 0.5, 1), plain((200, 30, 30)))), size)
    item = Item("bench", bench, np.array([2.5, 3.5, 0]))
    room = FurnishedRoom("office", tuple(shell(SIZE, np.random.default_rng(0))), (item,))
    filming = Filming(KINECT.resized(160, 120), rate=2, shadow_cell=0.3)
    record(tmp_path, room, wander(0), 1, filming, [Step(0.25, item, None)])

    before, after = open_source(tmp_path)
    red, gone = (frame.color[..., 0] > 3 * frame.color[..., 1].astype(int) for frame in (before, after))
    points = transform(before.pose, before.camera.back_project(before.depth)[red & (before.depth > 0)])
    assert np.median(points[:, 1]) == pytest.approx(3.3, abs=0.03)
    assert np.percentile(points[:, 2], 95) == pytest.approx(0.8, abs=0.03)
    assert not gone.any()
    assert 0 < np.mean(before.depth == 0) < 0.1
    assert [(change["kind"], change["stamp"]) for change in read_truth(tmp_path)["changes"]] == [
        ("gone", 1000.25)
    ]
