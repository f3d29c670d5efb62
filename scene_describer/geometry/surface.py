"""The depth image as a coarse grid of points and normals."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera

MAX_DEPTH = 12.0  # Metres. No indoor depth camera measures farther.
_MAX_BEND = 0.15  # The relative Laplacian of inverse depth, which is zero on any plane.


@dataclass(frozen=True, eq=False)
class Surface:
    camera: Camera
    """Resized to the grid."""
    points: Array
    """(rows, columns, 3), optical. A hole takes the depth of the nearest measured cell."""
    normals: Array
    """Unit length, facing the camera."""
    measured: Array
    flat: Array
    """Where the normal can be trusted: measured, and not across a depth edge."""


def sample_surface(depth: Array, camera: Camera, shape: tuple[int, int]) -> Surface:
    """`shape` is the grid's rows and columns."""
    rows, columns = shape
    camera = camera.resized(columns, rows)
    # Sampling, unlike averaging, makes no points in the air between a near and a far surface.
    sampled = cv2.resize(depth, (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
    measured = (sampled > 0) & (sampled < MAX_DEPTH)
    filled = cv2.medianBlur(_fill_holes(sampled, measured), 3)
    points = camera.back_project(filled)

    smooth = camera.back_project(cv2.blur(filled, (3, 3)))
    across = cv2.split(cv2.Sobel(smooth, cv2.CV_32F, 1, 0, borderType=cv2.BORDER_REPLICATE))
    down = cv2.split(cv2.Sobel(smooth, cv2.CV_32F, 0, 1, borderType=cv2.BORDER_REPLICATE))
    cross = [down[a] * across[b] - down[b] * across[a] for a, b in ((1, 2), (2, 0), (0, 1))]
    length = np.sqrt(cross[0] ** 2 + cross[1] ** 2 + cross[2] ** 2) + 1e-12
    normals = cv2.merge([component / length for component in cross])

    bend = np.abs(cv2.Laplacian(1 / filled, cv2.CV_32F, ksize=3)) * filled
    trusted = (measured & (bend < _MAX_BEND)).astype(np.uint8)
    return Surface(camera, points, normals, measured, cv2.erode(trusted, np.ones((3, 3), np.uint8)) > 0)


def connected(classes: Array, log_depth: Array, step: float) -> Array:
    """Numbers from 1 the pieces of each class that no `step` cuts, flattened. A negative class gets 0."""
    # In an image twice the size, the pixel between two cells says whether they are joined.
    joints = np.zeros([2 * side - 1 for side in classes.shape], np.uint8)
    joints[::2, ::2] = classes >= 0
    for axis, between in enumerate((joints[1::2, ::2], joints[::2, 1::2])):
        between[:] = (np.diff(classes, axis=axis) == 0) & (np.abs(np.diff(log_depth, axis=axis)) < step)
    return cv2.connectedComponents(joints, connectivity=4)[1][::2, ::2].ravel() * (classes.ravel() >= 0)


def _fill_holes(depth: Array, measured: Array) -> Array:
    if not measured.any():
        return np.ones_like(depth)
    _, nearest = cv2.distanceTransformWithLabels(
        (~measured).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return depth[measured][nearest.astype(int) - 1]
