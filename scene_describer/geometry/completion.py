"""Grows the seen part of each object to a whole cuboid."""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.geometry.extents import Extents, boxes_between
from scene_describer.geometry.room_layout import Cells, RoomLayout
from scene_describer.geometry.upright import beyond_sides, turned

_STEPS = 8  # Probes outwards from each side.
_ACROSS = np.linspace(0.1, 0.9, 5)  # Probes along each side, as shares of its length.
_BLOCKED_SHARE = 0.4  # Of the probes along a side. Fewer in empty air may be gaps between legs.
_MIN_GROWTH_SHARE = 0.3
"""The share of its usual size that a box still gains against the evidence, which is noisy too."""
_SEAT = 0.45  # Metres: the usual height of a seat.
_MAX_HOVER = 0.15  # Metres: the height of a stand or a foot that is too thin for the depth to show.
_TALLER = 0.3  # Metres by which a thing that stands on the floor may be taller than usual.
_TUCKED = 0.8
"""Metres from a seat to a table under which it is taken to stand at that table."""


@dataclass(frozen=True, eq=False)
class SizePriors:
    """What is usual for each class, or for each of some regions."""

    size: Array
    """Long side, short side and height."""
    reach: Array
    """The long side of a very large one."""
    stands: Array
    """Whether it stands on the floor."""
    is_seat: Array
    is_table: Array

    def __getitem__(self, classes: Array) -> "SizePriors":
        return SizePriors(**{name: values[classes] for name, values in vars(self).items()})


def complete_boxes(extents: Extents, priors: SizePriors, cells: Cells, layout: RoomLayout) -> Boxes:
    """Upright boxes that grow towards their class's size, but only where the camera could not see."""
    low, high = extents.low.copy(), extents.high.copy()
    seen = (high - low)[:, :2]
    limit = np.maximum(priors.size[:, :1] - seen, 0.01)
    # Above its seat a chair is empty air, which says nothing about how far the seat reaches.
    seat_height = np.minimum(extents.main_height, layout.floor + _SEAT)
    probe_height = np.where(priors.is_seat, seat_height, extents.main_height)
    room_below, room_above = _room_to_grow(extents, limit, probe_height, cells, layout)

    # The long side may lie along either axis; take the way that the evidence contradicts less.
    options = np.stack([priors.size[:, :2], priors.size[:, 1::-1]])
    possible = np.clip(options, seen, seen + room_below + room_above)
    # With room for either, the square puts the long side where more was seen.
    stretch = np.log(possible / seen)
    misfit = (np.log(possible / options) ** 2 + 0.05 * stretch + 0.001 * stretch**2).sum(axis=2)
    way = np.argmin(misfit, axis=0), np.arange(len(seen))
    growth = possible[way] + _MIN_GROWTH_SHARE * np.maximum(options[way] - possible[way], 0) - seen

    lean = _hidden_side(extents, priors)
    above = (np.minimum(room_above, growth) + 0.15 * growth + 1e-6) * (1 + lean)
    below = (np.minimum(room_below, growth) + 0.15 * growth + 1e-6) * (1 - lean)
    share = above / (above + below)
    low[:, :2] -= growth * (1 - share)
    high[:, :2] += growth * share

    reaches_floor = (low[:, 2] - layout.floor < priors.size[:, 2] + _TALLER) & (
        high[:, 2] > layout.floor + 0.1
    )
    above_floor = np.maximum(low[:, 2], np.minimum(layout.floor, high[:, 2] - 0.02))
    low[:, 2] = np.where(priors.stands & reaches_floor, layout.floor, above_floor)
    return boxes_between(low, high, extents.yaw)


def _hidden_side(extents: Extents, priors: SizePriors) -> Array:
    """From -1 to 1 along each own axis: away from the camera or, for a seat, under the table beside it."""
    middles = extents.boxes.center * (1, 1, 0)
    directions, strength = middles.copy(), np.full((len(middles), 1), 0.8)
    tops = extents.points[priors.is_table].reshape(-1, 3)
    if len(tops):
        offsets = (tops - middles[priors.is_seat, None]) * (1, 1, 0)
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        at_table = distances.min(axis=(1, 2)) < _TUCKED
        seats = np.flatnonzero(priors.is_seat)[at_table]
        directions[seats] = (offsets * np.exp(-distances / 0.3)).sum(axis=1)[at_table]
        strength[seats] = 1.3
    directions = turned(directions, -extents.yaw)[:, :2]
    lengths = np.linalg.norm(directions, axis=1, keepdims=True) + 1e-9
    return np.clip(strength * directions / lengths, -0.98, 0.98)


def _room_to_grow(extents: Extents, limit: Array, height: Array, cells: Cells, layout: RoomLayout) -> Array:
    """How far each side can move before it meets empty air or a wall: (side, region, axis)."""
    low, high = extents.low, extents.high
    steps = limit[..., None] * (np.arange(_STEPS) + 0.5) / _STEPS + 0.03
    probes = np.empty((len(low), 2, 2, _STEPS, len(_ACROSS), 3), np.float32)
    for axis, other in ((0, 1), (1, 0)):
        probes[:, 0, axis, ..., axis] = (low[:, axis, None] - steps[:, axis])[..., None]
        probes[:, 1, axis, ..., axis] = (high[:, axis, None] + steps[:, axis])[..., None]
        along_side = low[:, other, None] + (high - low)[:, other, None] * _ACROSS
        probes[:, :, axis, ..., other] = along_side[:, None, None]
    probes[..., 2] = (height - 0.04).reshape(-1, 1, 1, 1, 1)
    probes = turned(probes, extents.yaw)
    blocked = cells.seen_through(probes)
    for wall in layout.walls:
        blocked |= probes[..., :2] @ wall[:2] + wall[2] < 0
    open_steps = np.cumprod(blocked.mean(axis=-1) < _BLOCKED_SHARE, axis=-1).sum(axis=-1)
    return np.moveaxis(open_steps * limit[:, None] / _STEPS, 1, 0)


def rest_on_supports(boxes: Boxes, priors: SizePriors) -> Boxes:
    """Lowers the base of a loose object that hovers just over a larger one, as a monitor over its desk."""
    over = (beyond_sides(boxes, boxes.center)[..., :2] < 0).all(axis=2)
    larger, gaps = boxes.footprint_area[:, None] > boxes.footprint_area, boxes.bottom - boxes.top[:, None]
    hovers = over & larger & (gaps > 0) & (gaps < np.minimum(_MAX_HOVER, boxes.height / 2)) & ~priors.stands
    drop = np.where(hovers.any(axis=0), np.where(hovers, gaps, np.inf).min(axis=0, initial=np.inf), 0)
    growth = np.outer(drop, (0, 0, 1))
    return Boxes(boxes.center - growth / 2, boxes.size + growth, boxes.yaw)
