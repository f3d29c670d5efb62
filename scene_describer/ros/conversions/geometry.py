"""Stamps, vectors, poses and cuboids to and from their messages."""

import math
from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3

from scene_describer import msg
from scene_describer.core.arrays import Array, Vector
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform, to_quaternion

_MAX_COORDINATE = 1e8  # Metres. Even coordinates on a map of the Earth are smaller.


def to_seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def to_time(seconds: float, kind: Any = Time) -> Any:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return kind(sec=whole, nanosec=nanoseconds)


def to_xyz(values: Sequence[float] | Array, kind: Any = Vector3) -> Any:
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)


def from_xyz(message: Any) -> Vector:
    vector = (message.x, message.y, message.z)
    if not all(math.isfinite(value) and abs(value) < _MAX_COORDINATE for value in vector):
        raise InputError(f"{vector} is not a usable vector")
    return vector


def from_quaternion(message: Quaternion) -> tuple[float, float, float, float]:
    return (message.x, message.y, message.z, message.w)


def to_pose(pose: Array) -> Pose:
    x, y, z, w = to_quaternion(pose[:3, :3])
    return Pose(position=to_xyz(pose[:3, 3], Point), orientation=Quaternion(x=x, y=y, z=z, w=w))


def from_pose(message: Pose) -> Array:
    return rigid_transform(from_xyz(message.position), from_quaternion(message.orientation))


def to_cuboid(cuboid: Cuboid) -> msg.Cuboid:
    x, y, z, w = map(float, cuboid.orientation)
    pose = Pose(position=to_xyz(cuboid.center, Point), orientation=Quaternion(x=x, y=y, z=z, w=w))
    return msg.Cuboid(pose=pose, size=to_xyz(cuboid.size))


def from_cuboid(message: msg.Cuboid) -> Cuboid:
    from_pose(message.pose)
    size = from_xyz(message.size)
    if min(size) <= 0:
        raise InputError(f"a cuboid cannot have the size {size}")
    return Cuboid(from_xyz(message.pose.position), size, from_quaternion(message.pose.orientation))
