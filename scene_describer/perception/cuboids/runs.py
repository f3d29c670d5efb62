"""Cuts a run of furniture that bends round a corner into straight pieces."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.upright import turned

_MIN_ARM = 0.45  # Metres by which an arm must stand out from the usual depth.
_MIN_CELLS = 12  # Of an arm.
_CUTS = np.linspace(0.1, 0.9, 17)  # As shares of the run's extent.
_TRIM = 0.04  # The share of the points at either end that may be strays.
_MAX_AREA = 0.72  # Of the one box's footprint. Pieces that save less are not worth the cut.
_SEEN_WEIGHT = 0.1  # Of the seen footprint, lest an arm seen from the front take in the end of the other.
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

    def area(part: Array) -> float:
        if len(part) < _MIN_CELLS:
            return np.inf
        sides = np.ptp(_bounds(part), axis=0)
        return float((1 - _SEEN_WEIGHT) * np.maximum(sides, depth).prod() + _SEEN_WEIGHT * sides.prod())

    least, axis, place = min(
        (area(points[points[:, axis] < place]) + area(points[points[:, axis] >= place]), axis, place)
        for axis in (0, 1)
        for place in low[axis] + _CUTS * (high - low)[axis]
    )
    if least > _MAX_AREA * (high - low).prod():
        return [mask]
    before = mask.copy()
    # The cut may shave a face off one arm, which must not stretch the other.
    arms = (_bounds(points[side]) for side in (points[:, axis] < place, points[:, axis] >= place))
    before[mask] = np.less(*(np.maximum(start - plan, plan - end).max(axis=1) for start, end in arms))
    halves = (straight_pieces(half, cells, yaw, depth, cuts - 1) for half in (before, mask & ~before))
    return sorted((piece for pieces in halves for piece in pieces), key=lambda piece: -piece.sum())


def _bounds(points: Array) -> Array:
    strays = int(_TRIM * len(points))
    return np.sort(points, axis=0)[[strays, -1 - strays]]
