"""The sizes of the backbone, what else the heads are told, and how their output is laid out."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.room_layout import Cells

PATCH = 14
TOKEN_WIDTH = 384
LAYERS = (9, 12)
"""The blocks whose tokens the heads read."""
SURFACE_PER_PATCH = 4
GEOMETRY_CHANNELS = 13

OFFSET = slice(0, 3)
"""From a cell's point to the centre of its object, upright."""
EMBEDDING = slice(3, 11)
"""Cells of one object lie close in this space."""
MEMBER_RADIUS = 2.0
TIGHTNESS = 11
"""The log of how much a disagreement about the centre counts."""
SEED = 12
"""The logit of how well the object grown from this cell matches the true one."""
LOG_SIZE = slice(13, 16)
"""The whole object's long side, short side and height."""
ELEVATION = 16
"""Metres above the floor."""
INSTANCE_CHANNELS = 17


def geometry_input(color: Array, cells: Cells) -> Array:
    """(rows, columns, channels) on the surface's grid. No channel depends on how high the camera is."""
    surface = cells.surface
    shape = surface.measured.shape
    points, normals = (cv2.transform(field, cells.rotation) for field in (surface.points, surface.normals))
    depth = surface.points[..., 2]
    log_depth = np.log(depth)
    lowest = np.quantile(cells.points[::3, 2], 0.01)
    slopes = [np.clip(cv2.Sobel(log_depth, cv2.CV_32F, x, y) * 1.5, -2, 2) for x, y in ((1, 0), (0, 1))]
    channels = [
        surface.measured,
        np.maximum(log_depth, 0) - 1,  # NYU has little nearer than a metre to learn from.
        points[..., 2] - lowest - 1,
        points[..., 0] / depth,
        points[..., 2] / depth,
    ]
    small = cv2.resize(color, (2 * shape[1], 2 * shape[0]))
    colors = cv2.resize(small, shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 64 - 2
    return np.dstack([*channels, *slopes, normals, colors]).astype(np.float32, copy=False)
