"""Joins each scene on `objects` to the `surroundings` that has its stamp."""

import time
from collections.abc import Callable
from dataclasses import replace

from rclpy.qos import DurabilityPolicy, QoSProfile

from scene_describer import msg
from scene_describer.core.scene import Scene
from scene_describer.ros.conversions.scenes import from_scene
from scene_describer.ros.conversions.surroundings import with_surroundings
from scene_describer.ros.runtime.base_node import BaseNode

_EVERY_SCENE = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_PATIENCE = 0.5  # Seconds for which a scene waits for its surroundings.


class SceneFeed:
    """Scenes come alone from a bag of an earlier release or from a user's own node, and then never wait."""

    def __init__(self, node: BaseNode, deliver: Callable[[msg.Scene, Scene], None]) -> None:
        self._deliver = deliver
        self._surroundings: msg.Surroundings | None = None
        self._alone: tuple[msg.Scene, Scene] | None = None
        """The newest scene, while it lacks its surroundings."""
        self._waiting_since: float | None = None
        node.listen(msg.Surroundings, "surroundings", self._on_surroundings, _EVERY_SCENE)
        node.listen(msg.Scene, "objects", self._on_scene, _EVERY_SCENE)

    def check(self) -> None:
        if self._waiting_since is not None and time.monotonic() - self._waiting_since > _PATIENCE:
            self._surroundings = None
            self._deliver_alone()

    def _on_scene(self, message: msg.Scene) -> None:
        scene = from_scene(message)
        if self._waiting_since is not None:
            self._deliver_alone()
        self._alone, self._waiting_since = (message, scene), time.monotonic()
        if self._surroundings:
            self._join(self._surroundings)
        else:
            self._deliver_alone()

    def _on_surroundings(self, message: msg.Surroundings) -> None:
        self._surroundings = message
        self._join(message)

    def _join(self, surroundings: msg.Surroundings) -> None:
        if self._alone and self._alone[0].header.stamp == surroundings.header.stamp:
            message, scene = self._alone[0], with_surroundings(self._alone[1], surroundings)
            self._alone = self._waiting_since = None
            self._deliver(message, scene)

    def _deliver_alone(self) -> None:
        if self._alone:
            message, scene = self._alone
            # Should its surroundings still come, it is delivered again, and is no news then.
            self._alone, self._waiting_since = (message, replace(scene, changes=())), None
            self._deliver(message, scene)
