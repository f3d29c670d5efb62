import numpy as np
import pytest
from support.box_world import standing, up_at

from scene_describer.geometry.upright import box_iou, to_box, to_cuboid, upright_rotation


@pytest.mark.parametrize("up", [up_at(0), up_at(30, -20), up_at(90), up_at(-90)])
def test_a_box_survives_the_optical_frame_and_its_z_is_up(up):
    rotation, box = upright_rotation(up), standing(1, 2, (0.3, 0.6, 0.9), 0.7)
    cuboid = to_cuboid(box, rotation)
    assert np.linalg.det(rotation) == pytest.approx(1)
    assert cuboid.axes[:, 2] == pytest.approx(up)
    assert to_box(cuboid, rotation).to_array() == pytest.approx(box.to_array())


def test_a_level_camera_has_x_right_and_y_forward():
    assert upright_rotation(up_at(0)) @ (1, 2, 3) == pytest.approx((1, 3, -2))


def test_iou_has_its_known_values():
    cube = standing(0, 0, (1, 1, 1))
    assert box_iou(cube, cube) == pytest.approx(1)
    assert box_iou(cube, standing(0.5, 0, (1, 1, 1))) == pytest.approx(1 / 3)
    assert box_iou(cube, standing(0, 0, (1, 1, 1), np.pi / 4)) == pytest.approx(2**-0.5, abs=1e-4)
    assert box_iou(cube, standing(0, 0, (1, 1, 1), base=1.5)) == 0
