"""Cuts the raised pixels into patches so small that each is of one thing (SLIC, Achanta et al. 2012)."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.surface import connected
from scene_describer.perception.things.relief import Relief

_SIDE_PIXELS = 9
_ITERATIONS = 3
_MIN_PIXELS = 4
_DEPTH_WEIGHT, _NORMAL_WEIGHT, _COLOR_WEIGHT = 50.0, 1.3, 4.0
"""Of the log depth, the unit normal and Lab from 0 to 1, beside 1 for the side of a patch."""
_DEPTH_EDGE = 0.02
"""A step of the log depth between neighbours that parts them."""


def superpixels(relief: Relief, wanted: Array) -> Array:
    """For each pixel the number of its patch, from 0, or -1. Only `wanted` pixels get one."""
    pixels = np.flatnonzero(wanted)
    rows, columns = np.divmod(pixels, relief.shape[1])
    log_depths = np.log(relief.depths)
    features = np.vstack(
        [
            rows / _SIDE_PIXELS,
            columns / _SIDE_PIXELS,
            _DEPTH_WEIGHT * log_depths[pixels],
            _NORMAL_WEIGHT * relief.cells.normals.take(pixels, axis=0).T,
            _COLOR_WEIGHT * relief.lab.take(pixels, axis=0).T,
        ]
    ).astype(np.float32)
    across, down = (side // _SIDE_PIXELS + 3 for side in relief.shape[::-1])
    chosen = (rows // _SIDE_PIXELS + 1) * across + columns // _SIDE_PIXELS + 1
    corner = (rows + _SIDE_PIXELS // 2) // _SIDE_PIXELS * across + (
        columns + _SIDE_PIXELS // 2
    ) // _SIDE_PIXELS
    nearby = corner + np.array([[0], [1], [across], [across + 1]])
    for _ in range(_ITERATIONS):
        counts = np.bincount(chosen, minlength=across * down)
        distances = np.where(counts == 0, np.float32(np.inf), np.float32(0)).take(nearby)
        for values in features:
            centres = (np.bincount(chosen, values, across * down) / np.maximum(counts, 1)).astype(np.float32)
            distances += np.square(centres.take(nearby) - values)
        chosen = np.take_along_axis(nearby, distances.argmin(axis=0)[None], axis=0)[0]
    clusters = np.full(len(wanted), -1)
    clusters[pixels] = chosen
    pieces = connected(clusters.reshape(relief.shape), log_depths.reshape(relief.shape), _DEPTH_EDGE)
    large = np.bincount(pieces) >= _MIN_PIXELS
    large[0] = False
    return np.where(large, np.cumsum(large) - 1, -1)[pieces]
