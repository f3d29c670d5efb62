"""A saved memory as a scene, with no camera."""

from dataclasses import replace
from pathlib import Path

from scene_describer.core.arrays import as_vector
from scene_describer.core.errors import InputError
from scene_describer.core.recognition import renamed
from scene_describer.core.scene import Scene, Visibility
from scene_describer.mapping.report import Reporter
from scene_describer.mapping.storage import read_memory


def recalled_scene(path: Path) -> Scene:
    """The last room's objects, all out of view, in the optical frame of the last keyframe."""
    stored = read_memory(path)
    if not stored.memories or not stored.memories[-1].views.keyframes:
        raise InputError(f"{path}: this memory holds no room")
    memory = stored.memories[-1]
    view, room = replace(memory.views.keyframes[-1], time=stored.clock), memory.rooms.current
    up, stamp = as_vector(view.to_camera[:3, 2]), stored.stamp or stored.clock
    reporter = Reporter(view, up, Scene.image_size, stamp)
    objects = tuple(
        replace(reporter.object(track), visibility=Visibility.OUT_OF_VIEW, box2d=(0, 0, 0, 0))
        for track in memory.tracks
        if track.notable and track.room == room.id
    )
    space = memory.occupancy.space(view.to_camera)
    scene = Scene(
        path.name, room.fused, up, objects, camera_height=space.camera_height, stamp=stamp, space=space
    )
    return renamed(scene, stored.names.namings)
