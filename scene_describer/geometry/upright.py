"""The upright frame (origin at the camera; x right, y forward, z up) and boxes that stand in it."""

import cv2
import numpy as np
from transforms3d.quaternions import mat2quat

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.cuboid import Cuboid


def upright_rotation(up: Vector | Array) -> Array:
    """R such that p_upright = R @ p_optical."""
    vertical = np.asarray(up, dtype=float) / np.linalg.norm(up)
    right = np.cross((0.0, 0.0, 1.0), vertical)
    if np.linalg.norm(right) < 1e-3:  # Looking straight up or down, the image's x is all there is.
        right = np.array([1.0, 0.0, 0.0]) - vertical[0] * vertical
    right /= np.linalg.norm(right)
    return np.stack([right, np.cross(vertical, right), vertical])


def turned(points: Array, yaw: Array) -> Array:
    """Points (n, ..., 3) turned about z, each row by its own yaw."""
    yaw = yaw.reshape((-1,) + (1,) * (points.ndim - 2))
    x, y, cosine, sine = points[..., 0], points[..., 1], np.cos(yaw), np.sin(yaw)
    return np.stack([x * cosine - y * sine, x * sine + y * cosine, points[..., 2]], axis=-1)


def beyond_sides(boxes: Array, points: Array) -> Array:
    """(boxes, points, 3): how far a point is outside a box along each of its axes; negative inside."""
    return np.abs(turned(points - boxes[:, None, :3], -boxes[:, 6])) - boxes[:, None, 3:6] / 2


def to_cuboids(boxes: Array, rotation: Array) -> list[Cuboid]:
    """Upright boxes (x, y, z, dx, dy, dz, yaw) as cuboids in the optical frame."""
    w, x, y, z = mat2quat(rotation.T)
    # The product of that quaternion with each yaw's.
    orientations = np.outer(np.cos(boxes[:, 6] / 2), (x, y, z, w))
    orientations += np.outer(np.sin(boxes[:, 6] / 2), (y, -x, w, -z))
    orientations *= np.copysign(1, orientations[:, 3:])
    fields = ((boxes[:, :3] @ rotation).tolist(), boxes[:, 3:6].tolist(), orientations.tolist())
    return [Cuboid(*map(tuple, row)) for row in zip(*fields, strict=True)]  # type: ignore[arg-type]


def to_cuboid(box: Array, rotation: Array) -> Cuboid:
    return to_cuboids(box[None], rotation)[0]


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
