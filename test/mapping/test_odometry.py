from dataclasses import replace

import numpy as np
import pytest
from support.worlds import CAMERA, Block, looking, view

from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform, separation, up_in_camera
from scene_describer.mapping.odometry import Odometry

ROOM = [Block("chair", -0.7, 3.0), Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75)), Block("box", -2.2, 2.0)]


def frame_at(pose, stamp, **options):
    return view(ROOM, pose, stamp, **options)[0]


def error(estimate, pose):
    return separation(looking() @ estimate, pose)


@pytest.mark.parametrize("camera", [CAMERA, replace(CAMERA, distortion=(0.15, -0.1, 0, 0, 0))])
def test_it_follows_a_camera_out_and_back_without_drift(camera):
    odometry = Odometry()
    for index, step in enumerate([*range(7), *range(5, -1, -1)]):
        pose = looking(8 * step, 0.1 * step, 0.05 * step)
        estimate = odometry.pose(frame_at(pose, index / 2, camera=camera))
        assert error(estimate, pose) < 0.1
    assert error(estimate, pose) < 0.01


def test_it_is_lost_when_covered_and_finds_itself_elsewhere():
    odometry = Odometry()
    for step in range(8):
        frame = frame_at(looking(10 * step), step / 2)
        odometry.pose(frame)
    for stamp in (5.0, 20.0):
        assert (
            odometry.pose(replace(frame, depth=frame.depth * 0, color=frame.color * 0, stamp=stamp)) is None
        )
    assert odometry.lost
    assert error(odometry.pose(frame_at(looking(2), 21.0)), looking(2)) < 0.05
    assert not odometry.lost


def test_an_unknown_view_is_lost_and_then_a_new_start():
    odometry = Odometry()
    odometry.pose(frame_at(looking(), 0.0))
    assert [odometry.pose(frame_at(looking(140), stamp)) is None for stamp in (1.0, 1.5, 2.5)] == [
        True,
        True,
        False,
    ]


def test_a_looping_recording_and_a_new_resolution_keep_the_fixed_frame():
    odometry = Odometry()
    for step in range(6):
        odometry.pose(frame_at(looking(10 * step), 10 + step))
    assert error(odometry.pose(frame_at(looking(), 10.0, camera=CAMERA.resized(640, 480))), looking()) < 0.03
    assert error(odometry.pose(frame_at(looking(5), 10.5)), looking(5)) < 0.05


def test_transforms_are_validated():
    for height, w in ((float("nan"), 1), (0, 0), (0, 1.015)):
        with pytest.raises(InputError, match="unit quaternion"):
            rigid_transform((0, 0, height), (0, 0, 0, w))
    for turn in np.random.default_rng(0).normal(size=(200, 4)):
        typed = rigid_transform((0, 0, 0), (turn / np.linalg.norm(turn)).round(2))
        assert np.linalg.det(typed) == pytest.approx(1)
    level = rigid_transform((1, 2, 3), (-0.5, 0.5, -0.5, 0.5))
    assert up_in_camera(level) == pytest.approx((0, -1, 0))
    assert level @ (0, 0, 1, 1) == pytest.approx(np.array([2, 2, 3, 1]))
