from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.rooms import random_scene, scene_of
from support.walked import HERE, around, walked
from support.worlds import Block

from scene_describer.geometry.goals import Robot, goal_for
from scene_describer.visualization.floor_plan import draw_floor_plan
from scene_describer.visualization.palette import GOAL, PANEL, PATH, SPACE, object_color
from scene_describer.visualization.plan_page import PlanPage, mapped_objects

SIZE = 800, 600
TRAIL = np.array([(-2, -2, 1.3), (-2, 4, 1.3)])


@pytest.fixture(scope="module")
def room():
    return walked([Block("table", 0, 3, (1.6, 0.8, 0.75)), Block("", 1.5, 1, (0.6, 0.6, 0.5))], *around())


def color_at(image, page, place):
    column, row = page.pixels(np.array(place, float)).astype(int)
    return pytest.approx(image[row, column].tolist(), abs=25)


def test_space_the_path_and_the_goal_are_drawn_in_their_places(room):
    goal, page = goal_for(room, room.objects[0], Robot()), PlanPage.around(room, SIZE, [TRAIL])
    image = draw_floor_plan(room, goal=goal, path=[TRAIL], highlight=[0], page=page)
    assert image.shape == (600, 800, 3)
    assert color_at(image, page, (-1, 1, 0)) == list(SPACE["free"])
    assert color_at(image, page, (1.5, 1, 0)) == list(SPACE["occupied"])
    assert color_at(image, page, goal.transformed(HERE).position) == list(GOAL)
    column, row = page.pixels(TRAIL.mean(axis=0)).astype(int)
    assert np.abs(image[row - 1 : row + 2, column - 1 : column + 2] - np.array(PATH)).max(axis=2).min() < 25
    assert (image == object_color(0)).all(axis=2).sum() > 200


@pytest.mark.parametrize("seed", range(3))
def test_the_plan_is_square_to_the_walls_and_not_mirrored_in_any_fixed_frame(room, seed):
    moved = np.eye(4)
    moved[:3, :3], moved[:3, 3] = Rotation.random(random_state=seed).as_matrix(), (40, -7, 3)
    page = PlanPage.around(replace(room, camera_pose=moved @ HERE), SIZE)
    origin, east, north = page.pixels(np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), moved) @ (1, -1j)
    assert (north - origin) / (east - origin) == pytest.approx(1j, abs=0.01)
    assert ((east - origin) / page.metre) ** 4 == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_a_scene_without_space_or_a_pose_fits_the_page_whatever_its_names(seed):
    scene = random_scene(seed).with_each_object(lambda one: replace(one, name="Tasse\n\u2615" * one.id))
    page = PlanPage.around(scene, SIZE)
    for one in mapped_objects(scene):
        assert ((page.outline(one.cuboid, scene) > 0) & (page.outline(one.cuboid, scene) < SIZE)).all()
    assert (draw_floor_plan(scene, page=(320, 240)) != PANEL).any()


def test_an_empty_scene_shows_the_camera():
    assert draw_floor_plan(scene_of())[295:305, 395:405].max() > 200
