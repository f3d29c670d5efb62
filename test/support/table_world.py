"""A table with upright boxes on it, seen from close up, with exact depth and plain colours."""

import numpy as np
from support.box_world import CAMERA, render, standing, up_at

from scene_describer.core.frame import Frame

TABLE_HEIGHT = 0.75
_PAINTS = np.array(
    [
        (90, 80, 70),
        (210, 205, 195),
        (170, 130, 90),
        (210, 30, 30),
        (30, 60, 200),
        (230, 210, 30),
        (30, 160, 60),
    ]
)


def on_table(x, y, size, yaw=0.0, base=0.0):
    return standing(x, y, size, yaw, TABLE_HEIGHT + base)


def table_top(boxes, pitch=45):
    """The frame, and for each pixel the index of its box, or less than 0."""
    top = standing(0, 0.75, (1.1, 0.9, 0.04), base=TABLE_HEIGHT - 0.04)
    depth, owner = render([top, *boxes], up := up_at(pitch))
    color = _PAINTS[owner + 2] + np.random.default_rng(0).integers(-4, 5, (*owner.shape, 3))
    return Frame(color.astype(np.uint8), depth, CAMERA, "table", up_hint=tuple(up)), owner - 1
