"""Times and transforms, read by their field names, so that rclpy's messages and a bag's both work."""

from typing import Any

from scene_describer.core.arrays import Array
from scene_describer.core.poses import rigid_transform


def stamp_of(message: Any) -> float:
    """Seconds. A negative stamp counts as none, which is zero."""
    return max(0.0, float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9))


def transform_matrix(transform: Any) -> Array:
    shift, turn = transform.translation, transform.rotation
    return rigid_transform((shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w))
