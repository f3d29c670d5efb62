"""The node that owns the pictures. It draws nothing that nobody looks at."""

import time
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from scene_describer import msg
from scene_describer.core.arrays import Array
from scene_describer.core.scene import ChangeKind, Scene
from scene_describer.ros.conversions.images import from_rgbd, to_image
from scene_describer.ros.conversions.markers import to_markers
from scene_describer.ros.conversions.scenes import from_scene
from scene_describer.ros.conversions.texts import from_description
from scene_describer.ros.runtime.base_node import LATCHED, NEWEST, BaseNode
from scene_describer.ros.runtime.settings import setting
from scene_describer.speech.voice import check_length
from scene_describer.visualization.overlay import draw_overlay

_MAX_RELATIONS = 100
_BUSY_SHARE = 0.15  # Of the time. Drawing every frame would starve the parser on two cores.
_FRAMES_KEPT = 30
"""A scene arrives later than its frame, by the time that perception takes."""


@dataclass(frozen=True)
class VisualizerSettings:
    highlight_time: float = setting(
        10.0, "An answer's objects are highlighted for this many seconds.", within=(0, 3600)
    )
    show_text: bool = setting(True, "Draw the newest description below the overlay image.")


class VisualizerNode(BaseNode[VisualizerSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("visualizer", VisualizerSettings(), **options)
        self._scene: Scene | None = None
        self._header = Header()
        self._place: tuple[Array, str] | None = None
        """The last known pose of the camera, and the frame that it is in."""
        self._description: msg.Description | None = None
        self._relations: list[msg.Relation] = []
        self._highlight: frozenset[int] = frozenset()
        self._answered_at = self._rests_until = 0.0
        self._frames: deque[msg.Rgbd] = deque(maxlen=_FRAMES_KEPT)
        self._scene_frame: msg.Rgbd | None = None
        self._rgbd: Subscription | None = None
        self._stale: set[str] = set()
        self.health.await_output("no scene has come yet")
        self._markers = self.create_publisher(MarkerArray, "markers", LATCHED)
        self._overlay = self.create_publisher(Image, "overlay", LATCHED)
        self.listen(msg.Scene, "objects", self._on_scene, LATCHED)
        self.listen(msg.Description, "description", self._on_description, LATCHED)
        self.listen(msg.Answer, "answer", self._on_answer, 10)

    def check(self) -> None:
        self.expect_publisher("objects", "perception")
        watched = self._overlay.get_subscription_count()
        if watched and self._rgbd is None:
            self._rgbd = self.listen(msg.Rgbd, "rgbd", self._frames.append, NEWEST)
        elif not watched and self._rgbd is not None:
            self.destroy_subscription(self._rgbd)
            self._rgbd = self._scene_frame = None
            self._frames.clear()
        if self._highlight and time.monotonic() - self._answered_at > self.settings.highlight_time:
            self._highlight = frozenset()
            self._redraw()
        self._draw()

    def _on_scene(self, message: msg.Scene) -> None:
        scene = self._scene = from_scene(message)
        self.health.await_output(None)
        self._header, self._scene_frame = message.header, None
        if scene.camera_pose is not None:
            self._place = (scene.camera_pose, message.fixed_frame)
        moved = {one.subject.id for one in scene.changes if one.subject and one.kind is ChangeKind.MOVED}
        self._relations = [one for one in self._relations if not moved & {one.source, one.target}]
        self._redraw(at_once=bool(scene.changes))

    def _on_description(self, message: msg.Description) -> None:
        check_length(" ".join(sentence.text for sentence in message.sentences))
        earlier = self._relations if message.kind == msg.Description.CHANGES else []
        self._description, self._relations = message, [*earlier, *message.relations][-_MAX_RELATIONS:]
        self._redraw()

    def _on_answer(self, message: msg.Answer) -> None:
        self._highlight = frozenset(thing.id for thing in message.objects)
        self._answered_at = time.monotonic()
        self._redraw()

    def _redraw(self, *, at_once: bool = True) -> None:
        self._stale = {"markers", "overlay"}
        self._rests_until = 0.0 if at_once else self._rests_until
        self._draw()

    def _draw(self) -> None:
        self._scene_frame = self._scene_frame or next(
            (one for one in self._frames if one.header.stamp == self._header.stamp), None
        )
        started = time.monotonic()
        if self._scene is None or started < self._rests_until:
            return
        if "markers" in self._stale and self._markers.get_subscription_count():
            self._stale.remove("markers")
            pose, frame = self._place or (np.eye(4), self._header.frame_id)
            self._markers.publish(to_markers(self._scene, pose, frame, self._relations, self._highlight))
        if "overlay" in self._stale and self._scene_frame:
            self._stale.remove("overlay")
            image = from_rgbd(self._scene_frame)
            text = (
                from_description(self._description) if self._description and self.settings.show_text else None
            )
            overlay = draw_overlay(image.color, image.camera, self._scene, text, self._highlight)
            self._overlay.publish(to_image(overlay, "rgb8", self._header))
        self._rests_until = started + (time.monotonic() - started) / _BUSY_SHARE
