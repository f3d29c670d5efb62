from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from support.walked import HERE, around, walked
from support.worlds import Block

from scene_describer.core.errors import InputError
from scene_describer.geometry.goals import Goal, NoGoal, Robot, goal_for
from scene_describer.geometry.routes import line

TABLE, CHAIR = Block("table", 0, 3, (1.6, 0.8, 0.75)), Block("chair", 0, 3.5)


def goal(scene, index=0, **robot):
    found = goal_for(scene, scene.objects[index], Robot(**robot))
    return found.transformed(HERE) if isinstance(found, Goal) else found


def gap(block, places):
    return np.linalg.norm(
        np.maximum(np.abs(places - block.center[:2]) - np.divide(block.size[:2], 2), 0), axis=-1
    )


@pytest.mark.parametrize("stand_off", [0.5, 1.2])
def test_a_goal_is_on_the_floor_at_the_stand_off_and_faces_the_object(stand_off):
    found = goal(walked([CHAIR]), stand_off=stand_off)
    assert found.position == pytest.approx((0, 3.25 - stand_off, 0), abs=0.06)
    assert found.pose[:3, :3] == pytest.approx(np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]), abs=0.06)
    assert np.array(found.route)[[0, -1]] == pytest.approx(np.array([(0, 0, 0), found.position]), abs=0.05)


def test_the_goal_for_a_mug_is_beside_its_table():
    scene = walked([TABLE], *around(), on_top=[("mug", (0.5, 3.1, 0.8))])
    place = np.array(goal(scene, 1, radius=0.35, stand_off=0).position[:2])
    assert 0.35 < gap(TABLE, place) < 0.7
    assert np.linalg.norm(place - (0.5, 3.1)) < 1.25


def test_it_says_why_there_is_none():
    scene = walked([CHAIR])
    assert goal(replace(scene, space=None)) is NoGoal.NO_SPACE
    assert goal(walked([Block("cabinet", 0, 0.9, (3, 0.5, 2))])) is NoGoal.NO_FLOOR
    assert goal(walked([Block("chair", 0, -2)])) is NoGoal.NO_ROOM


def test_a_gap_lets_only_a_narrow_robot_through():
    barrier = [Block("", x, 1.5, (2.6, 0.2, 0.5)) for x in (-1.7, 1.7)]
    scene = walked([CHAIR, *barrier], *around())
    assert goal(scene, radius=0.25).position[1] > 2
    assert goal(scene, radius=0.5, stand_off=0.5) is NoGoal.NO_ROUTE


def test_no_goal_lies_on_the_near_side_of_a_wall():
    wall, hidden = Block("", -0.8, 2.6, (4.4, 0.1, 2.5)), Block("chair", 0, 2.95)
    assert goal(walked([hidden, wall], *around())).position[1] > 2.7


def test_a_cupboard_over_the_counter_does_not_hide_what_stands_on_it():
    counter, cupboard = Block("counter", 0, 4.15, (6, 0.7, 0.9)), Block("", 0, 4, (6, 0.1, 1.7))
    scene = walked([counter], *around(), on_top=[("mug", (0, 4.3, 0.95))])
    scene = replace(scene, space=walked([counter, cupboard], *around()).space)
    assert 3 < goal(scene, 1).position[1] < 3.55


def test_a_recognised_thing_that_gives_no_depth_is_kept_clear_of():
    person = Block("person", 0, 2.5, (0.5, 0.3, 1.7))
    scene = replace(walked([CHAIR, person]), space=walked([CHAIR], *around()).space)
    assert gap(person, np.array(goal(scene).position[:2])) > 0.25


@pytest.mark.parametrize("seed", range(4))
def test_among_random_blocks_goals_and_routes_touch_nothing(seed):
    random = np.random.default_rng(seed)
    blocks = [
        Block(
            "box" if number < 3 else "",
            *random.uniform((-2, 1), (2, 3.5)),
            tuple(random.uniform(0.2, 0.9, 3)),
        )
        for number in range(6)
    ]
    scene, radius = walked(blocks, *around()), random.uniform(0.15, 0.35)
    found = [one for index in range(3) if isinstance(one := goal(scene, index, radius=radius), Goal)]
    assert found
    for one in found:
        route = np.array(one.route)[:, :2]
        places = np.concatenate([line(*ends) for ends in pairwise(route)])
        assert min(gap(block, route[-1]) for block in blocks) > radius
        assert min(gap(block, places).min() for block in blocks) > radius - 0.06


@pytest.mark.parametrize("settings", [{"radius": 25}, {"radius": np.nan}, {"stand_off": -1}, {"radius": "1"}])
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(InputError, match="metres"):
        Robot(**settings)
