from dataclasses import replace

import numpy as np
import pytest
from support.worlds import Block, ids, looking, view

from scene_describer.core.poses import transform
from scene_describer.core.scene import Visibility
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator

CHAIR, DESK = Block("chair", -0.7, 3.0), Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75))


def filmed(shots, **settings):
    """The scenes of (blocks, pose, frames) at 10 Hz."""
    parsed, scenes = [], []
    settings = EstimatorSettings(open_vocabulary=False, **settings)
    estimator = SceneEstimator(settings, None, lambda _: lambda frame: parsed[-1])
    for blocks, pose, count in shots:
        frame, scene = view(blocks, pose)
        parsed.append(scene)
        for _ in range(count):
            scenes.append(estimator.estimate(replace(frame, stamp=len(scenes) / 10), pose))
    return scenes


def keyframes(scenes):
    return [scene.stamp for scene in scenes if scene.keyframe]


def test_a_still_scene_is_parsed_until_it_has_settled_and_then_every_five_seconds():
    scenes = filmed([([CHAIR, DESK], looking(), 130)])
    assert np.diff(keyframes(scenes)) == pytest.approx([0.5, 0.5, 0.5, 0.5, 5, 5], abs=0.11)
    assert {tuple(sorted(ids(scene).items())) for scene in scenes} == {(("chair", 0), ("desk", 1))}


def test_a_setting_parses_every_frame():
    assert len(keyframes(filmed([([CHAIR], looking(), 8)], every_frame=True))) == 8


def test_between_keyframes_the_boxes_follow_the_camera():
    pose = looking(4, 0.05)
    scene = filmed([([CHAIR, DESK], looking(), 30), ([CHAIR, DESK], pose, 1)])[-1]
    truth = view([CHAIR, DESK], pose)[1]
    assert not scene.keyframe and scene.up == pytest.approx(truth.up, abs=1e-3)
    for item, true, block in zip(scene.objects, truth.objects, (CHAIR, DESK), strict=True):
        assert item.visibility is Visibility.VISIBLE
        assert item.box2d == pytest.approx(true.box2d, abs=12)
        assert transform(pose, np.array(item.cuboid.center)) == pytest.approx(block.center, abs=0.02)


def test_a_new_view_is_parsed_at_once():
    assert filmed([([CHAIR], looking(), 30), ([CHAIR], looking(25), 1)])[-1].keyframe


def test_a_person_who_steps_in_is_reported_within_a_second():
    person = Block("person", -0.6, 2.8, (0.45, 0.3, 1.7))
    scenes = filmed([([DESK], looking(), 30), ([DESK, person], looking(), 10)])
    assert [change.kind.value for scene in scenes for change in scene.changes] == ["person-came"]


def test_a_mug_at_one_metre_is_seen_to_come_and_go():
    pose = looking(-10, 0, 0.2)
    pose[2, 3] = 0.4
    mug, box = Block("mug", 0.2, 1.15, (0.08, 0.08, 0.1)), Block("box", -0.2, 1.6, (0.3, 0.3, 0.3))
    scenes = filmed([([box], pose, 30), ([box, mug], pose, 30), ([box], pose, 30)])
    news = [(change.kind.value, change.subject.name) for scene in scenes for change in scene.changes]
    assert news == [("appeared", "mug"), ("gone", "mug")]
