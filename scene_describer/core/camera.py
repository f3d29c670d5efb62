"""The camera model. Axes are optical: x right, y down, z forward."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from scene_describer.core.arrays import Array

_CONVERGED = (cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, 100, 0.02)
"""Iterations, and pixels of error. OpenCV's usual five iterations are too few for a wide lens."""


@dataclass(frozen=True)
class Camera:
    """Pinhole intrinsics in pixels, with OpenCV's lens coefficients if the images are not rectified."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], dtype=float)

    def resized(self, width: int, height: int) -> "Camera":
        """The same lens after the whole image is resampled."""
        across, down = width / self.width, height / self.height
        return replace(
            self,
            width=width,
            height=height,
            fx=self.fx * across,
            fy=self.fy * down,
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
        )

    @property
    def rays(self) -> Array:
        """The (height, width, 3) points at a depth of one metre."""
        return _rays(self)

    def back_project(self, depth: Array) -> Array:
        """The (height, width, 3) points of a depth image in metres; zero where the depth is zero."""
        return _rays(self) * depth[..., None]

    def project(self, points: Array) -> Array:
        """The (n, 2) pixels of (n, 3) points, which must lie in front of the camera."""
        points = np.asarray(points, dtype=float).reshape(-1, 3)
        if any(self.distortion) and len(points):
            origin = np.zeros(3)
            pixels, _ = cv2.projectPoints(points, origin, origin, self.matrix, np.array(self.distortion))
            return pixels.reshape(-1, 2)
        return points[:, :2] / points[:, 2:] * (self.fx, self.fy) + (self.cx, self.cy)


@lru_cache(maxsize=8)
def _rays(camera: Camera) -> Array:
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), axis=-1).astype(float)
    if any(camera.distortion):
        undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 merged the two.
        lens = np.array(camera.distortion)
        slopes = undistort(pixels.reshape(-1, 1, 2), camera.matrix, lens, R=None, P=None, criteria=_CONVERGED)
    else:
        slopes = (pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    rays = np.ones((camera.height, camera.width, 3), dtype=np.float32)
    rays[..., :2] = slopes.reshape(pixels.shape)
    return rays
