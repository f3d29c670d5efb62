"""The map gets better the longer the robot looks."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from support.worlds import Block, Robot, ids, looking, view

from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_of
from scene_describer.core.poses import separation, transform
from scene_describer.geometry.upright import turned
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.pose_graph import Link, Motion, optimised, small_motion
from scene_describer.mapping.surfaces import Surface, grown_to_hold

CHAIR, DESK = Block("chair", -0.7, 3.0), Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75), "white")


def sure(scene):
    return [one for one in scene.objects if not one.doubtful]


def stretch_of_table(start, end):
    """A long table, of which the parser finds only this much."""
    return [
        Block("", 0, 3.0, (3.2, 0.8, 0.75)),
        Block("table", (start + end) / 2, 3.0, (end - start, 0.801, 0.751)),
    ]


def test_a_table_seen_in_parts_grows_to_its_length_and_has_one_id():
    robot = Robot()
    for start in (-1.6, -1.1, -0.6, -0.1, 0.4):
        scene = robot.watch(stretch_of_table(start, start + 1.2), 3, looking(0, start / 2 + 0.3))
    (table,) = sure(scene)
    assert (table.id, robot.news) == (0, [])
    assert max(table.cuboid.size) == pytest.approx(3.2, abs=0.3)


def test_two_tracks_that_prove_to_be_one_are_merged_under_the_elder_id():
    robot = Robot()
    robot.watch(stretch_of_table(-1.6, -0.4), 3)
    assert len(sure(robot.watch(stretch_of_table(0.4, 1.6), 3))) == 2
    scene = robot.watch(stretch_of_table(-1.6, 1.6), 5)
    assert ([one.id for one in sure(scene)], robot.news) == ([0], [])


@pytest.mark.parametrize("seed", range(5))
def test_a_box_grows_to_hold_its_points_but_not_a_piece_of_the_next_table(seed):
    random = np.random.default_rng(seed)
    box = Boxes(np.zeros(3), np.array([1.2, 0.8, 0.1]), random.uniform(0, np.pi))
    top = random.uniform((-1.5, -0.4, 0), (1.5, 0.4, 0.02), (400, 3))
    piece = random.normal((0, random.choice([-1.3, 1.3]), 0), (0.1, 0.05, 0.01), (25, 3))
    points = turned(np.concatenate([top, piece])[None], np.array([box.yaw]))[0]
    assert grown_to_hold(box, points, kind_of("table")).size[:2] == pytest.approx((3.0, 0.8), abs=0.2)


def test_a_chair_that_was_mapped_twice_has_not_gone_when_its_double_proves_empty():
    robot, phantom = Robot(), Block("chair", -0.2, 3.0)
    robot.watch([CHAIR, phantom], 4)
    chair, double = sorted(robot.tracker._atlas.memory.tracks, key=lambda one: one.box.center[0])
    share = len(double.points) // 4
    double.surface = Surface(
        np.concatenate([double.points, chair.points[:share]]), np.full(len(double.points) + share, 4.0)
    )
    assert (len(sure(robot.watch([CHAIR], 8))), robot.news) == (1, [])


def test_two_chairs_side_by_side_stay_two():
    scene = Robot().watch([CHAIR, replace(CHAIR, x=-0.15)], 12)
    assert len(sure(scene)) == 2


def test_one_of_two_chairs_side_by_side_is_missed():
    robot = Robot()
    robot.watch([CHAIR, replace(CHAIR, x=-0.15)])
    robot.watch([CHAIR], 8)
    assert robot.news == [("gone", "chair")]


def test_what_was_once_well_seen_outlasts_a_parser_that_misses_it():
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    assert ids(robot.watch([replace(CHAIR, label=""), DESK], 30)) == ids(first)


def test_what_one_view_alone_found_is_a_glimpse():
    robot = Robot()
    robot.watch([CHAIR], 1)
    scene = robot.watch([CHAIR], 10, looking(150))
    assert (scene.objects, [one.name for one in scene.glimpsed]) == ((), ["chair"])


def test_a_loop_takes_the_drift_out_of_the_objects():
    robot, box = Robot(), Block("box", 0.0, -2.2)
    for step in range(25):
        drift = small_motion(np.array([0, 0, 0.003, 0.01, 0, 0]) * step)
        scene = robot.watch([CHAIR, DESK, box], 1, looking(15 * step), told=lambda pose, by=drift: by @ pose)
    places = {one.name: transform(looking(), np.array(one.cuboid.center)) for one in sure(scene)}
    assert (len(sure(scene)), robot.news) == (3, [])
    for block in (CHAIR, DESK, box):
        assert places[block.label] == pytest.approx(block.center, abs=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_closing_a_loop_halves_the_worst_error(seed):
    random = np.random.default_rng(seed)
    truth = [looking(30 * step, np.cos(step * np.pi / 6), np.sin(step * np.pi / 6)) for step in range(12)]
    bias = small_motion(random.normal(0, 0.01, 6))
    steps = [np.linalg.inv(truth[index]) @ truth[index + 1] @ bias for index in range(11)]
    links = [Link(index, index + 1, Motion.known_to(step, 0.01, 0.01)) for index, step in enumerate(steps)]
    links.append(Link(0, 11, Motion.known_to(np.linalg.inv(truth[0]) @ truth[11], 0.002, 0.002)))
    drifted = [truth[0]]
    for step in steps:
        drifted.append(drifted[-1] @ step)
    fitted = optimised(drifted, links, [pose[2, :3] for pose in truth])
    before, after = (
        [separation(*pair) for pair in zip(one, truth, strict=True)] for one in (drifted, fitted)
    )
    assert separation(np.linalg.inv(fitted[0]) @ fitted[-1], links[-1].motion.matrix) < 0.01
    assert max(after) < max(before) / 2


def test_a_thing_that_the_depth_misses_but_the_picture_shows_is_not_gone():
    robot = Robot()
    robot.watch([CHAIR, DESK])
    shown, (through, scene) = view([CHAIR, DESK], looking())[0], view([DESK], looking())
    for step in range(1, 7):
        frame = replace(shown, depth=through.depth, stamp=robot.stamp + step / 2)
        assert robot.tracker.update(frame, scene, looking()).changes == ()


def test_what_was_only_seen_from_beyond_the_depths_range_is_a_glimpse():
    robot, hall = Robot(), {"bounds": ((-3, -3, 0), (3, 9, 2.6))}
    assert list(ids(robot.watch([replace(CHAIR, y=7.0)], **hall))) == ["chair"]
    scene = robot.watch([], 1, looking(150), **hall)
    assert (scene.objects, [one.name for one in scene.glimpsed]) == ((), ["chair"])


@pytest.mark.parametrize("seed", range(3))
def test_probing_many_objects_at_once_gives_what_each_gives_alone(seed):
    random = np.random.default_rng(seed)
    kept = Keyframe(FeatureImage.of(view([CHAIR], looking())[0]), looking())
    groups = [random.uniform((-2, -1, 0), (2, 5, 1), (count, 3)) for count in (0, 50, 1, 0, 200)]
    for together, group in zip(kept.probe_each(groups), groups, strict=True):
        assert all(map(np.array_equal, astuple(together), astuple(kept.probe(group))))
