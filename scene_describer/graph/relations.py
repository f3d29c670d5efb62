"""The pairwise rules.

Each rule gives a margin in metres: how far the boxes could be off before it stops holding. A relation
holds where its margin is positive. docs/scene-graph.md states the rules in words.
"""

from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.graph import labels as kinds
from scene_describer.graph.measurements import Pairs, measure_pairs

INVERSES = {
    "next-to": "next-to",
    "near": "near",
    "on-top-of": "under",
    "above": "under",
    "under": "above",
    "in-front-of": "behind",
    "behind": "in-front-of",
    "to-left-of": "to-right-of",
    "to-right-of": "to-left-of",
}
RELATIONS = (*INVERSES, "around")

_NEVER = -1.0


def relation_margins(boxes: Array, labels: Sequence[str]) -> dict[str, Array]:
    """For each relation, the (source, target) margins between (n, 7) upright boxes."""
    pairs = measure_pairs(boxes)
    on = _on_top_of(pairs, boxes, labels)
    unstacked = np.maximum(on, on.T) <= 0
    # Someone behind a desk shows only above it.
    above = np.where(unstacked & ~_among(labels, {"person"})[:, None], _above(pairs, boxes), _NEVER)
    left = np.where(unstacked, _to_left_of(pairs, boxes), _NEVER)
    front = np.where(unstacked, _in_front_of(pairs, boxes, labels), _NEVER)
    next_to = np.where(unstacked, _next_to(pairs, labels), _NEVER)
    margins = {
        "next-to": next_to,
        "near": 0.9 - pairs.apart,
        "on-top-of": on,
        "above": above,
        "under": np.maximum.reduce(
            [_all(above, 1.1 - pairs.rise).T, on.T, _tucked_under(pairs, boxes, labels, on)]
        ),
        "in-front-of": front,
        "behind": front.T,
        "to-left-of": left,
        "to-right-of": left.T,
        "around": _around(next_to, boxes, labels),
    }
    for margin in margins.values():
        np.fill_diagonal(margin, _NEVER)
    return margins


def _on_top_of(pairs: Pairs, boxes: Array, labels: Sequence[str]) -> Array:
    height, area = boxes[:, 5], boxes[:, 3] * boxes[:, 4]
    seat, hung = _among(labels, kinds.SEATS), _among(labels, kinds.ON_WALLS)[:, None]
    sunken = np.where(seat, np.maximum(height - 0.2, 0.15), np.clip(height / 2, 0.08, 0.2))
    sunken = np.where(_among(labels, kinds.SHELVES), height + 0.05, sunken)
    sunken = sunken + 0.15 * _among(labels, {"sink"})[:, None]
    possible = (
        ~_among(labels, kinds.NEVER_SUPPORTED)[:, None]
        & ~_among(labels, kinds.NEVER_SUPPORT)
        & ~(_among(labels, kinds.NEVER_ON_SEATS)[:, None] & seat)
        & (area[:, None] < 1.5 * area)
    )
    # An object hides the part of its support behind it, so it may seem to be just past the far edge.
    overhang = np.where((pairs.onward > 0) & (pairs.rise > -0.2) & ~hung, 0.25, 0.1)
    clearance = np.where(hung, 0.08, 0.18)
    # Depth misses a lamp's stem, and a pillow leans on a back that the cuboid may lack.
    leaning = _among(labels, {"pillow"})[:, None] & seat
    raised = leaning | (_among(labels, {"lamp"})[:, None] & ~seat)
    resting = _all(
        pairs.inset + np.where(leaning, 0.45, overhang),
        np.where(raised, 0.45, clearance) - pairs.rise,
        pairs.rise + sunken,
    )
    return np.where(possible, resting, _NEVER)


