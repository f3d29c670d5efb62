"""Boxes for small things: measured, and never grown towards a usual size."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.geometry.supports import Support
from scene_describer.geometry.upright import enclosing_box, shared_footprint
from scene_describer.perception.things.relief import Relief

_CONTACT_METRES = 0.025
"""The foot of a thing is lost in its support's noise, so a base this near something rests on it."""


def seen_box(mask: Array, relief: Relief, support: Support) -> Boxes:
    """Heights are taken from the support, whose plane is surer than the up vector."""
    pixels = np.flatnonzero(mask)
    inner = (
        cv2.erode(mask.reshape(relief.shape).astype(np.uint8), np.ones((3, 3), np.uint8)).ravel()[pixels] > 0
    )
    # The rim's depth may be that of what lies behind, so it is held to the range of the inner pixels.
    depths = relief.depths[pixels]
    near, far = np.quantile(depths[inner] if inner.mean() > 0.25 else depths, (0.005, 0.995))
    points = relief.cells.points[pixels] * (depths.clip(near - 0.005, far + 0.005) / depths)[:, None]
    box = enclosing_box(np.column_stack([points[:, :2], support.height_of(points)]))
    return replace(box, center=box.center + np.array((0, 0, support.level_at(box.center))))


def rested(box: Boxes, support: Support, others: Sequence[Boxes]) -> Boxes:
    """A thing reaches down to its support, unless it lies on or in another: its base may merely be hidden."""
    level = support.level_at(box.center)
    if box.bottom - level > _CONTACT_METRES and any(
        other.bottom < box.bottom - _CONTACT_METRES / 2
        and (other.top < box.center[2] or other.footprint_area > box.footprint_area)
        and shared_footprint(box, other) > 0.15 * min(box.footprint_area, other.footprint_area)
        for other in others
    ):
        return box
    height = max(float(box.top) - level, 0.005)
    return Boxes(np.array([*box.center[:2], level + height / 2]), np.array([*box.size[:2], height]), box.yaw)
