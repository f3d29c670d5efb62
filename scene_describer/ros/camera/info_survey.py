"""Listens to every camera_info for a moment, to learn which image topics share a camera."""

import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from sensor_msgs.msg import CameraInfo

from scene_describer.core.errors import InputError
from scene_describer.ros.camera.depth_registration import CALIBRATION_WAIT, CalibrationPending
from scene_describer.ros.camera.matched_subscription import MatchedSubscription
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.sensors.bag_topics import ImageStream
from scene_describer.sensors.calibration import camera_from_info


class InfoSurvey:
    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._known: dict[str, ImageStream] = {}
        self._subscriptions: dict[str, MatchedSubscription] = {}
        self._deadline = 0.0

    def __call__(self, topics: Collection[str]) -> dict[str, ImageStream]:
        """Raises CalibrationPending while a topic that it has just subscribed to may still deliver."""
        for topic in set(topics) - self._subscriptions.keys():
            on_info = partial(self._on_info, topic)
            self._subscriptions[topic] = MatchedSubscription(self._node, CameraInfo, topic, on_info)
            self._deadline = time.monotonic() + CALIBRATION_WAIT
        if time.monotonic() < self._deadline and not self._known.keys() >= set(topics):
            raise CalibrationPending
        return self._known

    def close(self) -> None:
        """Some drivers compute a stream for as long as its camera_info has a subscriber."""
        for subscription in self._subscriptions.values():
            subscription.close()
        self._subscriptions.clear()

    def _on_info(self, topic: str, message: CameraInfo) -> None:
        camera = None
        with suppress(InputError):  # It is reported if this camera is chosen.
            camera = camera_from_info(message)
        self._known[topic] = ImageStream("", message.header.frame_id.strip("/"), camera)
