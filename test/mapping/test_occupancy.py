from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.worlds import Block, Robot, looking, view

from scene_describer.core.poses import transform
from scene_describer.core.space import Cell
from scene_describer.mapping import occupancy
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.occupancy import MAX_SIDE, Occupancy
from scene_describer.mapping.recall import recalled_scene
from scene_describer.mapping.tracker import Tracker

CRATE = Block("", 0.0, 3.0, (0.5, 0.5, 0.4))
TOP = (0, 3.0)


def keyframe(blocks, pose, told=None, **world):
    return Keyframe(FeatureImage.of(view(blocks, pose, **world)[0]), pose if told is None else told)


def cells(space, *places, pose=None):
    to_camera = np.linalg.inv(looking() if pose is None else pose)
    return [Cell(one) for one in space.at(transform(to_camera, np.pad(places, ((0, 0), (0, 1)))))]


def test_a_still_tells_the_four_states_apart_and_only_when_asked(monkeypatch):
    frame, scene = view([CRATE], looking(), None)
    with monkeypatch.context() as patch:
        patch.setattr(occupancy, "Occupancy", None)
        space = Tracker().update(frame, scene, None).space
    beside, under_the_view, behind_it, behind_us = (0.8, 3.0), (0, 0.8), (0, 3.8), (0, -1)
    assert cells(space, TOP, beside, under_the_view, behind_it, behind_us, (99, 99)) == [
        *(Cell.OCCUPIED, Cell.FREE, Cell.LOOKED_OVER, Cell.LOOKED_OVER, Cell.UNSEEN, Cell.UNSEEN)
    ]
    assert space.camera_height == pytest.approx(1.3, abs=0.01)
    assert [space.looked_at(way) for way in ((0, 0, 1), (1, 0, 0), (0, 0, -1))] == [True, False, False]


def test_what_goes_leaves_free_floor_and_an_earlier_scene_stays_as_it_was():
    robot = Robot()
    before, after = robot.watch([CRATE], 1), robot.watch([], 1)
    assert (cells(before.space, TOP), cells(after.space, TOP)) == ([Cell.OCCUPIED], [Cell.FREE])
    assert transform(looking(), after.space.floor_points(Cell.OCCUPIED))[:, 1].min() > 4.4


def test_floor_that_shows_from_under_something_is_not_free():
    frame, _ = view([], looking())
    heights = 1.3 + frame.camera.rays @ looking()[2, :3] * 2.0
    frame.depth[(heights > 0.55) & (heights < 0.7)] = 2.0  # The rail of a bed, whose top gives no depth.
    space = Occupancy.of([Keyframe(FeatureImage.of(frame), looking())]).space(np.linalg.inv(looking()))
    assert cells(space, (0, 1.7), (0, 2.6)) == [Cell.FREE, Cell.LOOKED_OVER]


def test_a_speck_in_the_air_is_no_obstacle_but_a_thin_pole_and_a_small_thing_on_the_floor_are():
    frame, _ = view(
        [Block("", 0.8, 2.5, (0.04, 0.04, 1)), Block("", -0.8, 2.5, (0.08, 0.08, 0.12))], looking()
    )
    frame.depth[116:122, 158:164] = 2.0
    space = Occupancy.of([Keyframe(FeatureImage.of(frame), looking())]).space(np.linalg.inv(looking()))
    x, y, _ = transform(looking(), space.floor_points(Cell.OCCUPIED)).T
    assert set(np.round(x[(y < 3) & (abs(x) < 2)] / 0.8)) == {-1, 1}


def test_a_long_desk_is_no_floor_once_things_have_been_seen_below_it():
    desk, away = [Block("", 0, 2.25, (6, 4.5, 1.0))], looking(180, 0, -2)
    seen_below = Occupancy.of([keyframe([], away), keyframe(desk, looking())])
    assert (seen_below.floor, Occupancy.of([keyframe(desk, looking())]).floor) == (
        None,
        pytest.approx(1, abs=0.03),
    )


