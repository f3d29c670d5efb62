"""Refines the motion between two images by shape, brightness and matched features at once.

Each holds what the others leave free: shape alone slides along a wall, and brightness alone fails in blur.
Open3D's odometry takes no features, expects a constant exposure and tells no error, so this is our own.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.poses import transform
from scene_describer.mapping.keyframe import MAX_RANGE, FeatureImage
from scene_describer.mapping.pose_graph import small_motion

_BLURS = (3.0, 1.3, 0.5)  # Pixels, coarse to fine.
_ITERATIONS = 7  # At most, at each of them.
_CONVERGED = 4e-4  # Metres and radians of a step, for each pixel of blur.
_CELL = 4  # Pixels. The one with the most contrast stands for each cell.
_DEPTH_NOISE = (0.004, 0.003)  # Metres at no range, and more for each square metre of range.
_BRIGHTNESS_NOISE = 0.18  # In standard deviations of the image's brightness.
_FEATURE_NOISE = 0.6  # Pixels.
_OUTLIER = 2.0  # Standard deviations, at which a residual has half its weight.
_CORRELATED_PIXELS = 40  # So many neighbouring residuals share their error, and count as one.
_MIN_POINTS = 30
_DAMPING = np.diag([1 / 0.1**2] * 6)  # Keeps a step short along what the images leave free.


@dataclass(frozen=True, eq=False)
class Matches:
    """Pairs of features as (n, 3) points, each in its own image's optical frame."""

    points: Array
    reference_points: Array


@dataclass(frozen=True, eq=False)
class _Prepared:
    """Of an image that others are aligned to."""

    shades: list[Array]
    """For each blur, (height, width, 3): the brightness and its two slopes."""
    surface: Array
    """(height, width, 6): points and normals; the normal is zero at holes and edges."""


def refine(
    image: FeatureImage, reference: FeatureImage, start: Array, matches: Matches | None, *, near: bool = False
) -> tuple[Array, Array]:
    """The motion, and the 6x6 information of its turn and travel in the reference's frame.

    With `near`, the start is known to be within a few pixels.
    """
    (picked, shades), theirs, motion = _picked(image), _prepared(reference), start
    information = np.zeros((6, 6))
    for level in range(1 if near else 0, len(_BLURS)):
        every = 1 if level == len(_BLURS) - 1 else 3
        points, brightness = picked[::every], shades[level][::every]
        for _ in range(_ITERATIONS):
            moved = transform(motion.astype(np.float32), points)
            terms = _dense_terms(moved, brightness, theirs, level, reference.camera)
            if matches:
                terms += _feature_terms(matches, motion, reference.camera, level)
            if not terms:
                return start, np.zeros((6, 6))
            information, gradient = _normal_equations(terms)
            step = -np.linalg.solve(information + _DAMPING, gradient)
            motion = small_motion(step) @ motion
            if np.abs(step).max() < _CONVERGED * _BLURS[level]:
                break
    return motion, information / _CORRELATED_PIXELS


_Term = tuple[Array, Array, Array]
"""Points, the slope of a residual with each point's place, and the residuals; all in standard deviations."""


def _normal_equations(terms: list[_Term]) -> tuple[Array, Array]:
    points, slopes, residuals = (np.concatenate(column) for column in zip(*terms, strict=True))
    (x, y, z), (u, v, w) = points.T, slopes.T
    jacobian = np.array([y * w - z * v, z * u - x * w, x * v - y * u, u, v, w], float)
    weighted = jacobian / (1 + (residuals / _OUTLIER) ** 2)
    return weighted @ jacobian.T, weighted @ residuals


def _dense_terms(
    points: Array, brightness: Array, other: _Prepared, level: int, camera: Camera
) -> list[_Term]:
    ranges = np.maximum(points[:, 2], 1e-3)
    columns, rows = (
        camera.fx * points[:, 0] / ranges + camera.cx,
        camera.fy * points[:, 1] / ranges + camera.cy,
    )
    framed = (columns > 1) & (columns < camera.width - 2) & (rows > 1) & (rows < camera.height - 2)
    inside = np.flatnonzero(framed & (ranges > 0.1))
    if len(inside) < _MIN_POINTS:
        return []
    points, ranges, columns, rows, brightness = (
        one[inside] for one in (points, ranges, columns, rows, brightness)
    )
    surface = other.surface[(rows + 0.5).astype(int), (columns + 0.5).astype(int)]
    offsets, slack = points - surface[:, :3], _BLURS[level] / _BLURS[-1]
    same = np.abs(offsets[:, 2]) < (0.03 + 0.012 * slack) * (1 + ranges)
    normals = (
        surface[:, 3:] * (same / (slack**0.7 * (_DEPTH_NOISE[0] + _DEPTH_NOISE[1] * ranges**2)))[:, None]
    )
    terms = [(points, normals, np.einsum("ij,ij->i", offsets, normals))]

    # A point that the other image shows hidden has another's brightness there.
    seen = np.flatnonzero(same | (surface[:, 2] == 0) | (offsets[:, 2] < 0))
    if len(seen) >= _MIN_POINTS:
        shades = cv2.remap(other.shades[level], columns[None, seen], rows[None, seen], cv2.INTER_LINEAR)[0]
        # Each is measured against its own mean and spread, so that the exposure may change.
        ours, theirs = (one - one.mean() for one in (brightness[seen], shades[:, 0]))
        spread, their_spread = (float(np.sqrt(one @ one / len(one))) + 2 for one in (ours, theirs))
        noise = _BRIGHTNESS_NOISE + 2 / their_spread
        slopes = _through_lens(points[seen], shades[:, 1:] / (their_spread * noise), camera)
        terms.append((points[seen], slopes, (theirs / their_spread - ours / spread) / noise))
    return terms


