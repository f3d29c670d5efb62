"""Exact depth images of upright boxes in a room, for geometry with known answers."""

import numpy as np
from scipy.spatial.transform import Rotation

from scene_describer.core.boxes import Boxes
from scene_describer.core.camera import Camera
from scene_describer.geometry.extents import turned
from scene_describer.geometry.room_layout import Cells, find_layout
from scene_describer.geometry.surface import sample_surface
from scene_describer.geometry.upright import upright_rotation

CAMERA = Camera(256, 192, 208, 208, 127.5, 95.5)
FLOOR = -1.3
SHAPE = (96, 128)


def up_at(pitch, roll=0):
    """The up vector of a camera that looks `pitch` degrees down."""
    return Rotation.from_euler("xz", (pitch, roll), degrees=True).apply((0, -1, 0))


def standing(x, y, size, yaw=0.0, base=0.0):
    return Boxes.from_array([x, y, FLOOR + base + size[2] / 2, *size, yaw])


def render(boxes, up, room_yaw=0.0, far_wall=4.5):
    """Depth, and for each pixel the index of its box, -1 for a wall or -2 for the floor."""
    rays = CAMERA.back_project(np.ones((CAMERA.height, CAMERA.width))) @ upright_rotation(up).T
    room = standing(0, 0, (5, 2 * far_wall, 3), room_yaw)
    depth = _crossings(rays, room)[1]
    owner = np.where(rays[..., 2] * depth < FLOOR + 1e-3, -2, -1)
    for index, box in enumerate(boxes):
        near, far = _crossings(rays, box)
        hit = (near < far) & (near > 0) & (near < depth)
        depth, owner = np.where(hit, near, depth), np.where(hit, index, owner)
    return depth.astype(np.float32), owner


def observe(depth, owner, up):
    """Cells, the layout and each cell's owner."""
    cells = Cells.of(sample_surface(depth, CAMERA, SHAPE), up)
    owners = owner[1::4, 1::4].ravel()
    return cells, find_layout(cells, owners == -2, owners == -1, FLOOR), owners


def _crossings(rays, box):
    directions, center = turned(rays[None], -box.yaw)[0] + 1e-9, turned(box.center[None], -box.yaw)[0]
    sides = np.stack([(center - box.size / 2) / directions, (center + box.size / 2) / directions])
    return sides.min(axis=0).max(axis=-1), sides.max(axis=0).min(axis=-1)
