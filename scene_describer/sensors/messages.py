"""Times and transforms, read by their field names, so that rclpy's messages and a bag's both work."""

import math
from typing import Any

from scene_describer.core.arrays import Array, Vector, as_vector
from scene_describer.core.poses import rigid_transform

IMU_MAX_AGE = 0.5  # Seconds, after which the camera may have tilted.
_GRAVITY = 9.81  # m/s².
_REST_TOLERANCE = 0.1  # A reading that differs from gravity by more than this share is mostly motion.


def stamp_of(message: Any) -> float:
    """Seconds. A negative stamp counts as none, which is zero."""
    return max(0.0, float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9))


def up_from_imu(message: Any) -> Vector | None:
    """In the IMU's frame; None if it has no accelerometer, or is far from at rest."""
    measured = message.linear_acceleration
    force = (measured.x, measured.y, measured.z)
    size, present = math.hypot(*force), message.linear_acceleration_covariance[0] != -1
    at_rest = present and math.isclose(size, _GRAVITY, rel_tol=_REST_TOLERANCE)
    return as_vector(part / size for part in force) if at_rest else None


def transform_matrix(transform: Any) -> Array:
    shift, turn = transform.translation, transform.rotation
    return rigid_transform((shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w))
