"""The upright frame (origin at the camera; x right, y forward, z up) and boxes that stand in it."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.boxes import Boxes
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.poses import to_quaternion

_VERTICAL = np.cos(np.radians(10))  # Nearer to the vertical, an error of a few degrees swings the heading.


def has_roll(up: Vector | Array) -> bool:
    """Whether the image has an up of its own, as it has not when the camera looks straight down."""
    return bool(abs(up[2]) < _VERTICAL * np.linalg.norm(up))


def upright_rotation(up: Vector | Array) -> Array:
    """R such that p_upright = R @ p_optical. Without a roll, right is the image's right."""
    vertical = np.asarray(up, dtype=float) / np.linalg.norm(up)
    right = np.cross((0.0, 0.0, 1.0), vertical) if has_roll(up) else (1, 0, 0) - vertical[0] * vertical
    right /= np.linalg.norm(right)
    return np.stack([right, np.cross(vertical, right), vertical])


def upright_pose(up: Vector | Array) -> Array:
    """The same as a 4x4 transform: the camera's pose in its own upright frame."""
    pose = np.eye(4)
    pose[:3, :3] = upright_rotation(up)
    return pose


def turned(points: Array, yaw: Array) -> Array:
    """Points (n, ..., 3) turned about z, each row by its own yaw."""
    yaw = yaw.reshape((-1,) + (1,) * (points.ndim - 2))
    x, y, cosine, sine = points[..., 0], points[..., 1], np.cos(yaw), np.sin(yaw)
    return np.stack([x * cosine - y * sine, x * sine + y * cosine, points[..., 2]], axis=-1)


def beyond_sides(boxes: Boxes, points: Array) -> Array:
    """(boxes, points, 3): how far a point is outside a box along each of its axes; negative inside."""
    offsets = points - boxes.center.reshape(-1, 1, 3)
    return np.abs(turned(offsets, -np.ravel(boxes.yaw))) - boxes.size.reshape(-1, 1, 3) / 2


def to_cuboids(boxes: Boxes, rotation: Array) -> list[Cuboid]:
    """Upright boxes as cuboids in the optical frame, where p_upright = rotation @ p_optical."""
    x, y, z, w = to_quaternion(rotation.T)
    # The product of that quaternion with each yaw's.
    orientations = np.outer(np.cos(boxes.yaw / 2), (x, y, z, w))
    orientations += np.outer(np.sin(boxes.yaw / 2), (y, -x, w, -z))
    orientations *= np.copysign(1, orientations[:, 3:])
    fields = ((boxes.center @ rotation).tolist(), boxes.size.tolist(), orientations.tolist())
    return [Cuboid(*map(tuple, row)) for row in zip(*fields, strict=True)]  # type: ignore[arg-type]


def to_cuboid(box: Boxes, rotation: Array) -> Cuboid:
    return to_cuboids(Boxes.stacked([box]), rotation)[0]


def to_box(cuboid: Cuboid, pose: Array) -> Boxes:
    """`pose` leads from the optical frame to one whose z is up: a 3x3 rotation or a 4x4 transform."""
    heading = pose[:3, :3] @ cuboid.axes[:, 0]
    center = pose[:3] @ (*cuboid.center, 1)[: len(pose)]
    return Boxes(center, np.array(cuboid.size, float), np.arctan2(heading[1], heading[0]))


def enclosing_box(points: Array) -> Boxes:
    """The tightest upright box around (n, 3) points, less the outermost few, which may be strays."""
    points = points[:: len(points) // 1500 + 1]
    yaws = np.radians(np.arange(0, 90, 5))
    flat = (points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * yaws)[:, None]
    low, high = np.quantile(np.stack([flat.real, flat.imag]), (0.01, 0.99), axis=2)
    best = (high - low + 0.005).prod(axis=0).argmin()
    bottom, top = np.quantile(points[:, 2], (0.005, 0.998))
    middle = complex(*(low + high)[:, best] / 2) * np.exp(1j * yaws[best])
    size = np.maximum([*(high - low)[:, best], top - bottom], 0.005)
    return Boxes(np.array([middle.real, middle.imag, (bottom + top) / 2]), size, yaws[best])


def shared_footprint(first: Boxes, second: Boxes) -> float:
    """The area that two single boxes share, seen from above."""
    reach = np.hypot(*first.size[:2]) + np.hypot(*second.size[:2])
    if 2 * np.hypot(*(first.center - second.center)[:2]) >= reach:
        return 0.0
    outlines = [
        cv2.boxPoints((box.center[:2].tolist(), box.size[:2].tolist(), float(np.degrees(box.yaw))))
        for box in (first, second)
    ]
    area, _ = cv2.intersectConvexConvex(outlines[0], outlines[1])
    return float(np.clip(area, 0.0, min(float(first.footprint_area), float(second.footprint_area))))


def shared_volume(first: Boxes, second: Boxes) -> float:
    height = float(np.minimum(first.top, second.top) - np.maximum(first.bottom, second.bottom))
    return height * shared_footprint(first, second) if height > 0 else 0.0


def box_iou(first: Boxes, second: Boxes) -> float:
    shared = shared_volume(first, second)
    return shared / float(first.volume + second.volume - shared) if shared else 0.0
