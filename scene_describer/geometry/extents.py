"""The seen part of many regions at once: their points without strays, their yaw and their extents."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.geometry.room_layout import Cells, RoomLayout, cell_counts
from scene_describer.geometry.upright import turned

_SAMPLES = 192  # Points of each region; equal counts let one array hold them all.
_TRIM = 4  # Points dropped at either end of each axis, as outliers.
_TURNS = np.radians(np.arange(0, 90, 6))
_ROOM_PULL = 0.08  # In log area: the bonus for a yaw along the room's axes, as most furniture has.
_FURNITURE_REACH = 1.2  # Metres. Only what is longer may be a table of any length.
_ROW_SHIFT = 1e4  # Metres, beyond any range.
_TOP_SLACK = 0.06  # Metres by which noise and tilt spread the points of one table top.
_MIN_FACING = 0.3
"""The cosine under which a surface runs so nearly along the ray that it is probably a smeared edge."""


@dataclass(frozen=True, eq=False)
class Extents:
    """One row per region. `low` and `high` are along its own axes: the upright ones turned by `yaw`."""

    yaw: Array
    low: Array
    high: Array
    main_height: Array
    """The z of its level surface (a seat, a table top), or of its middle if it shows none."""
    level_share: Array
    points: Array

    def __getitem__(self, rows: Array) -> "Extents":
        return Extents(*(getattr(self, field.name)[rows] for field in fields(self)))

    def with_rows(self, rows: Array, others: "Extents") -> "Extents":
        columns = {field.name: getattr(self, field.name).copy() for field in fields(self)}
        for name, values in columns.items():
            values[rows] = getattr(others, name)
        return Extents(**columns)

    @cached_property
    def boxes(self) -> Boxes:
        return boxes_between(self.low, self.high, self.yaw)


def boxes_between(low: Array, high: Array, yaw: Array) -> Boxes:
    return Boxes(turned((low + high) / 2, yaw), (high - low).astype(float), yaw)


def measure_extents(
    masks: Array, cells: Cells, layout: RoomLayout, reach: Array, see_through: Array
) -> Extents:
    """`masks` is (regions, cells), none empty. A point over `reach` from its region's middle is a stray."""
    chosen = _sample(masks, cells.measured)
    points, normals = cells.points.take(chosen, 0), (cells.normals * cells.flat[:, None]).take(chosen, 0)
    for region in np.flatnonzero(see_through):
        points[region], normals[region] = _onto_frame(masks[region], points[region], cells, layout)
    points, normals = _without_strays(points, normals, reach)

    yaw = _yaw(points, normals, layout.yaw)
    ordered = np.sort(turned(points, -yaw.astype(np.float32)), axis=1)
    margin = cells.widths[chosen].mean(axis=1, keepdims=True) / 2
    level = normals[..., 2] > 0.8
    level_count = level.sum(axis=1)
    has_top = level_count > 0.15 * _SAMPLES
    main_height = np.where(has_top, _median(points[..., 2], level), ordered[:, _SAMPLES // 2, 2])
    low, high = ordered[:, _TRIM] - margin, ordered[:, -1 - _TRIM] + margin
    return Extents(yaw, low, high, main_height, level_count / _SAMPLES, points)


def _median(values: Array, counted: Array) -> Array:
    """Of each row's counted values; infinite if it has none."""
    ordered = np.sort(np.where(counted, values, np.inf), axis=1)
    return ordered[np.arange(len(values)), counted.sum(axis=1) // 2]


def _sample(masks: Array, measured: Array) -> Array:
    """The same number of cells from each region; filled-in depth is used only where little else is left."""
    solid = masks & measured
    enough = cell_counts(solid) >= np.maximum(0.15 * cell_counts(masks), 1)
    masks = solid | (masks & ~enough[:, None])
    counts = cell_counts(masks)
    # Golden-ratio steps never lock onto the region's rows, as even steps would.
    fractions = np.arange(_SAMPLES) * 0.6180339887 % 1
    picks = (np.cumsum(counts) - counts)[:, None] + (fractions * counts[:, None]).astype(int)
    return np.flatnonzero(masks)[picks] - masks.shape[1] * np.arange(len(masks))[:, None]


def _onto_frame(mask: Array, points: Array, cells: Cells, layout: RoomLayout) -> tuple[Array, Array]:
    """Depth inside a mirror or a window is of something else, so use the upright plane of its surround."""
    image = mask.reshape(cells.shape)
    grown = np.zeros((cells.shape[0] + 4, cells.shape[1] + 4), bool)
    for row, column in ((0, 2), (4, 2), (2, 0), (2, 4)):
        grown[row : row + cells.shape[0], column : column + cells.shape[1]] |= image
    rim = cells.points[grown[2:-2, 2:-2].ravel() & ~mask & cells.measured, :2]
    if len(rim) < 4:
        return points, np.zeros_like(points)
    angles = layout.yaw + np.arange(4) * np.pi / 4
    directions = np.stack([np.cos(angles), np.sin(angles)])
    offsets = np.sort(rim @ directions, axis=0)
    middle = offsets[len(rim) // 2]
    slopes = points[:, :2] @ directions
    scales = middle / np.where(np.abs(slopes) < 1e-6, 1e-6, slopes)
    # A plane seen edge-on fits the rim's rays but would throw the points far away.
    fits = (np.abs(offsets - middle) < 0.1).mean(axis=0) * ((scales > 0.1) & (scales < 1.3)).mean(axis=0)
    best = int(np.argmax(fits))
    normal = np.append(directions[:, best], 0.0)
    return points * np.clip(scales[:, best, None], 0.1, 1.1), np.tile(normal, (len(points), 1))


def _without_strays(points: Array, normals: Array, reach: Array) -> tuple[Array, Array]:
    """Keeps the densest `reach` of range, and pulls flying pixels along their rays onto the solid part."""
    rows = np.arange(len(points))[:, None]
    ranges = np.hypot(points[..., 0], points[..., 1]) + 1e-6
    order = np.argsort(ranges, axis=1) + rows * _SAMPLES
    points, normals = (field.reshape(-1, 3).take(order, 0) for field in (points, normals))
    ranges = ranges.take(order)
    facing = np.abs((points * normals) @ np.ones(3, np.float32)) > _MIN_FACING * ranges
    solid = facing | (normals[..., 2] > 0.9)

    # What leaks into a region is mostly background, so nearer points count for more.
    inside = _best_window(ranges, (0.25 + solid) * np.linspace(1, 0.5, _SAMPLES), 0.9 * reach[:, None])
    # A table may be far longer than most, and a stray never lies level with its top.
    level = normals[..., 2] > 0.9
    top = _median(points[..., 2], level & inside)[:, None]
    inside |= level & (np.abs(points[..., 2] - top) < _TOP_SLACK) & (reach[:, None] > _FURNITURE_REACH)
    solid &= inside
    core = np.where(solid.sum(axis=1, keepdims=True) > 0.2 * _SAMPLES, solid, inside)
    rank = np.cumsum(core, axis=1, dtype=np.float32)
    near, middle, far = (np.argmax(rank >= level * rank[:, -1:], axis=1)[:, None] for level in (0.01, 0.5, 1))
    allowed = np.clip(ranges, ranges[rows, near] - 0.05, ranges[rows, far] * 1.03)
    pulled = points * (allowed / ranges)[..., None]
    return np.where(inside[..., None], pulled, points[rows, middle]), normals * solid[..., None]


def _best_window(ranges: Array, votes: Array, width: Array) -> Array:
    """Which of each row's sorted ranges lie in the stretch of that `width` with the most votes."""
    rows = np.arange(len(ranges))
    # Shifted far apart, the rows make one sorted list, which one search serves.
    line = ranges + _ROW_SHIFT * rows[:, None]
    starts = line[:, : _SAMPLES * 3 // 4 : _SAMPLES // 24]
    totals = np.append(0, votes).cumsum()
    ends = line.ravel().searchsorted(starts + width, "right")
    won = totals[ends] - totals[line.ravel().searchsorted(starts)]
    start = starts[rows, won.argmax(axis=1), None]
    return (line >= start) & (line <= start + width)


def _yaw(points: Array, normals: Array, room_yaw: float) -> Array:
    """The turn that best agrees with the region's upright faces, its outline from above and the room."""
    yaws = room_yaw + _TURNS
    directions = np.stack([np.cos([*yaws, *(yaws + np.pi / 2)]), np.sin([*yaws, *(yaws + np.pi / 2)])])
    # With the samples first, the reduction runs over long rows.
    offsets = points[..., :2].swapaxes(0, 1).reshape(-1, 2) @ directions.astype(np.float32)
    spans = np.ptp(offsets.reshape(_SAMPLES, len(points), directions.shape[1]), axis=0) + 0.1
    areas = spans[:, : len(yaws)] * spans[:, len(yaws) :]
    faces = np.square(np.square(normals[..., 0] + 1j * normals[..., 1])).mean(axis=1)
    agreement = (faces[:, None] * np.exp(-4j * yaws)).real
    scores = agreement - np.log(areas) + _ROOM_PULL * (np.cos(4 * _TURNS) + (_TURNS == 0))
    return yaws[scores.argmax(axis=1)]
