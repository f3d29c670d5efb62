"""The points measured on an object, fused over its views, and the box that holds them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.spatial import KDTree

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Kind, Trait

_MAX_POINTS = 500
_FINEST_VOXEL = 0.01  # Metres.
_MAX_SUPPORT = 4.0  # Sure views. The cap lets a few later ones take a point away again.
_CORE_SUPPORT = 1.2  # More than one view gives.
_STRAY_SHARE = 0.015  # Of the points at each end, which may be a neighbour's.
_ISLAND_GAP, _ISLAND_SHARE = 0.25, 0.1  # So few points, so many metres off the rest, are another thing's.
_SLACK = (0.08, 1.15)
"""Metres, and a factor, by which points may outreach a box through errors of pose and outline alone."""
_OVERSIZE, _WIDE_OVERSIZE = 1.6, 2.0  # Times a kind's usual size, beyond which it is two things.
_ENDLESS = (Trait.LONG, Trait.UNCOUNTED, Trait.ONE_PIECE, Trait.CLUTTER, Trait.TABLETOP)


@dataclass(frozen=True, eq=False)
class Surface:
    points: Array
    """(n, 3)"""
    support: Array
    """For each point, how many more sure views had it on the object than not."""

    @cached_property
    def core(self) -> Array:
        """The points that several views bear out, or all that the best of few views do."""
        return self.points[self.support >= min(_CORE_SUPPORT, 0.6 * self.support.max(initial=0))]

    @cached_property
    def _search(self) -> tuple[KDTree, float]:
        return KDTree(self.core), 0.02 + 0.04 * float(np.ptp(self.core, axis=0).max())

    def share_on(self, points: Array) -> float:
        """The share of some points that lie on this surface."""
        if not (len(points) and len(self.core)):
            return 0.0
        tree, reach = self._search
        return float(
            np.isfinite(tree.query(points[:: len(points) // 60 + 1], distance_upper_bound=reach)[0]).mean()
        )

    def joined(self, other: "Surface") -> "Surface":
        """With one point for each voxel."""
        points, weights = (
            np.concatenate([self.points, other.points]),
            np.concatenate([self.support, other.support]),
        )
        if not len(points):
            return self
        voxel = _FINEST_VOXEL * 2 ** max(0, int(np.log2(np.ptp(points, axis=0).max() / 0.25 + 1e-6)))
        while True:
            keys = np.floor(points / voxel).astype(np.int64) @ (1, 1 << 20, 1 << 40)
            unique, cells = np.unique(keys, return_inverse=True)
            if len(unique) <= _MAX_POINTS:
                break
            voxel *= 2**0.5
        sums = np.column_stack([np.bincount(cells, weights * axis) for axis in points.T])
        # However many of its points fall in a voxel, each surface speaks for it once.
        votes = np.zeros((2, len(unique)), np.float32)
        np.maximum.at(votes, ((np.arange(len(points)) >= len(self.points)).astype(int), cells), weights)
        means = sums / np.bincount(cells, weights)[:, None]
        return Surface(means.astype(np.float32), np.minimum(votes.sum(axis=0), _MAX_SUPPORT))

    def discounted(self, indices: Array, votes: Array) -> "Surface":
        support = self.support.copy()
        support[indices] -= votes
        return Surface(self.points[support > 0], support[support > 0])


@cache
def largest_size(kind: Kind) -> tuple[float, float]:
    """The greatest length and height in metres that one thing of a kind is likely to have."""
    if kind.size is None or kind.is_a("plant"):
        return np.inf, np.inf
    length = max(kind.size[:2]) * (_WIDE_OVERSIZE if kind.has(Trait.MAY_BE_WIDE) else _OVERSIZE)
    height = kind.size[2] * (1.1 if kind.has(Trait.TABLETOP) else _OVERSIZE)
    endless, tall = any(map(kind.has, _ENDLESS)), kind.has(Trait.MAY_BE_TALL)
    return np.inf if endless else length, np.inf if tall else height


def bounds(points: Array, box: Boxes) -> Array:
    """(2, 3): the least and greatest offsets of points from a box's centre along its axes, less strays."""
    ordered = np.sort((points - box.center) @ _axes(box), axis=0)
    strays = int(_STRAY_SHARE * len(points))
    return ordered[[strays, -1 - strays]]


def grown_to_hold(box: Boxes, points: Array, kind: Kind) -> Boxes:
    """Grown along each axis on which the points are plainly longer, as when no view showed the whole."""
    if len(points) < 10 or kind.is_root:
        return box
    (low, high), (length, height) = bounds(_without_islands(points, box), box), largest_size(kind)
    longer = high - low > np.maximum(box.size + _SLACK[0], box.size * _SLACK[1])
    longer &= high - low < (length, length, height)
    low, high = np.where(longer, low, -box.size / 2), np.where(longer, high, box.size / 2)
    return Boxes(box.center + _axes(box) @ (low + high) / 2, high - low, box.yaw)


def _without_islands(points: Array, box: Boxes) -> Array:
    """A region may take in a piece of a like thing behind it, and only a gap tells the two apart."""
    offsets, kept = (points - box.center) @ _axes(box), np.ones(len(points), bool)
    for along in (*offsets.T[:2], *-offsets.T[:2]):
        end = np.sort(along)[: int(_ISLAND_SHARE * len(along)) + 1]
        if len(gaps := np.flatnonzero(np.diff(end) > _ISLAND_GAP)):
            kept &= along > end[gaps[-1]]
    return points[kept]


def _axes(box: Boxes) -> Array:
    cosine, sine = np.cos(box.yaw), np.sin(box.yaw)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


def blended(box: Boxes, other: Boxes, share: float) -> Boxes:
    """A weighted mean of two boxes. A box turned by a quarter with its sides swapped is the same box."""
    quarters = round(float(other.yaw - box.yaw) / (np.pi / 2))
    size = other.size[[1, 0, 2]] if quarters % 2 else other.size
    matched = Boxes(other.center, size, other.yaw - quarters * np.pi / 2)
    return Boxes.from_array(box.to_array() + share * (matched.to_array() - box.to_array()))


def shifted(box: Boxes, shift: Array) -> Boxes:
    """Moved by a transform that tilts it so little that it can stay upright."""
    return Boxes(shift[:3] @ (*box.center, 1), box.size, box.yaw + np.arctan2(shift[1, 0], shift[0, 0]))
