"""Cuts a run of furniture that bends round a corner into straight pieces."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.upright import turned

_MIN_ARM = 0.45  # Metres by which an arm must stand out from the usual depth.
_MIN_CELLS = 12  # Of an arm.
_CUTS = np.linspace(0.04, 0.96, 13)  # As shares of the run's extent.
_TRIM = 0.04  # The share of the points at either end that may be strays.
_MAX_AREA = 0.72  # Of the one box's footprint. Pieces that save less are not worth the cut.
_FACE = 0.1  # Metres: the depth that noise gives to an arm of which only the front shows.
_MAX_CUTS = 2  # Enough for a U.


def straight_pieces(
    mask: Array, cells: Cells, yaw: float, depth: float, cuts: int = _MAX_CUTS
) -> list[Array]:
    """Masks, the largest first. `yaw` is that of the room's axes, and `depth` the furniture's usual one."""
    solid = mask & cells.flat
    if not cuts or solid.sum() < 2 * _MIN_CELLS:
        return [mask] if mask.any() else []
    plan = turned(cells.points[None, mask], np.array([-yaw]))[0, :, :2]
    points = plan[solid[mask]]
    low, high = _bounds(points)
    if (high - low).min() < depth + _MIN_ARM:
        return [mask]

    def area(axis: int, place: float, least_side: float) -> float:
        parts = points[points[:, axis] < place], points[points[:, axis] >= place]
        if min(map(len, parts)) < _MIN_CELLS:
            return np.inf
        return sum(np.maximum(np.ptp(_bounds(part), axis=0), least_side).prod() for part in parts)

    options = ((axis, place) for axis in (0, 1) for place in low[axis] + _CUTS * (high - low)[axis])
    axis, place = min(options, key=lambda cut: area(cut[0], cut[1], _FACE))
    if area(axis, place, depth) > _MAX_AREA * (high - low).prod():
        return [mask]
    before = mask.copy()
    # The cut may shave a face off one arm, which must not stretch the other.
    arms = (_bounds(points[side]) for side in (points[:, axis] < place, points[:, axis] >= place))
    growth = (
        (np.maximum(end, plan) - np.minimum(start, plan)).prod(axis=1) - (end - start).prod()
        for start, end in arms
    )
    before[mask] = np.less(*growth)
    halves = (straight_pieces(half, cells, yaw, depth, cuts - 1) for half in (before, mask & ~before))
    return sorted((piece for pieces in halves for piece in pieces), key=lambda piece: -piece.sum())


def _bounds(points: Array) -> Array:
    strays = int(_TRIM * len(points))
    return np.sort(points, axis=0)[[strays, -1 - strays]]