def test_a_hole_in_the_depth_frees_nothing():
    frame, _ = view([CRATE], looking())
    dark = replace(frame, depth=np.where(frame.depth < view([], looking())[0].depth, 0, frame.depth))
    blind = Keyframe(FeatureImage.of(dark), looking())
    for views, expected in (
        ([blind], Cell.LOOKED_OVER),
        ([keyframe([CRATE], looking()), blind], Cell.OCCUPIED),
    ):
        assert cells(Occupancy.of(views).space(blind.to_camera), TOP) == [expected]


def test_a_turn_on_the_spot_gives_the_size_of_the_room():
    views = [keyframe([CRATE], looking(yaw)) for yaw in range(0, 360, 40)]
    extent = Occupancy.of(views).space(views[0].to_camera).room_extent()
    assert (extent.length, extent.width, extent.enclosed) == pytest.approx((7.5, 6, 1), abs=0.2)
    assert Occupancy.of(views[:1]).space(views[0].to_camera).room_extent().enclosed < 0.6


def test_drift_in_height_and_tilt_raises_no_obstacle():
    gathered = Occupancy()
    for step in range(8):
        told = looking()
        told[:3, :3] = Rotation.from_euler("x", 0.4 * step, degrees=True).as_matrix() @ told[:3, :3]
        told[2, 3] += 0.04 * step
        gathered.add(keyframe([], looking(), told))
    occupied = gathered.space(np.eye(4)).floor_points(Cell.OCCUPIED)
    assert occupied[:, 1].min() > 4.3
    assert gathered.floor == pytest.approx(0.28, abs=0.06)


def test_a_table_top_is_no_floor_until_the_floor_shows():
    table, over = Block("", 0, 0.6, (3, 1.6, 0.75)), looking()
    over[:3, :3] = Rotation.from_euler("x", -150, degrees=True).as_matrix()
    gathered = Occupancy()
    gathered.add(keyframe([table], over), camera_height=0.55)
    assert gathered.floor is None
    assert not len(gathered.space(np.eye(4)).floor_points(Cell.FREE))
    gathered.add(keyframe([table], looking(180)), camera_height=1.3)
    grid = gathered.space(np.eye(4)).grid
    assert gathered.floor == pytest.approx(0, abs=0.01)
    assert grid.heights.max(where=grid.cells == Cell.OCCUPIED, initial=0) > 100
    assert cells(gathered.space(np.eye(4)), (0, -2.5), pose=np.eye(4)) == [Cell.FREE]


def test_a_lower_floor_replaces_a_false_one():
    stage, gathered = Block("", 0, 2.5, (6, 5, 0.6)), Occupancy()
    gathered.add(keyframe([stage], looking()), camera_height=0.7)
    assert gathered.floor == pytest.approx(0.6, abs=0.02)
    for _ in range(3):
        gathered.add(keyframe([stage], looking(180)), camera_height=1.3)
    assert gathered.floor == pytest.approx(0, abs=0.02)
    assert cells(gathered.space(np.eye(4)), (0, 2), (0, -2.5), pose=np.eye(4)) == [Cell.OCCUPIED, Cell.FREE]


def test_the_grid_stays_bounded_wherever_the_camera_goes():
    gathered, image = Occupancy(), keyframe([CRATE], looking()).image
    for x, y in np.cumsum(np.random.default_rng(0).normal(0, 30, (12, 2)), axis=0):
        gathered.add(seen := Keyframe(image, looking(0, x, y)))
        assert max(gathered.solid.shape) <= MAX_SIDE
        assert cells(gathered.space(seen.to_camera), TOP) == [Cell.OCCUPIED]


def test_a_saved_memory_keeps_its_space_and_its_floor(tmp_path):
    robot = Robot()
    robot.watch([CRATE], 2)
    robot.tracker.save(tmp_path / "room.memory")
    scene = recalled_scene(tmp_path / "room.memory")
    assert cells(scene.space, TOP, (0.8, 3.0)) == [Cell.OCCUPIED, Cell.FREE]
    assert scene.camera_height == pytest.approx(1.3, abs=0.02)
