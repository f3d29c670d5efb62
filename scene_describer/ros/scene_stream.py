"""Turns a live camera's frames into scenes, at two speeds."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from threading import Lock

from scene_describer.core.scene import Scene, View
from scene_describer.geometry.camera_motion import with_changes_of
from scene_describer.mapping.stillness import Stillness
from scene_describer.pipeline.estimator import SceneEstimator
from scene_describer.ros.camera.localisation import Localisation, ReceivedFrame
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.runtime.newest_worker import NewestWorker

_STUCK_SECONDS = 15.0
"""No frame takes this long, once the first has tuned the network."""
_REPEAT_SECONDS, _REFRESH_SECONDS = 10.0, 60.0
"""After this long even a view that has not changed gives a scene, and after this long it is parsed again."""
_NAMING_REFRESH_SECONDS = 2.0
"""The latter, while names are on their way."""
_LATE_LOOKS, _LATE_LOOK_SECONDS = 2, 2.0
"""A slow machine may need so many more keyframes, each this soon after the last, to confirm a change."""
_LONGEST_REST = 0.2  # Seconds. One slow frame must not cost the odometry its track.
_NEWS_SECONDS = 0.2
"""A scene with changes stays the newest for this long, so that a subscriber with a short queue gets it."""
_VIEW_FAULTS = {
    View.DARK: "the image is too dark to read; turn on a light, or check the camera's exposure",
    View.NO_DEPTH: "the depth image is nearly empty; uncover the sensor, or move it back from the obstacle",
}


class SceneStream:
    """One thread places each frame and projects the map into it, while another parses keyframes."""

    def __init__(
        self,
        node: BaseNode,
        estimator: SceneEstimator,
        localisation: Localisation,
        publish: Callable[[Scene, ReceivedFrame], None],
    ) -> None:
        self._node, self._estimator, self._localisation = node, estimator, localisation
        self._publish, self._publishing = publish, Lock()
        self._shown: ReceivedFrame | None = None
        """The frame of the newest scene."""
        self._busy_since, self._late_looks, self._failing = math.inf, 0, False
        self._parsed_at = self._shown_at = self._news_at = -math.inf
        self.refresh()
        self.parser: NewestWorker[ReceivedFrame] = NewestWorker(self._on_placed)
        """To be started once the models have loaded."""
        self.pass_on: Callable[[ReceivedFrame], None] = self.parser.offer
        """Takes each frame that has been placed, and may hold it back on its way to the parser."""
        self.follower: NewestWorker[ReceivedFrame] = NewestWorker(self._on_frame)
        self.follower.start()

    def refresh(self) -> None:
        """Has the next frame parsed, though the view has not changed."""
        self._to_project, self._to_parse, self._wanted = Stillness(), Stillness(), True

    def check(self) -> None:
        advice = f"one frame has taken over {_STUCK_SECONDS:g} s, so nothing is published; restart the node"
        self._node.health.error("progress", advice if self._is_stuck() else None)

    def close(self) -> None:
        self.follower.close()
        self.parser.close()

    def _is_stuck(self) -> bool:
        return time.monotonic() - self._busy_since > _STUCK_SECONDS

    def _on_frame(self, received: ReceivedFrame) -> float:
        settings, cost = self._node.settings, 0.0
        with self._node.health.guard("following"):
            pose, up = self._localisation.locate(received)
            frame, started = replace(received.frame, up_hint=up), time.thread_time()
            received = replace(received, frame=frame, located=self._estimator.locate(frame, pose))
            cost = time.thread_time() - started
            self.pass_on(received)
            self._localisation.follow(received)
            if not settings.every_frame and self._passes(self._to_project, received, _REPEAT_SECONDS):
                self._project(received)
        return min(cost / settings.odometry_budget, _LONGEST_REST)

    def _project(self, received: ReceivedFrame) -> None:
        """Not while the parser fails or hangs, or an old map would pass for what is there now."""
        if self._failing or self._is_stuck():
            return
        with self._publishing:
            if time.monotonic() - self._news_at > _NEWS_SECONDS and (
                scene := self._estimator.project_at_once(received.frame, received.located)
            ):
                self._show(scene, received)

    def _on_placed(self, received: ReceivedFrame) -> float:
        health, started, due = self._node.health, time.monotonic(), False
        with health.guard("comparing frames"):
            due = self._is_due(received)
        if not due:
            return 0.0
        self._busy_since = started if "frames" in health.values else math.inf
        failed = True
        with health.guard("parsing", until_success=True):
            self._parse(received)
            failed = False
            health.values["frame time (s)"] = f"{time.monotonic() - started:.3f}"
            health.count("frames")
            health.await_output(None)
        self._busy_since, self._failing = math.inf, failed
        return 1 / self._node.settings.rate

    def _is_due(self, received: ReceivedFrame) -> bool:
        period = _NAMING_REFRESH_SECONDS if self._estimator.naming_is_busy else _REFRESH_SECONDS
        now, moving = time.monotonic(), self._passes(self._to_parse, received, math.inf)
        if moving or self._wanted:
            self._late_looks = _LATE_LOOKS
        # Without a pose, or with every_frame, no projection repeats the scene.
        if self._wanted or now - self._parsed_at >= period or now - self._shown_at > _REPEAT_SECONDS + 1:
            return True
        if not moving and (not self._late_looks or now - self._parsed_at > _LATE_LOOK_SECONDS):
            return False
        due = self._estimator.needs_parsing(received.frame, received.located)
        self._late_looks -= due and not moving
        return due

    def _parse(self, received: ReceivedFrame) -> None:
        self._wanted = False
        scene = self._estimator.parse(received.frame, received.located)
        self._parsed_at = time.monotonic()
        self._node.health.warning("depth scale", self._estimator.scale_check.problem)
        self._node.health.warning("view", _VIEW_FAULTS.get(scene.view))
        with self._publishing:
            shown = self._shown
            overtaken = shown and shown.arrived > received.arrived and scene.camera_pose is not None
            if shown and overtaken and (later := self._estimator.project(shown.frame, shown.located)):
                # Its news is told in the newest frame, so that stamps do not run backwards.
                self._show(replace(with_changes_of(scene, later), keyframe=True), shown)
            else:
                self._show(scene, received)

    def _passes(self, stillness: Stillness, received: ReceivedFrame, refresh: float) -> bool:
        moving = stillness.passes(received.frame, received.frame.stamp or time.monotonic(), refresh)
        return moving or not self._node.settings.skip_still_frames

    def _show(self, scene: Scene, received: ReceivedFrame) -> None:
        self._shown, self._shown_at = received, time.monotonic()
        if scene.changes:
            self._news_at = self._shown_at
        self._publish(self._localisation.in_fixed_frame(scene), received)
