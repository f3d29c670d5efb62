"""Gives the scenes on `objects` their `surroundings`, and passes on as many as words can use."""

import time
from collections.abc import Callable
from dataclasses import replace

from rclpy.qos import DurabilityPolicy, QoSProfile

from scene_describer import msg
from scene_describer.core.scene import Scene
from scene_describer.ros.conversions.scenes import from_scene
from scene_describer.ros.conversions.surroundings import Surroundings, from_surroundings
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode

_EVERY_SCENE = QoSProfile(depth=30, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_INTERVAL = 0.25  # Seconds between scenes that bring no news.


class SceneFeed:
    """Scenes come alone from a bag of an earlier release, or from a user's own node."""

    def __init__(self, node: BaseNode, deliver: Callable[[msg.Scene, Scene], None]) -> None:
        self.wants_every_scene = False
        self._health, self._deliver = node.health, deliver
        self._surroundings: Surroundings | None = None
        self._waiting: msg.Scene | None = None
        self._delivered: tuple[msg.Scene, Scene] | None = None
        self._delivered_at = 0.0
        self._lacks_surroundings = False
        node.listen(msg.Surroundings, "surroundings", self._on_surroundings, LATCHED)
        node.listen(msg.Scene, "objects", self._on_scene, _EVERY_SCENE)

    def flush(self) -> None:
        """Delivers what was held back."""
        message, self._waiting = self._waiting, None
        if message:
            with self._health.guard("objects"):
                self._pass_on(message, from_scene(message))
        if self._lacks_surroundings and self._delivered:
            self._pass_on(self._delivered[0], replace(self._delivered[1], changes=()))

    def _on_scene(self, message: msg.Scene) -> None:
        last = self._delivered and self._delivered[0]
        # Only a scene with a pose can be a projection of the map, which another follows at once.
        routine = last and message.camera_pose and message.view == last.view and not message.changes
        if routine and not self.wants_every_scene and time.monotonic() - self._delivered_at < _INTERVAL:
            self._waiting = message
        else:
            self._pass_on(message, from_scene(message))
            self._waiting = None

    def _on_surroundings(self, message: msg.Surroundings) -> None:
        self._surroundings, self._lacks_surroundings = from_surroundings(message), True

    def _pass_on(self, message: msg.Scene, scene: Scene) -> None:
        self._delivered, self._delivered_at, self._lacks_surroundings = (
            (message, scene),
            time.monotonic(),
            False,
        )
        self._deliver(message, self._surroundings.added_to(scene, message) if self._surroundings else scene)