def _feature_terms(matches: Matches, motion: Array, camera: Camera, level: int) -> list[_Term]:
    points = transform(motion, matches.points)
    points[:, 2] = np.maximum(points[:, 2], 0.1)
    noise = _FEATURE_NOISE * max(1.0, _BLURS[level] / 2)
    errors = (camera.project(points) - camera.project(matches.reference_points)) / noise
    return [
        (points, _through_lens(points, np.tile(axis / noise, (len(points), 1)), camera), errors @ axis)
        for axis in np.eye(2)
    ]


def _through_lens(points: Array, slopes: Array, camera: Camera) -> Array:
    """Slopes with the pixel, as slopes with the point."""
    x, y, z = points.T
    across, down = slopes[:, 0] * camera.fx / z, slopes[:, 1] * camera.fy / z
    return np.column_stack([across, down, -(across * x + down * y) / z])


@lru_cache(maxsize=8)
def _prepared(image: FeatureImage) -> _Prepared:
    shades = [cv2.merge([smooth, *_slopes(smooth)]) for smooth in _blurred(image)]
    camera, (nearness, even) = image.camera, _nearness(image)
    # On a plane, inverse depth is linear in the pixel, and its slopes are the normal.
    across, down = (
        slope * focal for slope, focal in zip(_slopes(nearness), (camera.fx, camera.fy), strict=True)
    )
    ahead = nearness - across * camera.rays[..., 0] - down * camera.rays[..., 1]
    scale = even / (np.sqrt(across**2 + down**2 + ahead**2) + 1e-6)
    points = camera.back_project(image.depth * (nearness > 0))
    return _Prepared(
        shades, np.dstack([points, across * scale, down * scale, ahead * scale]).astype(np.float32)
    )


@lru_cache(maxsize=2)
def _picked(image: FeatureImage) -> tuple[Array, list[Array]]:
    """The points by which an image is aligned to others, and their brightness at each blur."""
    shades, (nearness, even) = _blurred(image), _nearness(image)
    across, down = _slopes(shades[-1])
    contrast = (np.abs(across) + np.abs(down) + 1) * (nearness > 0) * (np.float32(0.05) + even)
    height, width = (side // _CELL for side in contrast.shape)
    cells = contrast[: height * _CELL, : width * _CELL].reshape(height, _CELL, width, _CELL)
    down_in_cell, across_in_cell = np.divmod(cells.swapaxes(1, 2).reshape(height, width, -1).argmax(2), _CELL)
    rows = (np.arange(height)[:, None] * _CELL + down_in_cell).ravel()
    columns = (np.arange(width) * _CELL + across_in_cell).ravel()
    measured = nearness[rows, columns] > 0
    chosen = rows[measured], columns[measured]
    points = image.camera.rays[chosen] * image.depth[chosen][:, None]
    return points.astype(np.float32), [one[chosen] for one in shades]


def _blurred(image: FeatureImage) -> list[Array]:
    gray = image.gray.astype(np.float32)
    return [cv2.GaussianBlur(gray, (0, 0), blur) for blur in _BLURS]


def _slopes(image: Array) -> list[Array]:
    return [cv2.Sobel(image, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]


def _nearness(image: FeatureImage) -> tuple[Array, Array]:
    """Inverse depth, which is zero where nothing was measured; and where it has no edge or hole."""
    depth, window = image.depth, np.ones((3, 3), np.uint8)
    nearness = np.divide(1, depth, out=np.zeros_like(depth), where=(depth > 0) & (depth < MAX_RANGE))
    least, most = cv2.erode(nearness, window), cv2.dilate(nearness, window)
    return nearness, most - least < 0.1 * least
