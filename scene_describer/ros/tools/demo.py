"""Plays the sample through the five nodes, each in a process of its own."""

import logging
import time
from functools import partial
from pathlib import Path

import cv2
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, String

from scene_describer.ros.camera.presets import PLAYER_TOPICS
from scene_describer.ros.nodes.player import PlayerNode
from scene_describer.ros.runtime.base_node import LATCHED
from scene_describer.ros.runtime.middleware import stay_on_localhost
from scene_describer.ros.tools.observer import Observer, observing
from scene_describer.ros.tools.processes import NODES, NodeProcesses
from scene_describer.sensors.images import decode_color

_TIMEOUT = 900.0  # Seconds. The first run downloads the backbone.
_IDLE_TIME = 1.5  # Seconds without speech after which no more is expected.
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

    def complete(self) -> bool:
        quiet = not self._speaking and time.monotonic() - self._active_at > _IDLE_TIME
        return quiet and self.said > 0 and self.overlay is not None

    def _on_text(self, text: String) -> None:
        print(text.data, flush=True)
        self.said += 1
        self._active_at = time.monotonic()

    def _on_speaking(self, speaking: Bool) -> None:
        self._speaking, self._active_at = speaking.data, time.monotonic()

    def _on_overlay(self, overlay: Image) -> None:
        self.overlay = overlay


def run_demo(output: Path, source: Path | None = None) -> None:
    output.mkdir(parents=True, exist_ok=True)
    stay_on_localhost()
    started = time.time()
    parameters: dict[str, dict[str, object]] = {
        "rgbd_sync": {**PLAYER_TOPICS},
        "perception": {"imu_topic": "none"},
        "speech": {"wav_folder": str(output.resolve())},
    }
    with observing("demo") as observer, NodeProcesses(observer.get_namespace(), quiet=True) as nodes:
        player = PlayerNode(
            namespace=observer.get_namespace(),
            parameter_overrides=[Parameter("source", value=str(source or ""))],
        )
        observer.node_executor.add_node(player)
        try:
            _log.info("Starting the nodes: %s", ", ".join(NODES))
            for node in NODES:
                nodes.start(node, parameters.get(node))
            outputs = _Outputs(observer)
            observer.expect("the recording to end", player.finished.is_set, nodes, _TIMEOUT)
            observer.expect("the description", outputs.complete, nodes, _TIMEOUT)
        finally:
            player.close()
        if fault := observer.fault("speech"):
            _log.warning("Not said aloud: %s", fault)
    picture = output / "overlay.png"
    picture.write_bytes(cv2.imencode(".png", decode_color(outputs.overlay)[..., ::-1])[1].tobytes())
    sounds = [path for path in sorted(output.glob("speech_*.wav")) if path.stat().st_mtime >= started]
    _log.info("Saved %s", ", ".join(map(str, [picture, *sounds])))
