"""The lowest level plane in a depth image, which may be the floor."""

from dataclasses import dataclass, replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.surface import Surface

_LEVEL = np.cos(np.radians(25))  # Normals are noisy.
_MIN_SHARE = 0.012  # Of the image. Furniture hides most of a floor.
_MAX_RANGE = 5.0  # Metres.
_BANDS = (0.12, 0.08, 0.05, 0.035)  # Metres from the plane within which points count, pass by pass.
_SLOPE_PRIOR = 0.01  # Square metres. A patch that spreads less than this tells nothing of the slope.
_MAX_SLOPE = np.tan(np.radians(8))  # More than an error of the up vector explains.
_BENEATH, _MAX_SHARE_BENEATH = 0.25, 0.03  # Metres. A table top can pass for a floor, but things lie lower.


@dataclass(frozen=True, eq=False)
class LevelPlane:
    drop: float
    """How far it is below the camera."""
    slope: Array
    """Its rise along x and y, which is the error of the up vector."""
    reach: float = 0.0
    """How far from the camera's foot it was seen to extend."""

    def heights(self, points: Array) -> Array:
        """Of (..., 3) points in a frame at the camera whose z is up."""
        return points @ np.array([*-self.slope, 1], np.float32) + np.float32(self.drop)


def lowest_plane(surface: Surface, rotation: Array, expected_drop: float | None = None) -> LevelPlane | None:
    """`rotation` turns the optical frame upright. Points far from an `expected_drop` are passed over."""
    usable = surface.measured & (surface.points[..., 2] < _MAX_RANGE)
    points = surface.points[usable] @ rotation.T
    level = points[(surface.normals[usable] @ rotation[2] > _LEVEL) & (points[:, 2] < 0)]
    if expected_drop is not None:
        level = level[np.abs(level[:, 2] + expected_drop) < _BENEATH]
    needed = int(_MIN_SHARE * usable.size) + 3
    heights = np.sort(level[:, 2])
    dense = np.flatnonzero(heights[needed:] - heights[: max(0, len(heights) - needed)] < _BANDS[0])
    if not len(dense):
        return None
    lowest = heights[dense[0] :]
    plane = LevelPlane(-float(np.median(lowest[lowest < lowest[0] + 2 * _BANDS[0]])), np.zeros(2))
    for band in _BANDS:
        near = level[np.abs(plane.heights(level)) < band]
        if len(near) < needed:
            return None
        middle, spread = near.mean(axis=0), np.cov(near.T)
        slope = np.linalg.solve(spread[:2, :2] + _SLOPE_PRIOR * np.eye(2), spread[:2, 2])
        plane = LevelPlane(float(slope @ middle[:2] - middle[2]), slope)
    plane = replace(plane, reach=float(np.quantile(np.hypot(*near.T[:2]), 0.98)))
    undercut = expected_drop is None and np.mean(plane.heights(points) < -_BENEATH) > _MAX_SHARE_BENEATH
    return None if undercut or np.hypot(*plane.slope) > _MAX_SLOPE else plane
