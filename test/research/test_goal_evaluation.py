from dataclasses import replace

import numpy as np
import pytest
from support.walked import HERE, around, walked
from support.worlds import Block

from scene_describer.geometry.goals import Robot
from scene_describer.research.evaluation import goals
from scene_describer.research.evaluation.true_floor import TrueFloor
from scene_describer.research.rendering.interior import shell
from scene_describer.research.rendering.meshes import Model, block, plain
from scene_describer.research.rendering.rooms import SIZE, FurnishedRoom, Item
from scene_describer.research.rendering.tours import Mount, tour

START = np.array([2.5, 0.7])


def floor_with(*slabs):
    """Each is an x, a y, a size and the height of its underside."""
    items = []
    for x, y, size, bottom in slabs:
        parts = block(np.multiply(size, (-0.5, -0.5, 0)), np.multiply(size, (0.5, 0.5, 1)), plain((9, 9, 9)))
        items.append(Item("slab", Model(tuple(parts), np.array(size)), np.array([x, y, bottom])))
    return TrueFloor(FurnishedRoom("office", tuple(shell(SIZE, np.random.default_rng(0))), tuple(items)))


def test_a_table_top_blocks_but_a_rug_and_a_lintel_do_not():
    floor = floor_with((1, 3, (1, 1, 0.03), 0.7), (2.5, 3, (1, 1, 0.02), 0), (4, 3, (1, 1, 0.1), 2))
    places = np.array([(1, 3), (2.5, 3), (4, 3), (6, 3)])
    assert floor.clearance(places) == pytest.approx([0, 1, 1, 0], abs=0.03)
    assert [floor.is_inside_something(one) for one in places] == [True, False, False, True]


def test_a_gap_connects_only_for_a_robot_that_fits_through():
    floor = floor_with((2.2, 2, (4.4, 0.1, 1), 0))
    assert [bool(floor.connects(START, np.array([2.5, 4]), radius)) for radius in (0.25, 0.35)] == [
        True,
        False,
    ]


def test_a_tour_keeps_clear_of_things():
    floor = floor_with((2.5, 2.5, (1, 1, 1), 0))
    poses = np.concatenate(tour(floor.clearance, Mount(0.8, 10), np.random.default_rng(0)))
    assert floor.clearance(poses[:, :2, 3]).min() > 0.3
    assert np.ptp(poses[:, :2, 3], axis=0).min() > 2
    assert poses[:, 2, 2] == pytest.approx(-np.sin(np.radians(10)))


def test_a_goal_is_judged_by_the_true_room_and_not_by_the_map():
    pose = HERE.copy()
    pose[:2, 3] = START
    scene, sofa = walked([Block("sofa", 0, 3)], *around()), (2.5, 3.7, (0.5, 0.5, 0.9), 0)
    moment = goals.Moment("", goals.MOUNTS[0], scene, pose, floor_with(sofa))
    (good,) = goals.verdicts(moment, Robot())
    assert (good.reachable, good.inside, good.route_fits) == (True, False, True)
    assert good.gap == pytest.approx(0.7, abs=0.06)
    (bad,) = goals.verdicts(replace(moment, floor=floor_with(sofa, (2.5, 2.7, (2, 0.6, 0.2), 0))), Robot())
    assert (bad.reachable, bad.inside, bad.route_fits) == (False, True, False)
