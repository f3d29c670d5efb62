"""A bag's tree of TF frames, and what it and an IMU say of the way up."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array, Vector, as_vector
from scene_describer.core.errors import InputError
from scene_describer.core.poses import up_in_camera
from scene_describer.sensors.bag_reader import Bag
from scene_describer.sensors.messages import IMU_MAX_AGE, transform_matrix, up_from_imu

TF_TOPICS = ("/tf", "/tf_static")
_TRANSFORMS_READ = 200  # Messages. A camera's own links are among a bag's first.
_WORLD_FRAMES, _BASE_FRAMES = ("map", "odom", "world"), ("base_footprint", "base_link")
"""Those whose z is up by REP 105. A driver's own root, such as camera_link, turns with the camera."""


class BagFrames:
    """Starts with the first transforms, and follows the bag as it is given the `topics`' messages."""

    def __init__(self, bag: Bag) -> None:
        self._parents: dict[str, tuple[str, Array]] = {}
        self._reading: tuple[float, str, Vector] = (-math.inf, "", (0.0, 0.0, 0.0))
        transforms = [topic for topic in bag.kinds if topic.endswith(TF_TOPICS)]
        self.topics = transforms + [
            topic for topic, kind in bag.kinds.items() if kind == "sensor_msgs/msg/Imu"
        ]
        for topic in transforms:
            for arrival, message in bag.first(topic, _TRANSFORMS_READ):
                self.add(message, arrival)

    def add(self, message: Any, arrival: float) -> None:
        for link in getattr(message, "transforms", ()):
            with suppress(InputError):  # A broken link matters only if it is needed.
                step = link.header.frame_id.strip("/"), transform_matrix(link.transform)
                self._parents[link.child_frame_id.strip("/")] = step
        if hasattr(message, "linear_acceleration") and (up := up_from_imu(message)):
            self._reading = arrival, message.header.frame_id.strip("/"), up

    def transform(self, target: str, source: str) -> Array | None:
        from_target, from_source = self._ancestors(target), self._ancestors(source)
        shared = next((frame for frame in from_target if frame in from_source), None)
        return None if shared is None else np.linalg.inv(from_target[shared]) @ from_source[shared]

    def up(self, frame: str, now: float) -> Vector | None:
        """From a frame of the world, else from an IMU, else from the robot's base, which may itself tilt."""
        poses = {name.rpartition("/")[2]: pose for name, pose in self._ancestors(frame).items()}
        world, base = (
            next((up_in_camera(poses[name]) for name in names if name in poses), None)
            for names in (_WORLD_FRAMES, _BASE_FRAMES)
        )
        arrival, imu_frame, reading = self._reading
        turn = self.transform(frame, imu_frame) if now - arrival < IMU_MAX_AGE else None
        return world or (base if turn is None else as_vector(turn[:3, :3] @ reading))

    def _ancestors(self, frame: str) -> dict[str, Array]:
        """The transform from a frame to itself and to each frame above it."""
        chain: dict[str, Array] = {frame: np.eye(4)}
        while frame in self._parents and self._parents[frame][0] not in chain:
            parent, step = self._parents[frame]
            chain[parent] = step @ chain[frame]
            frame = parent
        return chain
