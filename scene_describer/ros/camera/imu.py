"""Up according to an accelerometer."""

import math
import re
import time

import numpy as np
from sensor_msgs.msg import Imu

from scene_describer.core.arrays import Vector, as_vector
from scene_describer.core.errors import InputError
from scene_describer.ros.camera.matched_subscription import (
    MatchedSubscription,
    ThrottledGroup,
    published_topics,
)
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.runtime.transforms import TransformReader
from scene_describer.sensors.messages import IMU_MAX_AGE, up_from_imu

_INTERVAL = 0.1  # Seconds between samples: an Azure Kinect sends 1,600 readings a second.


class ImuUp:
    """`topic` is a name, "auto" for whichever IMU is published, or "none"."""

    def __init__(self, node: BaseNode, topic: str) -> None:
        self._node, self._topic = node, topic
        self._subscription: MatchedSubscription | None = None
        self._transforms: TransformReader | None = None
        self._reading: tuple[float, str, Vector] = (-math.inf, "", (0.0, 0.0, 0.0))

    def check(self, camera_frame: str) -> None:
        """Finds the topic, and says if a named one is silent."""
        if self._subscription is None and (topic := self._choose(camera_frame)):
            self._transforms = TransformReader(self._node)
            self._subscription = MatchedSubscription(
                self._node, Imu, topic, self._on_imu, group=ThrottledGroup(_INTERVAL)
            )
            self._node.get_logger().info(f"Taking the up vector from {topic}")
        if self._subscription:
            self._subscription.match()
            self._node.health.warning("IMU", self._subscription.silence())

    def up(self, camera_frame: str) -> Vector | None:
        received, frame, up = self._reading
        if self._transforms is None or time.monotonic() - received > IMU_MAX_AGE:
            return None
        try:
            turn = np.eye(4) if frame == camera_frame else self._transforms.lookup(camera_frame, frame)
        except InputError as error:
            advice = f"the IMU is not used: {error}; publish that transform, or set imu_topic to none"
            self._node.health.warning("IMU transform", advice)
            return None
        self._node.health.warning("IMU transform", None)
        return as_vector(turn[:3, :3] @ up)

    def _choose(self, camera_frame: str) -> str | None:
        if self._topic != "auto":
            return None if self._topic in ("none", "") else self._node.resolve_topic_name(self._topic)
        words = set(re.split("[/_]", camera_frame))
        topics = [one for one in published_topics(self._node, Imu) if "gyro" not in one or "accel" in one]
        return max(sorted(topics), key=lambda one: len(words & set(re.split("[/_]", one))), default=None)

    def _on_imu(self, message: Imu) -> None:
        if up := up_from_imu(message):
            self._reading = (time.monotonic(), message.header.frame_id, up)
