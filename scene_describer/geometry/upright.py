"""The upright frame (origin at the camera; x right, y forward, z up) and boxes that stand in it."""

import cv2
import numpy as np
from transforms3d.axangles import axangle2mat

from scene_describer.arrays import Array, Vector
from scene_describer.geometry.cuboid import Cuboid


def upright_rotation(up: Vector | Array) -> Array:
    """R such that p_upright = R @ p_optical."""
    vertical = np.asarray(up, dtype=float) / np.linalg.norm(up)
    right = np.cross((0.0, 0.0, 1.0), vertical)
    if np.linalg.norm(right) < 1e-3:  # Looking straight up or down, the image's x is all there is.
        right = np.array([1.0, 0.0, 0.0]) - vertical[0] * vertical
    right /= np.linalg.norm(right)
    return np.stack([right, np.cross(vertical, right), vertical])


def to_cuboid(box: Array, rotation: Array) -> Cuboid:
    """An upright box (x, y, z, dx, dy, dz, yaw) as a cuboid in the optical frame."""
    return Cuboid.from_axes(rotation.T @ box[:3], box[3:6], rotation.T @ axangle2mat((0, 0, 1), box[6]))


def to_box(cuboid: Cuboid, rotation: Array) -> Array:
    """A cuboid as an upright box (x, y, z, dx, dy, dz, yaw)."""
    heading = rotation @ cuboid.axes[:, 0]
    return np.array([*(rotation @ cuboid.center), *cuboid.size, np.arctan2(heading[1], heading[0])])


def shared_footprint(first: Array, second: Array) -> float:
    """The area that two upright boxes share, seen from above."""
    reach = np.hypot(first[3], first[4]) + np.hypot(second[3], second[4])
    if 2 * np.hypot(first[0] - second[0], first[1] - second[1]) >= reach:
        return 0.0
    outlines = [
        cv2.boxPoints(((float(x), float(y)), (float(dx), float(dy)), float(np.degrees(yaw))))
        for x, y, _, dx, dy, _, yaw in (first, second)
    ]
    area, _ = cv2.intersectConvexConvex(outlines[0], outlines[1])
    return float(np.clip(area, 0.0, min(first[3] * first[4], second[3] * second[4])))


def shared_volume(first: Array, second: Array) -> float:
    top = min(first[2] + first[5] / 2, second[2] + second[5] / 2)
    bottom = max(first[2] - first[5] / 2, second[2] - second[5] / 2)
    return float(top - bottom) * shared_footprint(first, second) if top > bottom else 0.0


def box_iou(first: Array, second: Array) -> float:
    shared = shared_volume(first, second)
    return shared / float(first[3:6].prod() + second[3:6].prod() - shared) if shared else 0.0
