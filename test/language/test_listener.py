from dataclasses import replace

import pytest
from support.rooms import scene_of, thing

from scene_describer.geometry.roll import turned_scene, upright_share
from scene_describer.language.listener import Listener


@pytest.mark.parametrize("turns", range(4))
def test_facing_the_robot_swaps_left_and_right_however_the_camera_is_rolled(turns):
    lamp = replace(thing(1, "lamp", -1, 3, (0.3, 0.3, 0.5)), box2d=(64, 48, 128, 96))
    viewed = Listener(facing_robot=True).viewed(turned_scene(scene_of(lamp), turns))
    assert upright_share(viewed.objects[0], viewed) == pytest.approx((0.7, 0.1, 0.2, 0.2))
