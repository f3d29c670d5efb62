import numpy as np
import pytest
from support.box_world import FLOOR, observe, render, standing, up_at

from scene_describer.geometry.room_layout import find_layout


def test_floor_walls_and_axes_are_measured():
    up = up_at(15, 3)
    cells, _, owners = observe(*render([], up, 0.5), up)
    layout = find_layout(cells, owners == -2, owners == -1, unseen_floor=-9)
    assert layout.floor == pytest.approx(FLOOR, abs=0.03)
    assert layout.yaw == pytest.approx(0.5, abs=0.02)
    assert sorted(layout.walls[:, 2]) == pytest.approx([2.5, 4.5], abs=0.05)


def test_a_table_top_is_not_taken_for_the_floor():
    up = up_at(30)
    cells, _, owners = observe(*render([standing(0, 1.5, (1.5, 1, 0.75))], up), up)
    assert find_layout(cells, owners == 0, owners == -1, unseen_floor=-9).floor == -9


def test_only_measured_air_is_seen_through():
    up = up_at(10)
    cells, _, _ = observe(*render([standing(0, 2, (1, 0.5, 1.5))], up), up)
    before, behind, out_of_view, behind_camera = (0, 1, -0.3), (0, 3, -0.5), (3, 1, 0), (0, -1, 0)
    seen = cells.seen_through(np.array([before, behind, out_of_view, behind_camera]))
    assert seen.tolist() == [True, False, False, False]