def _above(pairs: Pairs, boxes: Array) -> Array:
    in_line = np.maximum(pairs.half_width, pairs.half_width.T) + 0.05 - np.abs(pairs.rightward)
    allowed_overlap = np.minimum(0.15, np.minimum(boxes[:, 5:6], boxes[:, 5]) / 3)
    return _all(pairs.rise + allowed_overlap, 1.6 - pairs.rise, 0.35 - pairs.gap, in_line)


def _tucked_under(pairs: Pairs, boxes: Array, labels: Sequence[str], on: Array) -> Array:
    top = boxes[:, 2] + boxes[:, 5] / 2
    possible = _among(labels, kinds.TABLES) & ~_among(labels, kinds.SEATS | kinds.TABLES)[:, None] & (on <= 0)
    flush = _among(labels, kinds.BUILT_IN)[:, None] & _among(labels, {"counter"})
    covered = _all(
        pairs.inset + 0.25 * flush,
        top + np.where(flush, 0.15, -0.03) - top[:, None],
        0.5 - pairs.vertical_gap,
    )
    return np.where(possible, covered, _NEVER)


def _to_left_of(pairs: Pairs, boxes: Array) -> Array:
    return _all(
        -pairs.rightward - 0.6 * np.maximum(pairs.half_width, pairs.half_width.T),
        boxes[:, 0] - boxes[:, 0:1],
        1.0 + pairs.half_depth + pairs.half_depth.T - np.abs(pairs.onward),
        1.1 - pairs.gap,
        0.3 - pairs.vertical_gap,
    )


def _in_front_of(pairs: Pairs, boxes: Array, labels: Sequence[str]) -> Array:
    in_line = _all(
        -pairs.onward - 0.3 * np.maximum(pairs.half_depth, pairs.half_depth.T),
        np.maximum(pairs.half_width, pairs.half_width.T) + 0.15 - np.abs(pairs.rightward),
    )
    facing = np.where(_among(labels, kinds.FRONTED), _facing(boxes), _NEVER)
    return _all(
        np.maximum(in_line, facing), boxes[:, 1] - boxes[:, 1:2], 1.8 - pairs.gap, 0.4 - pairs.vertical_gap
    )


def _facing(boxes: Array) -> Array:
    """Off the long side of the target that the camera sees, which people take for its front."""
    centres = boxes[:, 0] + 1j * boxes[:, 1]
    to_own = np.exp(-1j * boxes[:, 6]) * np.where(boxes[:, 3] >= boxes[:, 4], 1, 1j)
    offset = (centres[:, None] - centres) * to_own
    outward = offset.imag * np.sign((-centres * to_own).imag)
    return _all(outward - boxes[:, 3:5].min(axis=1) / 2, boxes[:, 3:5].max(axis=1) / 2 - np.abs(offset.real))


def _next_to(pairs: Pairs, labels: Sequence[str]) -> Array:
    # A chair pushed in is still next to its table; anything else that deep is inside or on the other.
    pushed_in = _among(labels, kinds.SEATS)[:, None] & _among(labels, kinds.TABLES)
    outside = np.where(pushed_in | pushed_in.T, 1.0, 0.1 - np.maximum(pairs.inset, pairs.inset.T))
    return _all(0.45 - pairs.gap, 0.05 - pairs.vertical_gap, outside)


def _around(next_to: Array, boxes: Array, labels: Sequence[str]) -> Array:
    margin = np.full_like(next_to, _NEVER)
    centres = boxes[:, 0] + 1j * boxes[:, 1]
    for target in np.flatnonzero(_among(labels, kinds.TABLES)):
        for label in ("chair", "stool"):
            group = np.flatnonzero((next_to[:, target] > 0) & _among(labels, {label}))
            if len(group) >= 3:
                angles = np.sort(np.angle(centres[group] - centres[target]))
                if np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.radians(250):
                    margin[group, target] = next_to[group, target]
    return margin


def _among(labels: Sequence[str], wanted: Collection[str]) -> Array:
    return np.array([label in wanted for label in labels], bool)


def _all(*margins: Array) -> Array:
    return reduce(np.minimum, margins)
