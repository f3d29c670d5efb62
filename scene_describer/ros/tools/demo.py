"""Plays a rendered walk, or a recording, through the five nodes, each in a process of its own."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, String

from scene_describer import srv
from scene_describer.core.arrays import Array
from scene_describer.geometry.goals import Goal
from scene_describer.pipeline.demo_script import DESTINATION, QUESTION
from scene_describer.ros.camera.presets import PLAYER_TOPICS
from scene_describer.ros.conversions.geometry import from_pose
from scene_describer.ros.nodes.player import PlayerNode
from scene_describer.ros.runtime.base_node import LATCHED
from scene_describer.ros.runtime.middleware import stay_on_localhost
from scene_describer.ros.tools.demo_camera import DemoCamera
from scene_describer.ros.tools.observer import Observer, observing
from scene_describer.ros.tools.processes import NODES, NodeProcesses
from scene_describer.sensors.images import decode_color
from scene_describer.sensors.sample import DEMO_WALK
from scene_describer.sensors.sources import open_source
from scene_describer.visualization.floor_plan import draw_floor_plan
from scene_describer.visualization.plan_page import fixed_pose

_TIMEOUT = 900.0  # Seconds. The first run downloads the backbone.
_IDLE_TIME = 1.5  # Seconds without speech after which no more is expected.
_LAST_LOOKS = 25  # At the walk's last frame, for the change to be confirmed.
_FAULT_LOG_PERIOD = 20.0  # Seconds.
_log = logging.getLogger(__name__)


def _log_faults(observer: Observer) -> None:
    for node in ("player", "rgbd_sync", "perception"):
        if fault := observer.fault(node):
            _log.warning("%s: %s", node, fault)


class _Outputs:
    """Prints what is said, and keeps the newest overlay."""

    def __init__(self, observer: Observer) -> None:
        self.said = 0
        self.overlay: Image | None = None
        self._speaking = False
        self._active_at = time.monotonic()
        observer.create_timer(_FAULT_LOG_PERIOD, partial(_log_faults, observer))
        observer.create_subscription(String, "text", self._on_text, LATCHED)
        observer.create_subscription(Bool, "speaking", self._on_speaking, LATCHED)
        observer.create_subscription(Image, "overlay", self._on_overlay, LATCHED)

    def complete(self, said_before: int = 0) -> bool:
        quiet = not self._speaking and time.monotonic() - self._active_at > _IDLE_TIME
        return quiet and self.said > said_before and self.overlay is not None

    def _on_text(self, text: String) -> None:
        print(text.data, flush=True)
        self.said += 1
        self._active_at = time.monotonic()

    def _on_speaking(self, speaking: Bool) -> None:
        self._speaking, self._active_at = speaking.data, time.monotonic()

    def _on_overlay(self, overlay: Image) -> None:
        self.overlay = overlay


class _Demo:
    def __init__(self, observer: Observer, nodes: NodeProcesses) -> None:
        self.pictures: dict[str, Array] = {}
        """By the names of their files."""
        self._observer, self._nodes, self._outputs = observer, nodes, _Outputs(observer)

    def play(self, player: PlayerNode) -> None:
        self._observer.node_executor.add_node(player)
        self._expect("the recording to end", player.finished.is_set)
        self._await_description()

    def walk(self, camera: DemoCamera) -> None:
        """Each frame waits for its scene, so a slow machine walks slowly and misses nothing."""
        self._observer.node_executor.add_node(camera)
        first, *frames = open_source(DEMO_WALK, poses="none")
        camera.show(first)
        self._await_description()
        said = self._outputs.said
        _log.info("The camera walks on. While it looks away, a chair is brought in.")
        for number, frame in enumerate([*frames, *frames[-1:] * _LAST_LOOKS]):
            if number < len(frames) or not camera.saw_change:
                camera.show(frame)
                self._expect("a scene", lambda: camera.perceived)
        if camera.saw_change:
            self._expect("the news", partial(self._outputs.complete, said))
        else:
            _log.warning("The chair was not noticed.")

    def ask(self) -> None:
        print(f"> {QUESTION}", flush=True)
        said = self._outputs.said
        self._call(srv.Ask, "ask", question=QUESTION)
        self._expect("the answer", partial(self._outputs.complete, said))

    def mark_goal(self, camera: DemoCamera) -> None:
        print(f"> Find {DESTINATION}.", flush=True)
        found, scene, goal = self._call(srv.Find, "find", phrase=DESTINATION), camera.scene, None
        assert scene is not None
        print(found.answer.text, flush=True)
        for stamped in found.goal:
            pose = from_pose(stamped.pose)
            goal = Goal.at(pose).transformed(np.linalg.inv(fixed_pose(scene)))
            print(
                f"Goal: x {pose[0, 3]:.2f} m, y {pose[1, 3]:.2f} m in {stamped.header.frame_id}", flush=True
            )
        if goal is None:
            _log.warning("%s", found.message)
        meant = [one.id for one in found.answer.objects[:1]]
        self.pictures["plan.png"] = draw_floor_plan(scene, goal=goal, highlight=meant, path=[camera.path])

    def _await_description(self) -> None:
        self._expect("the description", self._outputs.complete)
        self.pictures["overlay.png"] = decode_color(self._outputs.overlay)

    def _call(self, kind: Any, name: str, **fields: str) -> Any:
        client = self._observer.create_client(kind, name)
        self._expect(f"the service {name}", client.service_is_ready)
        reply = client.call_async(kind.Request(**fields))
        self._expect(f"the reply of {name}", reply.done)
        return reply.result()

    def _expect(self, what: str, done: Callable[[], object]) -> None:
        self._observer.expect(what, done, self._nodes, _TIMEOUT)


def run_demo(output: Path, source: Path | None = None) -> None:
    output.mkdir(parents=True, exist_ok=True)
    stay_on_localhost()
    started = time.time()
    parameters: dict[str, dict[str, object]] = {
        "rgbd_sync": {**PLAYER_TOPICS},
        "perception": {
            "imu_topic": "none",
            "skip_still_frames": source is not None,
            "every_frame": not source,
        },
        "speech": {"wav_folder": str(output.resolve())},
    }
    with observing("demo") as observer, NodeProcesses(observer.get_namespace(), quiet=True) as nodes:
        with closing(_camera(source, observer.get_namespace())) as camera:
            _log.info("Starting the nodes: %s", ", ".join(NODES))
            for node in NODES:
                nodes.start(node, parameters.get(node))
            demo = _Demo(observer, nodes)
            if isinstance(camera, PlayerNode):
                demo.play(camera)
            else:
                demo.walk(camera)
                demo.ask()
                demo.mark_goal(camera)
        if fault := observer.fault("speech"):
            _log.warning("Not said aloud: %s", fault)
    pictures = {output / name: picture for name, picture in demo.pictures.items()}
    for path, picture in pictures.items():
        path.write_bytes(cv2.imencode(".png", picture[..., ::-1])[1].tobytes())
    sounds = [path for path in sorted(output.glob("speech_*.wav")) if path.stat().st_mtime >= started]
    _log.info("Saved %s", ", ".join(map(str, [*pictures, *sounds])))


def _camera(source: Path | None, namespace: str) -> PlayerNode | DemoCamera:
    if source is None:
        return DemoCamera(namespace=namespace)
    return PlayerNode(namespace=namespace, parameter_overrides=[Parameter("source", value=str(source))])
