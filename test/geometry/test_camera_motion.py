from dataclasses import replace

import numpy as np
import pytest
from support.worlds import CAMERA, Block, looking, view

from scene_describer.core.scene import Change, ChangeKind, Visibility
from scene_describer.geometry.camera_motion import carried_view, with_changes_of

BLOCKS = [Block("chair", 0.3, 3)]


def seen_from(pose):
    return replace(view(BLOCKS, pose)[1], camera_pose=pose)


@pytest.mark.parametrize("seed", range(4))
def test_a_carried_view_is_the_view_from_the_new_place(seed):
    pose = looking(*np.random.default_rng(seed).uniform(-1, 1, 3) * (6, 0.1, 0.1))
    carried, true = (
        carried_view(seen_from(looking()), np.linalg.solve(pose, looking()), CAMERA),
        seen_from(pose),
    )
    assert carried.camera_pose == pytest.approx(pose)
    assert carried.up == pytest.approx(true.up)
    assert carried.objects[0].cuboid.center == pytest.approx(true.objects[0].cuboid.center, abs=1e-4)
    assert carried.objects[0].box2d == pytest.approx(true.objects[0].box2d, abs=CAMERA.width / 60)


def test_what_leaves_the_image_is_out_of_view():
    (chair,) = carried_view(seen_from(looking()), np.linalg.solve(looking(50), looking()), CAMERA).objects
    assert (chair.visibility, chair.box2d) == (Visibility.OUT_OF_VIEW, (0, 0, 0, 0))


def test_a_change_keeps_its_place_in_the_room():
    earlier, later = seen_from(looking()), seen_from(looking(10, 0.2))
    gone = Change(ChangeKind.GONE, 1.0, replace(earlier.objects[0], id=9))
    (change,) = with_changes_of(replace(earlier, changes=(gone,)), later).changes
    assert change.subject.cuboid.center == pytest.approx(later.objects[0].cuboid.center, abs=1e-4)
