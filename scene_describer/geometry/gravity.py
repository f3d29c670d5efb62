"""The up vector: the direction that most surface normals lie along or across."""

import math
from itertools import product

import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.geometry.surface import Surface

_MIN_NORMALS, _MAX_NORMALS = 30, 2500
_TOLERANCES = np.radians([30, 20, 15, 12, 10, 10])
_START_PITCHES = np.radians([10, 45, -20])
_USUAL_UP = np.array([0.0, -np.cos(np.radians(15)), -np.sin(np.radians(15))])
_SPREAD = np.array(
    [np.divide(step, math.hypot(*step)) for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)]
)
"""Thirteen axes, one of which is within 28 degrees of any direction."""
SAME_AXIS = math.cos(math.radians(10))  # Nearer directions are one, which noise has split.
_PLANES = 3
_HINT_TRUST = 0.75
"""A hint stands unless it explains less than this share of what the best direction explains."""


def estimate_up(surface: Surface, hint: Vector | None = None) -> Array:
    """From the depth alone, for a camera that is held in the usual way or gives a `hint`."""
    normals = _sampled_normals(surface, _MAX_NORMALS)
    starts = np.array([[0.0, -np.cos(pitch), -np.sin(pitch)] for pitch in _START_PITCHES])
    length = 0.0 if hint is None else np.linalg.norm(hint)
    hinted = np.array(hint) / length if 0 < length < np.inf else None
    if len(normals) < _MIN_NORMALS:
        return starts[0] if hinted is None else hinted

    # A room's three axes all fit its normals, so the usual way to hold a camera breaks the tie.
    found = _refine(normals, starts, _TOLERANCES)
    best = max(found, key=lambda up: float(_agreement(normals, up) * (1 + 0.6 * (up @ _USUAL_UP) ** 4)))
    if hinted is not None:
        (refined,) = _refine(normals, hinted[None], _TOLERANCES[-3:].repeat(2))
        upside_down = (normals @ refined < -0.9).mean() > 2 * (normals @ refined > 0.9).mean()
        opposed = upside_down and refined @ best < -0.9  # Some IMU drivers invert every axis.
        if not opposed and _agreement(normals, refined) >= _HINT_TRUST * _agreement(normals, best):
            return refined
    return best


def candidate_ups(surface: Surface, guess: Array) -> Array:
    """The directions that the normals allow, in both senses. The first is `guess`."""
    normals = _sampled_normals(surface, _MAX_NORMALS // 3)
    axes = (
        _refine(normals, _SPREAD, _TOLERANCES.repeat((1, 1, 2, 2, 2, 1)))
        if len(normals) >= _MIN_NORMALS
        else _SPREAD
    )
    axes = np.vstack([guess, axes, _planes(normals)])
    order = np.append(0, 1 + np.argsort(-_agreement(normals, axes[1:].T), kind="stable"))
    distinct = order[~np.triu(np.abs(axes[order] @ axes[order].T) > SAME_AXIS, 1).any(axis=0)]
    return np.vstack([axes[distinct], -axes[distinct]])


def _planes(normals: Array) -> Array:
    """The commonest normals. Among a heap of things, a table top fits no room's axes."""
    found: list[Array] = []
    near = normals[:: len(normals) // 100 + 1] @ normals.T > math.cos(_TOLERANCES[-1])
    while len(found) < _PLANES and near.any():
        members = near[near.sum(axis=1).argmax()]
        for _ in range(2):
            mean = normals[members].sum(axis=0)
            mean /= np.linalg.norm(mean)
            members = normals @ mean > math.cos(_TOLERANCES[-1])
        found.append(mean)
        near &= normals @ mean < math.cos(2 * _TOLERANCES[-1])
    return np.reshape(found, (-1, 3))


def _sampled_normals(surface: Surface, count: int) -> Array:
    flat = np.flatnonzero(surface.flat)
    return surface.normals.reshape(-1, 3).take(flat[:: len(flat) // count + 1], axis=0)


def _refine(normals: Array, ups: Array, tolerances: Array) -> Array:
    """Each row of `ups` on its own."""
    columns = normals.T.copy()
    products = (columns[:, None] * columns).reshape(9, -1).T
    for tolerance in tolerances:
        squared = (ups.astype(np.float32) @ columns) ** 2
        # A level surface fixes both angles of the vector and a wall only one, so it counts for more.
        weights = _closeness(squared, tolerance) - 3 * _closeness(1 - squared, tolerance)
        # The last term holds still a direction that the normals leave free, as one bare wall does.
        scatter = (weights @ products).reshape(-1, 3, 3) - 0.05 * len(normals) * ups[:, None] * ups[..., None]
        candidates = np.linalg.eigh(scatter)[1][..., 0]
        ups = candidates * np.copysign(1, (candidates * ups).sum(axis=1, keepdims=True))
    return ups


def _closeness(squared_sines: Array, tolerance: float) -> Array:
    return np.maximum(1 - squared_sines / (1.5 * math.sin(tolerance)) ** 2, 0) ** 2


def _agreement(normals: Array, up: Array) -> Array:
    """Of one direction, or of each column."""
    squared = (normals @ up) ** 2
    closeness = _closeness(squared, _TOLERANCES[-1]) + _closeness(1 - squared, _TOLERANCES[-1])
    return closeness.sum(axis=0) / max(len(normals), 1)
