"""A saved memory as a scene, with no camera."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import as_vector
from scene_describer.core.errors import InputError
from scene_describer.core.recognition import renamed
from scene_describer.core.scene import Scene
from scene_describer.mapping.report import Reporter
from scene_describer.mapping.storage import read_memory


def recalled_scene(path: Path) -> Scene:
    """Its objects, all out of view, in the optical frame of the last keyframe."""
    stored = read_memory(path)
    if not stored.memories or not stored.memories[-1].views.keyframes:
        raise InputError(f"{path}: this memory holds no room")
    memory = stored.memories[-1]
    view = replace(memory.views.keyframes[-1], time=stored.clock)
    up, stamp = as_vector(view.to_camera[:3, 2]), stored.stamp or stored.clock
    pose = None if stored.anchor is None else np.linalg.solve(stored.anchor, view.pose)
    bare = Scene(path.name, memory.rooms.current.fused, up, (), stamp=stamp, camera_pose=pose)
    return renamed(Reporter(view, bare, {}).scene(memory, {}), stored.names.namings)
