"""Scenes with a map of space, from a camera that has looked around in a room of blocks."""

from dataclasses import replace

import numpy as np
from support.worlds import CAMERA, looking, view

from scene_describer.core.cuboid import Cuboid
from scene_describer.core.scene import SceneObject
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.occupancy import Occupancy

HERE = looking()
_SMALL = CAMERA.resized(160, 120)


def walked(blocks, *earlier, on_top=()):
    """As seen from HERE after `earlier` poses. `on_top` holds the names and centres of mug-sized things."""
    views = [
        Keyframe(FeatureImage.of(view(blocks, pose, camera=_SMALL)[0]), pose) for pose in (*earlier, HERE)
    ]
    to_camera = views[-1].to_camera
    things = [(one.label, one.center, one.size) for one in blocks if one.label]
    things += [(name, center, (0.1, 0.1, 0.1)) for name, center in on_top]
    objects = tuple(
        SceneObject(number, name, name, 0.9, 0.5, _cuboid(center, size, to_camera), (10, 10, 20, 20))
        for number, (name, center, size) in enumerate(things)
    )
    scene = view([], HERE, camera=_SMALL)[1]
    space = Occupancy.of(views).space(to_camera)
    return replace(scene, objects=objects, camera_height=1.3, camera_pose=HERE, space=space)


def around():
    """Poses from which nearly all of the floor shows."""
    places = [(-2.4, -2.4, -45), (2.4, -2.4, 45), (-2.4, 4, -135), (2.4, 4, 135), (0, -2.6, 0)]
    places += [(-2.6, -0.5, 0), (2.6, -0.5, 0), (-2.7, 2, -90), (2.7, 2, 90)]
    return [looking(yaw, x, y) for x, y, yaw in places]


def _cuboid(center, size, to_camera):
    return Cuboid(tuple(np.asarray(center, float)), size, (0, 0, 0, 1)).transformed(to_camera)
