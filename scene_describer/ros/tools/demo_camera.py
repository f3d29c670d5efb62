"""The demo's camera. It shows one frame until it is given the next, and keeps the scenes that come back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.time import Time

from scene_describer import msg
from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.ros.camera.frame_publisher import CameraMessages, FramePublisher, to_camera_messages
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.scene_feed import SceneFeed

_PERIOD = 0.2  # Seconds between copies of a frame.


@dataclass(frozen=True)
class _NoSettings:
    pass


class DemoCamera(BaseNode[_NoSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("player", _NoSettings(), **options)
        self.scene: Scene | None = None
        self.perceived = False
        """Whether a scene has come of the frame that is being shown."""
        self.saw_change = False
        self._places: list[Array] = []
        self._messages: CameraMessages | None = None
        self._shown_since = self.get_clock().now()
        self._publisher, self._feed = FramePublisher(self), SceneFeed(self, self._on_scene)
        self._feed.wants_every_scene = True
        self._timer = self.every(_PERIOD, self._publish)

    @property
    def path(self) -> Array:
        """(n, 3) in the fixed frame."""
        return np.reshape(self._places, (-1, 3))

    def show(self, frame: Frame) -> None:
        self._messages, self.perceived = to_camera_messages(frame), False
        self._shown_since = self.get_clock().now()
        self._publish()
        self._timer.reset()

    def check(self) -> None:
        self._feed.flush()

    def _publish(self) -> None:
        if self._messages:
            self._publisher.publish(self._messages)

    def _on_scene(self, message: msg.Scene, scene: Scene) -> None:
        self.scene = scene if scene.space or self.scene is None else self.scene
        self.perceived |= Time.from_msg(message.header.stamp) >= self._shown_since
        self.saw_change |= bool(scene.changes)
        if scene.camera_pose is not None:
            self._places.append(scene.camera_pose[:3, 3])
