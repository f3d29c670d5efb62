from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.worlds import looking, view

from scene_describer.core.poses import rigid_transform, up_in_camera
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator

TILTED_WORLD = rigid_transform((1, 2, 3), Rotation.from_euler("xy", (70, 40), degrees=True).as_quat())


def test_up_is_carried_along_poses_in_any_fixed_frame_in_spite_of_a_wrong_first_frame():
    hints, scenes = [], []

    def parse(frame):
        hints.append(frame.up_hint)
        return scenes[-1]

    estimator = SceneEstimator(EstimatorSettings(), None, lambda _: parse)
    for index in range(5):
        pose = looking() @ rigid_transform((0, 0, 0), Rotation.from_euler("z", 0.3 * index).as_quat())
        frame, scene = view([], pose, stamp=float(index))
        scenes.append(scene if index else replace(scene, up=(0.0, 0.0, -1.0)))
        estimator.estimate(frame, TILTED_WORLD @ pose)
    assert hints[:3] == [None] * 3
    assert hints[-1] == pytest.approx(up_in_camera(pose))

    estimator.estimate(replace(frame, stamp=None), TILTED_WORLD @ pose)
    estimator.estimate(frame, np.full((4, 4), np.nan))
    estimator.clear_memory()
    estimator.estimate(frame, TILTED_WORLD @ pose)
    assert hints[-3:] == [None] * 3
