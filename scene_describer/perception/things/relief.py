"""A frame at a finer grid than the network's, with each pixel's height above the support beneath it."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.supports import MAX_RANGE_METRES, Support, plane_tolerance
from scene_describer.geometry.surface import sample_surface

_PIXELS = 320 * 240
"""A marker pen at one metre is then four or five pixels wide."""
_MAX_HEIGHT_METRES = 0.6
"""What is taller is furniture, which the parser knows better."""
_OVERHANG_METRES = 0.2
"""A thing hides the part of its support behind it, so it may seem to stand past the edge."""
_MIN_HEIGHT_METRES = 0.005
_HOLE_PIXELS = 3
"""Holes are bridged this far from each side, since depth is missing along most edges."""
_WARP_SHRINK = 8


@dataclass(frozen=True, eq=False)
class Relief:
    """Every array has one row for each pixel of a grid of `shape`. Points are upright."""

    cells: Cells
    depths: Array
    lab: Array
    support: Array
    """The index of the support that a pixel is on or over; -1 if there is none."""
    heights: Array
    beyond_outline: Array
    on_support: Array
    raised: Array
    """Over a support by more than the noise: these are the pixels that things are made of."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape


def measure_relief(frame: Frame, up: Array, supports: list[Support]) -> Relief:
    scale = min(1.0, (_PIXELS / frame.depth.size) ** 0.5)
    rows, columns = (max(8, round(side * scale)) for side in frame.depth.shape)
    cells = Cells.of(sample_surface(frame.depth, frame.camera, (rows, columns)), up, stride=1)
    depths = cells.surface.points[..., 2].ravel()
    bridged = cv2.dilate(
        cells.surface.measured.astype(np.uint8), np.ones((2 * _HOLE_PIXELS + 1,) * 2, np.uint8)
    )
    usable = np.flatnonzero((bridged.ravel() > 0) & (depths < MAX_RANGE_METRES))
    support = np.full(len(depths), -1)
    heights, beyond = np.zeros((2, len(depths)), np.float32)
    on_support, raised = np.zeros((2, len(depths)), bool)
    for index, one in enumerate(supports):
        above = one.height_of(cells.points).take(usable)
        near = usable[(above > -0.05) & (above < _MAX_HEIGHT_METRES)]
        outside = one.beyond_outline(cells.points.take(near, axis=0))
        near, outside = near[outside < _OVERHANG_METRES], outside[outside < _OVERHANG_METRES]
        above, noise = _unwarped(one.height_of(cells.points.take(near, axis=0)), near, depths[near], cells)
        lies, rises = np.abs(above) <= noise, above > noise
        # Past the outline, a pixel at this level may as well be of something that stands lower down.
        lies &= (outside < 0.03) | ((cells.normals[near, 2] > 0.7) & ~raised[near])
        mine = lies | (rises & ~on_support[near] & ((outside < 0.03) | ~raised[near]))
        taken = near[mine]
        support[taken], heights[taken], beyond[taken] = index, above[mine], outside[mine]
        on_support[taken], raised[taken] = lies[mine], rises[mine]
    small = cv2.resize(frame.color, (columns, rows), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab).reshape(-1, 3).astype(np.float32) / 255
    return Relief(cells, depths, lab, support, heights, beyond, on_support, raised)


def _unwarped(heights: Array, pixels: Array, depths: Array, cells: Cells) -> tuple[Array, Array]:
    """Heights less the slow waves that depth cameras put on a plane, and the noise that is left in each."""
    tolerances = plane_tolerance(depths)
    level = (np.abs(heights) < tolerances) & (cells.normals[pixels, 2] > 0.7) & cells.measured[pixels]
    if not level.any():
        return heights, tolerances
    rows, columns = cells.shape
    sums = np.zeros((rows * columns, 2), np.float32)
    sums[pixels[level], 0], sums[pixels[level], 1] = heights[level], 1
    coarse = (-(-columns // _WARP_SHRINK), -(-rows // _WARP_SHRINK))
    small = cv2.resize(sums.reshape(rows, columns, 2), coarse, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), 2.0)
    heights = heights - cv2.resize(small[..., 0] / (small[..., 1] + 0.02), (columns, rows)).take(pixels)
    spread = np.median(np.abs(heights[level][::7]) / tolerances[level][::7])
    return heights, np.maximum(np.clip(6 * spread, 0.45, 1.3) * tolerances, _MIN_HEIGHT_METRES)
