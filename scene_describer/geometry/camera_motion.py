"""A scene as the camera has it after a small motion, which leads from the old optical frame to the new."""

from dataclasses import replace

import numpy as np

from scene_describer.core.arrays import Array, as_vector
from scene_describer.core.camera import Camera
from scene_describer.core.scene import Change, Scene, SceneObject, Visibility, Wall

_NEAREST = 0.1  # Metres. An object's middle that is nearer tells nothing of where its outline goes.


def carried_room(scene: Scene, motion: Array) -> Scene:
    """Its up vector, floor and walls."""
    turn, shift = motion[:3, :3], motion[:3, 3]
    walls = (
        Wall(as_vector(turn @ wall.normal), float(wall.distance - turn @ wall.normal @ shift))
        for wall in scene.walls
    )
    height = None if scene.camera_height is None else float(scene.camera_height - turn @ scene.up @ shift)
    return replace(scene, up=as_vector(turn @ scene.up), walls=tuple(walls), camera_height=height)


def carried_view(scene: Scene, motion: Array, camera: Camera) -> Scene:
    """Its room, objects and pose. What was hidden stays so, and it has no news and no surroundings."""
    return replace(
        carried_room(scene, motion),
        objects=tuple(_carried_object(one, motion, camera) for one in scene.objects),
        camera_pose=None if scene.camera_pose is None else scene.camera_pose @ np.linalg.inv(motion),
        changes=(),
        glimpsed=(),
        other_rooms=(),
        space=None,
        keyframe=False,
    )


def with_changes_of(earlier: Scene, later: Scene) -> Scene:
    """Both must have a pose."""
    assert earlier.camera_pose is not None and later.camera_pose is not None
    motion = np.linalg.solve(later.camera_pose, earlier.camera_pose)
    present = {one.id: one for one in later.objects}

    def carried(change: Change) -> Change:
        subject = change.subject and present.get(change.subject.id, change.subject.transformed(motion))
        previous = change.previous and change.previous.transformed(motion)
        return replace(change, subject=subject, previous=previous)

    return replace(later, changes=tuple(map(carried, earlier.changes)))


def _carried_object(one: SceneObject, motion: Array, camera: Camera) -> SceneObject:
    moved = replace(one.transformed(motion), mask=None)
    middles = np.array([one.cuboid.center, moved.cuboid.center])
    if one.visibility is not Visibility.VISIBLE or middles[:, 2].min() < _NEAREST:
        return moved
    (before, after), (left, top, width, height) = camera.project(middles), one.box2d
    corners = after + ([(left, top), (left + width, top + height)] - before) * middles[0, 2] / middles[1, 2]
    (left, top), (right, bottom) = (
        np.rint(corners.clip(0, (camera.width, camera.height))).astype(int).tolist()
    )
    if right == left or bottom == top:
        return replace(moved, visibility=Visibility.OUT_OF_VIEW, box2d=(0, 0, 0, 0))
    return replace(moved, box2d=(left, top, right - left, bottom - top))
