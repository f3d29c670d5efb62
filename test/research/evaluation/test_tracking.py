from dataclasses import replace

import numpy as np
import pytest
from support.worlds import CAMERA, Block, looking, view

from scene_describer.core.poses import transform
from scene_describer.core.scene import ChangeKind
from scene_describer.pipeline.estimator import EstimatorSettings
from scene_describer.research.evaluation.endurance import walk_on
from scene_describer.research.evaluation.parse_cache import cached
from scene_describer.research.evaluation.tracking import follow
from scene_describer.research.evaluation.tracking_measures import match_changes, position_errors
from scene_describer.research.rendering import compositing
from scene_describer.research.rendering.hand_held import shaken
from scene_describer.research.rendering.meshes import Model, block, plain

CHAIR, DESK = Block("chair", -0.7, 3.0), Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75))


def walk(contents):
    """Frames at 2 Hz with their poses, and a faultless parser for them."""
    poses = [looking(step, 0.02 * step) for step in range(len(contents))]
    views = [
        view(blocks, pose, step / 2) for step, (blocks, pose) in enumerate(zip(contents, poses, strict=True))
    ]
    frames = [
        replace(frame, pose=pose, name=scene.frame) for (frame, scene), pose in zip(views, poses, strict=True)
    ]
    scenes = {scene.frame: scene for _, scene in views}
    return frames, lambda frame: scenes[frame.name]


def test_a_report_answers_only_to_a_change_of_its_kind_in_its_place():
    frames, parse = walk([[DESK]] * 4 + [[DESK, CHAIR]] * 4)
    run = follow(frames, parse, by_odometry=True, settings=EstimatorSettings(open_vocabulary=False))
    step = {"kind": "appeared", "stamp": 2.0, "label": "chair", "center": CHAIR.center}
    (outcome,), unfounded = match_changes([step], run.scenes, run.poses)
    assert (outcome.delay, outcome.is_named, unfounded) == (0.5, True, [])
    for wrong in ({"kind": "gone"}, {"center": DESK.center}, {"stamp": 3.0}):
        (outcome,), unfounded = match_changes([step | wrong], run.scenes, run.poses)
        assert (outcome.in_time, len(unfounded)) == (False, 1)
    assert position_errors([scene.camera_pose for scene in run.scenes], run.poses).max() < 0.03


def test_a_cached_frame_is_not_parsed_again_and_keeps_its_masks(tmp_path):
    frame, scene = view([CHAIR], looking())
    mask = np.eye(4, dtype=bool)
    cached(lambda _: scene.with_each_object(lambda one: replace(one, mask=mask)), tmp_path)(frame)
    (chair,) = cached(None, tmp_path)(frame).objects
    assert chair.name == "chair" and (chair.mask == mask).all()


def test_a_repeated_walk_adds_no_objects():
    frames, parse = walk([[CHAIR, DESK]] * 3)
    assert {(one.sure_objects, one.changes) for one in walk_on(frames, parse, 0.2)} == {(2, 0)}


def test_a_composited_thing_stands_on_the_floor_in_depth_and_colour_from_its_time_on(monkeypatch):
    size = np.array([0.4, 0.4, 0.5])
    crate = Model(tuple(block(size * (-0.5, -0.5, 0), size * (0.5, 0.5, 1), plain((220, 20, 20)))), size)
    monkeypatch.setattr(compositing, "load_model", lambda *_: crate)
    frame = view([DESK], looking())[0]
    frames = [replace(frame, stamp=float(second), pose=looking()) for second in range(10)]
    (insert,) = compositing.plan_inserts(frames, 0)
    assert (insert.kind, insert.stamp) == (ChangeKind.APPEARED, 5)
    before, after = compositing.composited(frames[4:6], [insert])
    red = (after.color[..., 0] > 3 * after.color[..., 1].astype(int)) & (after.depth > 0)
    points = transform(looking(), CAMERA.back_project(after.depth)[red])
    assert before is frames[4]
    assert np.percentile(points[:, 2], [5, 95]) == pytest.approx([0, 0.5], abs=0.06)
    assert np.median(points[:, :2], axis=0) == pytest.approx(insert.item.position[:2], abs=0.3)


def test_a_turning_camera_blurs_and_its_shutter_slants_upright_edges():
    color, depth = np.zeros((240, 320, 3), np.uint8), np.full((240, 320), 2, np.float32)
    color[:, 160:], depth[:, 160:] = 200, 3
    blurred, skewed = shaken(
        color, depth, CAMERA, lambda time: looking(200 * time), 0, np.random.default_rng(0)
    )
    assert np.count_nonzero((blurred[120, :, 0] > 0) & (blurred[120, :, 0] < 200)) > 10
    top, bottom = ((skewed[row] > 2.5).argmax() for row in (0, -1))
    assert bottom - top > 15
