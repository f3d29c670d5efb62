"""The true up vector of a frame that shows a table."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame

_REACH = 1.5  # Metres. What is farther is the floor or a wall.
_TOLERANCE = 0.008  # Metres: the depth's noise at a table's range.
_POINTS, _TRIALS = 3000, 400


def table_normal(frame: Frame, table: Array | bool = True) -> Array:
    """Of the largest near plane that faces up the image, among the pixels that may be `table`, by RANSAC."""
    random = np.random.default_rng(0)
    points = frame.camera.back_project(frame.depth)[table & (frame.depth > 0) & (frame.depth < _REACH)]
    if len(points) < _TRIALS:
        raise InputError(f"frame {frame.name} shows no table within {_REACH} m")
    points = random.choice(points, _POINTS)
    first, second, third = random.choice(points, (3, _TRIALS))
    normals = np.cross(second - first, third - first)
    offsets = np.abs(points @ normals.T - (first * normals).sum(axis=1))
    near = offsets < _TOLERANCE * np.linalg.norm(normals, axis=1)
    x, y, _ = (normals * -np.sign((normals * first).sum(axis=1, keepdims=True))).T
    near &= -y > np.abs(x)  # In an unrolled view from above, this leaves out the walls.
    if not near.any():
        raise InputError(f"no plane of frame {frame.name} faces up the image, as a table would")
    inliers = points[near[:, near.sum(axis=0).argmax()]]
    normal = np.linalg.eigh(np.cov(inliers.T))[1][:, 0]
    return normal * -np.sign(normal @ inliers[0])
