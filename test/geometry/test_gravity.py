import numpy as np
import pytest
from support.box_world import CAMERA, SHAPE, render, standing, up_at

from scene_describer.geometry.gravity import candidate_ups, estimate_up
from scene_describer.geometry.surface import sample_surface

TABLE = standing(0.2, 2, (1.4, 0.9, 0.75), 0.4)


def error(up, depth, hint=None):
    found = estimate_up(sample_surface(depth, CAMERA, SHAPE), hint)
    return np.degrees(np.arccos(min(found @ up, 1)))


@pytest.mark.parametrize("seed", range(12))
def test_up_is_found_through_noise_and_holes(seed):
    random = np.random.default_rng(seed)
    up = up_at(random.uniform(-10, 50), random.uniform(-12, 12))
    depth, _ = render([TABLE], up, random.uniform(0, 1.5))
    depth += random.normal(0, 0.001, depth.shape).astype(np.float32) * depth**2
    depth[random.random(depth.shape) < 0.05] = 0
    assert error(up, depth) < 2


def test_two_walls_give_up_without_a_floor():
    up = up_at(-8, 6)
    depth, owner = render([], up, 0.7, far_wall=1.5)
    assert (owner != -2).all()
    assert error(up, depth) < 2


def test_a_hint_settles_a_camera_mounted_on_its_side():
    up = up_at(15, 90)
    assert error(up, render([TABLE], up)[0], tuple(up_at(18, 87))) < 1


@pytest.mark.parametrize("hint", [up_at(20, 35), -up_at(20), (0, 0, 0), (np.nan, 0, 1)])
def test_a_hint_that_the_depth_contradicts_is_dropped(hint):
    up = up_at(20)
    assert error(up, render([TABLE], up)[0], tuple(hint)) < 1


def test_no_depth_gives_the_hint_or_a_level_camera():
    nothing = np.zeros((192, 256), np.float32)
    assert error(up_at(40), nothing, tuple(up_at(40))) < 0.1
    assert error(up_at(0), nothing) < 15


@pytest.mark.parametrize("seed", range(12))
def test_the_true_up_is_among_the_candidates_for_any_mounting(seed):
    random = np.random.default_rng(seed)
    up = up_at(random.uniform(-30, 90), random.uniform(-180, 180))
    surface = sample_surface(render([TABLE], up, 0.7, far_wall=2.5)[0], CAMERA, SHAPE)
    ups = candidate_ups(surface, estimate_up(surface))
    assert np.linalg.norm(ups, axis=1) == pytest.approx(1)
    assert (ups @ up).max() > np.cos(np.radians(3))
