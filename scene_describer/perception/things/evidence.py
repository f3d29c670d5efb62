"""What the two classifiers read: whether two segments are of one thing, and whether one is a whole thing."""

from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.perception.things.segments import BORDER_FIELDS, Segments

_FEW_SEGMENTS = 90
_DETACHED_METRES = 0.06
"""Once segments are few, those this near are weighed even if they do not touch: they may be hidden."""
_MILLIMETRE = 1e-3


def pair_evidence(segments: Segments) -> tuple[Array, Array]:
    """The (2, n) pairs that could be joined, the smaller first, and a row of features for each."""
    pairs, borders = _with_detached(segments)
    sizes = segments.pixels + np.arange(len(segments)) / len(segments)
    once = sizes[pairs[0]] < sizes[pairs[1]]
    (small, large), borders = pairs[:, once], borders[once]

    centres, scatter, normals = segments.mean("points"), _scatter(segments), segments.mean("normals")
    straightness = np.linalg.norm(normals, axis=1) + 1e-6
    normals = normals / straightness[:, None]
    tokens = segments.tokens / (np.linalg.norm(segments.tokens, axis=1, keepdims=True) + 1e-6)
    lab, classes, bounds = segments.mean("lab"), segments.mean("classes"), segments.bounds
    thickness = np.sqrt(np.einsum("ni,nij,nj->n", normals, scatter, normals).clip(0))
    perimeters = _perimeters(segments)
    own = np.column_stack(
        [
            np.log(segments.pixels),
            np.log(_sides(bounds)),
            straightness,
            normals[:, 2],
            np.log(thickness + _MILLIMETRE),
            _squashed(-bounds[:, -1], 0.02),
            np.sqrt((segments.mean("lab_squares") - lab**2).sum(axis=1).clip(0)),
            segments.mean("measured"),
            segments.total("rim")[:, 1] / perimeters,
        ]
    )
    offsets = centres[large] - centres[small]
    distances = np.linalg.norm(offsets, axis=1) + 1e-6
    share = (segments.pixels[small] / (segments.pixels[small] + segments.pixels[large]))[:, None, None]
    spread = share * scatter[small] + (1 - share) * (
        scatter[large] + share * offsets[:, :, None] * offsets[:, None]
    )
    union, length = np.maximum(bounds[small], bounds[large]), borders[:, :1]
    overlaps = np.minimum(bounds[small], bounds[large]).reshape(-1, 2, 5).sum(axis=1)
    features = [
        borders[:, 1:] / np.maximum(length, 1),
        np.log1p(length),
        length == 0,
        length[:, 0] / perimeters[small],
        own[small],
        own[large],
        np.log(segments.mean("depths")[small]),
        np.log(distances),
        _dot(normals[small], normals[large]),
        np.abs(_dot(normals[small], normals[large])),
        _dot(normals[large] - normals[small], offsets) / distances,
        *(
            feature
            for plane, other, sign in ((small, large, 1), (large, small, -1))
            for feature in _against_plane(normals[plane], sign * offsets, scatter[other])
        ),
        np.log(
            np.sqrt(np.einsum("ni,nij,nj->n", normals[large], spread, normals[large]).clip(0)) + _MILLIMETRE
        ),
        np.log(_sides(union)),
        np.log(
            _sides(union).prod(axis=1)
            / (_sides(bounds[small]).prod(axis=1) + _sides(bounds[large]).prod(axis=1))
        ),
        _squashed(overlaps[:, :4].min(axis=1), 0.02),
        _squashed(overlaps[:, 4], 0.02),
        _squashed((bounds[small] - bounds[large])[:, [4, 9]], 0.02),
        _squashed((bounds[small] - bounds[large])[:, [0, 1, 2, 3, 5, 6, 7, 8]].max(axis=1), 0.02),
        np.sqrt(np.abs(lab[small] - lab[large])),
        np.sqrt((1 - _dot(tokens[small], tokens[large])).clip(0)),
        np.abs(classes[small] - classes[large]).sum(axis=1),
        classes[large, :2],
    ]
    return np.stack([small, large]), np.column_stack(features).astype(np.float32)


