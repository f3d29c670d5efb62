"""Where the camera is. A pose is the 4x4 transform from the optical frame to a fixed frame."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from transforms3d.quaternions import quat2mat

from scene_describer.arrays import Array, Vector, as_vector
from scene_describer.sensors.frame import Frame

_METRES_PER_RADIAN = 2.0
"""A turn shifts what is seen at a typical range as much as this much travel does."""


class PoseSource(Protocol):
    def pose(self, frame: Frame) -> Array | None:
        """The camera's pose when it took the frame, or None if that is not known."""


def rigid_pose(translation: Sequence[float], rotation: Sequence[float]) -> Array | None:
    """The pose of a translation and an (x, y, z, w) quaternion; None if they are not a rigid transform."""
    if not np.isfinite([*translation, *rotation]).all() or abs(np.linalg.norm(rotation) - 1) > 0.01:
        return None
    x, y, z, w = rotation
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = quat2mat((w, x, y, z)), translation
    return pose


def up_in_camera(pose: Array) -> Vector:
    """Up in the optical frame, given a pose in a fixed frame whose z is up."""
    return as_vector(pose[2, :3])


def transform(pose: Array, points: Array) -> Array:
    return points @ pose[:3, :3].T + pose[:3, 3]


def separation(first: Array, second: Array) -> float:
    """How far apart two viewpoints are, in metres, counting both travel and turn."""
    cosine = (np.vdot(first[:3, :3], second[:3, :3]) - 1) / 2
    turn = np.arccos(min(1.0, max(-1.0, cosine)))
    return float(np.linalg.norm(first[:3, 3] - second[:3, 3]) + _METRES_PER_RADIAN * turn)
