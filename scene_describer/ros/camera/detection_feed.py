"""Pairs frames with what the user's own detector found in them."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from threading import Lock
from typing import Any

from rclpy.qos import qos_profile_sensor_data

from scene_describer.core.camera import Camera
from scene_describer.core.detection import Detection
from scene_describer.core.errors import InputError
from scene_describer.ros.camera.localisation import ReceivedFrame
from scene_describer.ros.conversions.geometry import to_seconds
from scene_describer.ros.runtime.base_node import SILENCE_TIMEOUT, BaseNode

_HELD = 60
"""Frames, and messages of detections: at the usual rate, the detector may lag by three seconds."""
_OVERHANG = 1.15
_MAX_SKEW_SECONDS = 0.05
"""The detector and rgbd_sync each skip frames, so a neighbouring frame has to do."""


class DetectionFeed:
    """While the detector is silent, frames go on without it. Frames may come from any thread."""

    def __init__(
        self,
        node: BaseNode,
        topic: str,
        classes: Sequence[str],
        width: int,
        deliver: Callable[[ReceivedFrame], None],
    ) -> None:
        """`width` is that of the detector's image, or 0 if it is the frame's."""
        if not find_spec("vision_msgs"):
            raise InputError("detector_topic needs the ROS package vision_msgs; install it")
        from vision_msgs.msg import Detection2DArray

        self._health, self._topic, self._classes, self._deliver = node.health, topic, classes, deliver
        self._width, self._misfit, self._lock = width, False, Lock()
        self._frames: deque[ReceivedFrame] = deque(maxlen=_HELD)
        self._detections: deque[tuple[float, tuple[Detection, ...]]] = deque(maxlen=_HELD)
        self._heard_at = self._paired_at = time.monotonic()
        node.listen(Detection2DArray, topic, self._on_detections, qos_profile_sensor_data)

    def offer(self, received: ReceivedFrame) -> None:
        with self._lock:
            self._frames.append(received)
            self._pair()
        now, fault = time.monotonic(), None
        if now - self._paired_at > SILENCE_TIMEOUT:
            silent = now - self._heard_at > SILENCE_TIMEOUT
            fault = (
                f"no detections on {self._topic}; start the detector"
                if silent
                else f"the stamps on {self._topic} match no frame's; the detector must copy its image's"
            )
            self._deliver(received)
        elif self._misfit:
            fault = (
                f"boxes on {self._topic} lie outside the frame; set detector_image_width to that of its image"
            )
        self._health.warning("detector", fault)

    def _on_detections(self, message: Any) -> None:
        from scene_describer.ros.conversions.detections import from_detections

        self._heard_at = time.monotonic()
        found = from_detections(message, self._classes)
        with self._lock:
            self._detections.append((to_seconds(message.header.stamp), found))
            self._pair()

    def _rescaled(self, detections: Sequence[Detection], camera: Camera) -> tuple[Detection, ...]:
        """rgbd_sync shrinks a wide image, and the detector may have read the camera's own."""
        scale = camera.width / (self._width or camera.width)
        boxes = [
            (x * scale, y * scale, across * scale, down * scale)
            for x, y, across, down in (one.box2d for one in detections)
        ]
        self._misfit |= any(
            x + across > _OVERHANG * camera.width or y + down > _OVERHANG * camera.height
            for x, y, across, down in boxes
        )
        return tuple(replace(one, box2d=box) for one, box in zip(detections, boxes, strict=True))

    def _pair(self) -> None:
        for index, received in reversed([*enumerate(self._frames)]):
            stamp = to_seconds(received.header.stamp)
            skew, found = min(
                ((abs(at - stamp), one) for at, one in self._detections),
                key=lambda pair: pair[0],
                default=(1, ()),
            )
            if skew <= _MAX_SKEW_SECONDS:
                for _ in range(index + 1):
                    self._frames.popleft()
                self._paired_at = time.monotonic()
                self._deliver(
                    replace(
                        received,
                        frame=replace(
                            received.frame, detections=self._rescaled(found, received.frame.camera)
                        ),
                    )
                )
                return
