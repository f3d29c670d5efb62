"""Where the camera is. A pose is the 4x4 transform from the optical frame to a fixed frame."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from scene_describer.core.arrays import Array, Quaternion, Vector, as_vector
from scene_describer.core.errors import InputError

OPTICAL_TO_X_FORWARD = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]], dtype=float)
_UNIT_SLACK = 0.01
"""Enough for a quaternion that was typed to two decimals."""
_METRES_PER_RADIAN = 2.0
"""A turn shifts what is seen at a typical range as much as this much travel does."""


def rotation_matrix(quaternion: Sequence[float]) -> Array:
    """Of an (x, y, z, w) quaternion. By way of OpenCV, since SciPy's rotations are slow to import."""
    *axis, cosine = quaternion
    sine = math.hypot(*axis)
    return cv2.Rodrigues(np.multiply(axis, 2 * math.atan2(sine, cosine) / (sine or 1)))[0]


def to_quaternion(rotation: Array) -> Quaternion:
    """The (x, y, z, w) of a rotation matrix, with w not negative."""
    half = cv2.Rodrigues(np.array(rotation, float))[0].ravel() / 2
    angle = math.hypot(*half)
    return (*as_vector(half * np.sinc(angle / math.pi)), math.cos(angle))


def rigid_transform(translation: Sequence[float], rotation: Sequence[float]) -> Array:
    """A 4x4 matrix from metres and an (x, y, z, w) quaternion."""
    if not (all(map(math.isfinite, translation)) and abs(math.hypot(*rotation) - 1) < _UNIT_SLACK):
        raise InputError("the transform holds NaN, or its rotation is not a unit quaternion")
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation_matrix(rotation), translation
    return matrix


def checked_pose(pose: ArrayLike) -> Array:
    """A user's pose as a 4x4 array; InputError unless it is a rigid transform."""
    try:
        matrix = np.array(pose, float)
    except (TypeError, ValueError):
        raise InputError(f"a pose must be a 4x4 array of numbers, not a {type(pose).__name__}") from None
    if matrix.shape != (4, 4):
        raise InputError(f"a pose must be 4x4, not {matrix.shape}")
    rotation = matrix[:3, :3]
    rigid = np.isfinite(matrix).all() and np.allclose(rotation @ rotation.T, np.eye(3), atol=0.02)
    if not (rigid and np.linalg.det(rotation) > 0 and np.allclose(matrix[3], (0, 0, 0, 1))):
        raise InputError("a pose must be a finite rotation and translation, above a last row of 0, 0, 0, 1")
    return matrix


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
