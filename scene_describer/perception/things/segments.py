"""Segments and the borders between them, as sums that simply add up when segments are joined."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import csr_array

from scene_describer.core.arrays import Array
from scene_describer.perception.things.relief import Relief

_REACH_PIXELS = 2
"""Normals are smeared over an edge, so its two sides are read this far from it."""
_STEP = 0.025
"""The change of log depth that counts as one surface in front of another."""
_AXES = np.array([[1, 0, 0.7071, 0.7071], [0, 1, 0.7071, -0.7071]])
_WIDTHS = {
    "pixels": 1, "points": 3, "products": 9, "normals": 3, "lab": 3, "lab_squares": 3,
    "depths": 1, "areas": 1, "measured": 1, "inside_outline": 1, "classes": 4, "rim": 6,
}  # fmt: skip
_COLUMNS = {
    name: slice(end - width, end)
    for (name, width), end in zip(_WIDTHS.items(), np.cumsum([*_WIDTHS.values()]), strict=True)
}
BORDER_FIELDS = 13


@dataclass(frozen=True, eq=False)
class Segments:
    sums: Array
    """One row for each segment, with the columns that `mean` names."""
    tokens: Array
    bounds: Array
    """The most, and minus the least, of four level directions and the height above the support."""
    pairs: Array
    """(2, borders): every border is listed from both sides."""
    borders: Array
    """Its length in pixels, and then sums along it."""

    def __len__(self) -> int:
        return len(self.sums)

    @property
    def pixels(self) -> Array:
        return self.sums[:, 0]

    def total(self, name: str) -> Array:
        return self.sums[:, _COLUMNS[name]]

    def mean(self, name: str) -> Array:
        return self.total(name) / self.sums[:, :1]

    def joined(self, groups: Array) -> "Segments":
        """`groups` gives each segment its new number; they run from 0 without gaps."""
        adding, order = _adding(groups, groups.max() + 1), np.argsort(groups, kind="stable")
        bounds = np.maximum.reduceat(self.bounds[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))
        pairs, borders = _summed_borders(groups[self.pairs], self.borders, len(bounds))
        return Segments(adding @ self.sums, adding @ self.tokens, bounds, pairs, borders)


def measure_segments(labels: Array, relief: Relief, tokens: Array, classes: Array) -> Segments:
    """`labels` numbers the pixels, with -1 for none. `tokens` and `classes` have grids of their own."""
    pixels = np.flatnonzero(labels >= 0)
    pixels = pixels[np.argsort(labels[pixels], kind="stable")]
    own, count, cells = labels[pixels], labels.max() + 1, relief.cells
    points, lab = cells.points.take(pixels, axis=0).astype(float), relief.lab.take(pixels, axis=0)
    fields = [
        np.ones(len(pixels)),
        points,
        (points[:, :, None] * points[:, None]).reshape(-1, 9),
        cells.normals.take(pixels, axis=0),
        lab,
        lab**2,
        relief.depths[pixels],
        cells.widths[pixels] ** 2,
        cells.measured[pixels],
        relief.beyond_outline[pixels] < 0.02,
        cv2.resize(classes, relief.shape[::-1]).reshape(len(labels), -1).take(pixels, axis=0),
    ]
    starts = np.flatnonzero(np.diff(own, prepend=-1))
    places = np.column_stack([points[:, :2] @ _AXES, relief.heights[pixels]])
    bounds = np.maximum.reduceat(np.hstack([places, -places]), starts)

    rows, columns = (
        (index + 0.5) * coarse // fine
        for index, coarse, fine in zip(
            np.divmod(pixels, relief.shape[1]), tokens.shape, relief.shape, strict=False
        )
    )
    flat_tokens = tokens.reshape(-1, tokens.shape[2])
    covering = csr_array(
        (np.ones(len(own), np.float32), (own, (rows * tokens.shape[1] + columns).astype(int))),
        (count, len(flat_tokens)),
    )
    pairs, borders, rim = _borders(labels, relief, count)
    sums = np.hstack([np.add.reduceat(np.column_stack(fields), starts), rim])
    return Segments(sums, covering @ flat_tokens, bounds, pairs, borders)


def _borders(labels: Array, relief: Relief, count: int) -> tuple[Array, Array, Array]:
    """Those between segments, and for each segment the lengths of its rim against all else."""
    rows, columns = relief.shape
    numbers = np.pad(np.arange(len(labels)).reshape(rows, columns), _REACH_PIXELS + 1, mode="edge").ravel()
    framed = np.pad(labels.reshape(rows, columns), _REACH_PIXELS + 1, constant_values=-2).ravel()
    width = columns + 2 * _REACH_PIXELS + 2
    inside = np.flatnonzero(framed >= 0)
    found = [(inside[framed[inside] != framed[inside + step]], step) for step in (1, -1, width, -width)]
    here = np.concatenate([places for places, _ in found])
    steps = np.concatenate([np.full(len(places), step) for places, step in found])
    own, other = framed[here], framed[here + steps]
    first, second, before, after = (
        numbers[here + n * steps] for n in (0, 1, 1 - _REACH_PIXELS, _REACH_PIXELS)
    )

    cells = relief.cells
    step, wide_step = (
        np.log(relief.depths[b] / relief.depths[a]) for a, b in ((first, second), (before, after))
    )
    across = cells.points.take(after, axis=0) - cells.points.take(before, axis=0)
    gap = np.linalg.norm(across, axis=1) + 1e-6
    near, far = cells.normals.take(before, axis=0), cells.normals.take(after, axis=0)
    convexity = np.einsum("nk,nk->n", far - near, across) / gap
    tint = np.abs(relief.lab.take(after, axis=0) - relief.lab.take(before, axis=0))
    along = [
        np.ones(len(own)),
        np.minimum(np.abs(step) / _STEP, 2),
        np.clip(wide_step / _STEP, -3, 3),
        np.minimum(gap / 0.02, 3),
        np.minimum(np.log(gap / cells.widths[first] + 1), 3),
        np.abs(step) < _STEP / 3,
        np.maximum(convexity, 0),
        np.maximum(-convexity, 0),
        1 - np.einsum("nk,nk->n", near, far),
        np.sqrt(tint[:, 0]),
        np.sqrt(tint[:, 1] + tint[:, 2]),
        ~(cells.measured[first] & cells.measured[second]),
        np.minimum(np.abs(np.einsum("nk,nk->n", near + far, across)) / 0.01, 3),
    ]
    shared = other >= 0
    pairs, borders = _summed_borders(np.stack([own, other])[:, shared], np.column_stack(along)[shared], count)
    loose, on_support = other == -1, relief.on_support[after]
    rim = [
        other == -2,
        loose & on_support,
        loose & ~on_support & (wide_step > 2 * _STEP),
        loose & ~on_support & (wide_step < -2 * _STEP),
        loose & ~on_support & (np.abs(wide_step) <= 2 * _STEP),
        loose * np.sqrt(tint.sum(axis=1)),
    ]
    return pairs, borders, _adding(own, count) @ np.column_stack(rim).astype(float)


def _summed_borders(pairs: Array, borders: Array, count: int) -> tuple[Array, Array]:
    apart = pairs[0] != pairs[1]
    keys, rows = np.unique((pairs[0] * count + pairs[1])[apart], return_inverse=True)
    return np.stack(np.divmod(keys, count)), _adding(rows, len(keys)) @ borders[apart]


def _adding(groups: Array, count: int) -> csr_array:
    return csr_array(
        (np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), (count, len(groups))
    )
