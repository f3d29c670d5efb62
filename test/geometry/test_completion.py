from dataclasses import replace

import numpy as np
import pytest
from support.box_world import observe, render, standing, up_at

from scene_describer.core.boxes import Boxes
from scene_describer.geometry.completion import SizePriors, complete_boxes, rest_on_supports
from scene_describer.geometry.extents import Extents, measure_extents
from scene_describer.geometry.upright import box_iou

UP = up_at(15)


def priors_of(*sizes, stands=True, seats=(), tables=()):
    rows = np.arange(len(sizes))
    size = np.array(sizes, float)
    return SizePriors(
        size, 1.4 * size[:, 0], np.full(len(sizes), stands), np.isin(rows, seats), np.isin(rows, tables)
    )


def fit(depth, owner, priors, see_through=False):
    cells, layout, owners = observe(depth, owner, UP)
    masks = owners == np.arange(len(priors.reach))[:, None]
    extents = measure_extents(masks, cells, layout, priors.reach, np.full(len(masks), see_through))
    return complete_boxes(extents, priors, cells, layout)


@pytest.mark.parametrize("seed", range(10))
def test_a_box_is_recovered_at_any_yaw(seed):
    random = np.random.default_rng(seed)
    box = standing(
        random.uniform(-0.5, 0.5), random.uniform(2.4, 3.2), (1.2, 0.7, 0.8), random.uniform(0, np.pi)
    )
    (found,) = fit(*render([box], UP), priors_of((1.1, 0.7, 0.8)))
    assert box_iou(found, box) > 0.7
    assert abs(np.sin(2 * (found.yaw - box.yaw))) < 0.25


def test_a_wardrobe_seen_only_from_the_front_gets_its_depth_behind_that_face():
    wardrobe = standing(0, 3, (1.2, 0.6, 1.9))
    assert box_iou(fit(*render([wardrobe], UP), priors_of((1.2, 0.6, 1.9)))[0], wardrobe) > 0.7


def test_a_half_hidden_object_reaches_the_floor():
    dresser, screen = standing(0, 3.2, (1, 0.5, 1)), standing(0, 2.2, (2, 0.1, 0.85))
    (found,) = fit(*render([dresser, screen], UP), priors_of((1, 0.5, 1)))
    assert found.bottom == pytest.approx(-1.3, abs=0.03)


def test_a_chair_behind_a_table_extends_under_it():
    back, table = standing(0, 3.05, (0.5, 0.06, 1.0)), standing(0, 2.4, (1.4, 1, 0.75))
    chair, _ = fit(
        *render([back, table], UP), priors_of((0.55, 0.5, 1), (1.4, 1, 0.75), seats=[0], tables=[1])
    )
    assert box_iou(chair, standing(0, 2.83, (0.5, 0.5, 1))) > 0.5


def test_flying_pixels_and_background_do_not_stretch_a_box():
    box = standing(0, 2.2, (0.5, 0.5, 0.9))
    depth, owner = render([box], UP)
    rim = (owner == 0) & (np.roll(owner, 6, axis=1) != 0)
    depth[rim] = np.random.default_rng(0).uniform(2.3, 4.5, rim.sum())
    owner[np.roll(owner, 4, axis=1) == 0] = 0
    assert fit(depth, owner, priors_of((0.5, 0.5, 0.9))).size[0, :2].max() < 0.75


def test_a_mirror_stays_on_its_wall():
    depth, owner = render([standing(0.3, 4.49, (1, 0.02, 1), base=0.8)], UP)
    depth[owner == 0] += 3
    (found,) = fit(depth, owner, priors_of((1, 0.05, 1), stands=False), see_through=True)
    assert found.center[:2] == pytest.approx((0.3, 4.5), abs=0.1)
    assert sorted(found.size[:2]) == pytest.approx([0.1, 1], abs=0.15)


def test_a_monitor_comes_down_to_its_desk_but_a_picture_above_does_not():
    desk = standing(0, 2, (1.4, 0.7, 0.75))
    monitor, picture = (
        standing(0, 2, (0.5, 0.1, 0.4), base=0.85),
        standing(0, 2.3, (0.5, 0.05, 0.4), base=1.5),
    )
    rested = rest_on_supports(
        Boxes.stacked([desk, monitor, picture]), priors_of(*[(1, 1, 1)] * 3, stands=False)
    )
    assert (rested[1].bottom, rested[1].top) == pytest.approx((desk.top, monitor.top))
    assert rested[2].to_array() == pytest.approx(picture.to_array())


@pytest.mark.parametrize("seed", range(8))
def test_with_room_either_way_the_long_side_follows_the_longer_seen_one(seed):
    random = np.random.default_rng(seed)
    cells, layout, _ = observe(*render([standing(0, 2, (4, 0.2, 2.4))], UP), UP)
    seen = np.append(random.permutation([random.uniform(0.1, 0.2), random.uniform(0.25, 0.35)]), 0.5)
    low = np.array([[0, 3.2, -1.3]])
    hidden = Extents(np.zeros(1), low, low + seen, np.array([-1.0]), np.zeros(1), np.zeros((1, 1, 3)))
    (box,) = complete_boxes(
        hidden, priors_of((0.7, 0.5, 0.5)), cells, replace(layout, walls=np.zeros((0, 3)))
    )
    assert box.size[:2].argmax() == seen[:2].argmax()
