"""A 30 Hz camera that shows the sample: at rest, panning, or with a box put before it."""

import time
from dataclasses import replace
from threading import Event, Thread
from typing import Any

import numpy as np
from rclpy.node import Node

from scene_describer.core.frame import Frame
from scene_describer.ros.camera.frame_publisher import FramePublisher, to_camera_messages
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.sources import open_source

RATE = 30
_TICKS_PER_SAMPLE_FRAME = 6
_NOISY_COPIES = 7


def _with_noise(frame: Frame, random: np.random.Generator) -> Frame:
    color = (frame.color + random.normal(0, 2, frame.color.shape)).clip(0, 255).astype(np.uint8)
    # A Kinect's depth noise grows with the square of the range.
    depth = frame.depth + random.normal(0, 0.0015, frame.depth.shape) * frame.depth**2
    return replace(frame, color=color, depth=depth.astype(np.float32))


def _with_box(frame: Frame) -> Frame:
    color, depth = frame.color.copy(), frame.depth.copy()
    place = np.s_[380:440, 80:140]
    color[place], depth[place] = (30, 70, 200), np.median(depth[place]) - 0.3
    return replace(frame, color=color, depth=depth)


class BenchCamera:
    def __init__(self, node: Node) -> None:
        frames, random = list(open_source(SAMPLE)), np.random.default_rng(0)
        self.first_frame = frames[0]
        self.publisher = FramePublisher(node)
        self.clip: str | None = "still"
        """A key of the clips, or None while the camera is off."""
        self.sent = 0
        still = [_with_noise(frames[0], random) for _ in range(_NOISY_COPIES)]
        self._clips: dict[str, list[Any]] = {
            "still": [to_camera_messages(frame) for frame in still],
            "box": [to_camera_messages(_with_box(frame)) for frame in still],
            "pan": [each for each in map(to_camera_messages, frames) for _ in range(_TICKS_PER_SAMPLE_FRAME)],
        }
        self._closed = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        due, showing, position = time.monotonic(), self.clip, 0
        while not self._closed.wait(due - time.monotonic()):
            due = max(due + 1 / RATE, time.monotonic())
            position, showing = position + 1 if showing == self.clip else 0, self.clip
            if showing:
                self.publisher.publish(self._clips[showing][position % len(self._clips[showing])])
                self.sent += 1