def thing_evidence(segments: Segments, pairs: Array, joining: Array) -> Array:
    """A row for each segment. `joining` is the probability that each of `pairs` is one thing after all."""
    count, perimeters = len(segments), _perimeters(segments)
    rival, larger_rival = np.zeros((2, count))
    np.maximum.at(rival, pairs.ravel(), np.tile(joining, 2))
    np.maximum.at(larger_rival, pairs[0], joining)
    touching, ahead, smooth = (
        np.bincount(segments.pairs[0], segments.borders[:, column], count) / perimeters
        for column in (0, 2, 5)
    )
    normals, rim, sides = segments.mean("normals"), segments.total("rim"), _sides(segments.bounds)
    tokens = segments.tokens / (np.linalg.norm(segments.tokens, axis=1, keepdims=True) + 1e-6)
    twin = np.zeros(count)
    np.maximum.at(twin, pairs.ravel(), np.tile(_dot(tokens[pairs[0]], tokens[pairs[1]]), 2))
    features = [
        np.log(segments.pixels),
        np.log(segments.total("areas")),
        np.log(segments.mean("depths")),
        np.log(sides),
        np.log(np.sqrt(np.linalg.eigvalsh(_scatter(segments)).clip(0)) + _MILLIMETRE),
        _squashed(-segments.bounds[:, -1], 0.02),
        np.log(segments.bounds[:, 4].clip(_MILLIMETRE)),
        np.linalg.norm(normals, axis=1),
        normals[:, 2],
        segments.mean("measured"),
        segments.mean("inside_outline"),
        np.sqrt(segments.mean("classes").clip(0)),
        rim[:, :5] / perimeters[:, None],
        rim[:, 5] / (rim[:, 1:5].sum(axis=1) + 1),
        np.log(perimeters**2 / segments.pixels),
        touching,
        ahead,
        smooth,
        np.sqrt(rival),
        np.sqrt(larger_rival),
        twin,
    ]
    return np.column_stack(features).astype(np.float32)


def _with_detached(segments: Segments) -> tuple[Array, Array]:
    if len(segments) > _FEW_SEGMENTS:
        return segments.pairs, segments.borders
    overlaps = np.minimum(segments.bounds[:, None], segments.bounds)
    near: Any = (overlaps[..., :5] + overlaps[..., 5:] > -_DETACHED_METRES).all(axis=2)
    near[tuple(segments.pairs)] = False
    detached = np.argwhere(near & ~np.eye(len(segments), dtype=bool)).T
    return np.hstack([segments.pairs, detached]), np.vstack(
        [segments.borders, np.zeros((detached.shape[1], BORDER_FIELDS))]
    )


def _against_plane(normals: Array, offsets: Array, scatter: Array) -> tuple[Array, Array]:
    """How far another segment's middle, and its farthest part, stand in front of a segment's plane."""
    middle = _dot(normals, offsets)
    reach = 1.7 * np.sqrt(np.einsum("ni,nij,nj->n", normals, scatter, normals).clip(0))
    return _squashed(middle, 0.005), _squashed(middle + reach, 0.005)


def _scatter(segments: Segments) -> Array:
    centres = segments.mean("points")
    return segments.mean("products").reshape(-1, 3, 3) - centres[:, :, None] * centres[:, None]


def _sides(bounds: Array) -> Array:
    """The longest and shortest level extent, and the height."""
    spans = bounds[:, :5] + bounds[:, 5:] + 0.01
    return np.column_stack([spans[:, :4].max(axis=1), spans[:, :4].min(axis=1), spans[:, 4]])


def _perimeters(segments: Segments) -> Array:
    shared = np.bincount(segments.pairs[0], segments.borders[:, 0], len(segments))
    return shared + segments.total("rim")[:, :5].sum(axis=1)


def _squashed(metres: Array, scale: float) -> Array:
    return np.arcsinh(metres / scale)


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("nk,nk->n", first, second)
