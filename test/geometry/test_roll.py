from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.box_world import CAMERA, up_at
from support.rooms import random_scene

from scene_describer.core.frame import Frame
from scene_describer.geometry.roll import quarter_turns, turn_matrix, turned_box, turned_frame, turned_scene
from scene_describer.geometry.upright import upright_rotation
from scene_describer.graph.build import build_graph
from scene_describer.language.captions.scene_layout import scene_layout
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.dialogue.situation import Situation
from scene_describer.visualization.plan_view import draw_plan

TURNS = pytest.mark.parametrize("turns", [1, 2, 3])


@TURNS
def test_a_turned_frame_measures_the_same_points_through_a_distorting_lens(turns):
    camera = replace(CAMERA, fy=200, cx=120, cy=90, distortion=(0.1, -0.05, 0.01, -0.02, 0.01))
    depth = np.random.default_rng(0).uniform(1, 3, (192, 256)).astype(np.float32)
    turned = turned_frame(Frame(np.zeros((192, 256, 3), np.uint8), depth, camera), turns)
    expected = np.rot90(camera.back_project(depth), turns) @ turn_matrix(turns).T
    np.testing.assert_allclose(turned.camera.back_project(turned.depth), expected, atol=1e-3)


@TURNS
def test_a_box_turns_with_its_pixels(turns):
    mask = np.zeros((48, 64), np.uint8)
    mask[5:20, 30:37] = 1
    assert turned_box(cv2.boundingRect(mask), (64, 48), turns) == cv2.boundingRect(
        np.rot90(mask, turns).copy()
    )
    assert turned_box((0, 0, 0, 0), (64, 48), turns) == (0, 0, 0, 0)


@pytest.mark.parametrize("roll", range(-170, 180, 20))
def test_its_quarter_turns_leave_an_image_within_45_degrees_of_upright(roll):
    up = up_at(60, roll)
    x, y, _ = turn_matrix(quarter_turns(up)) @ up
    assert -y > abs(x)


@pytest.mark.parametrize("up", [up_at(87), up_at(93), up_at(87, 90), up_at(90)])
def test_looking_straight_down_a_small_error_does_not_swap_left_and_right(up):
    assert quarter_turns(up) == 0
    assert upright_rotation(up)[0] == pytest.approx((1, 0, 0), abs=0.06)


@TURNS
@pytest.mark.parametrize("seed", range(8))
def test_words_and_layouts_are_those_of_someone_standing_upright(seed, turns):
    scene = random_scene(seed, furniture=5)
    graphs = build_graph(scene), build_graph(turned_scene(scene, turns))
    assert describe(graphs[0], style="detailed").text == describe(graphs[1], style="detailed").text
    assert scene_layout(graphs[0].scene) == scene_layout(graphs[1].scene)
    np.testing.assert_allclose(Situation(graphs[0]).boxes2d, Situation(graphs[1]).boxes2d)


def test_the_plan_shows_the_field_of_view_across_the_upright_image():
    scene = random_scene(0, furniture=0)
    frame = turned_frame(Frame(np.zeros((192, 256, 3)), np.zeros((192, 256)), CAMERA), 1)
    assert draw_plan(turned_scene(scene, 1), frame.camera) == draw_plan(scene, CAMERA)
