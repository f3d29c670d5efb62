"""A 30 Hz camera that shows the sample at rest, with a box or a person before it, or a walk."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from threading import Event, Thread

import numpy as np
from rclpy.node import Node

from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.ros.camera.frame_publisher import CameraMessages, FramePublisher, to_camera_messages
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.source import Source
from scene_describer.sensors.sources import open_source

RATE = 30
_WALK_SECONDS = 20  # Of a recording, which is held in memory.
_PERSONS_PLACE = 3.3, 2.9  # In the sample's room, two metres from the camera.
_NOISY_COPIES = 7


def _with_noise(frame: Frame, random: np.random.Generator) -> Frame:
    color = (frame.color + random.normal(0, 2, frame.color.shape)).clip(0, 255).astype(np.uint8)
    # A Kinect's depth noise grows with the square of the range.
    depth = frame.depth + random.normal(0, 0.0015, frame.depth.shape) * frame.depth**2
    return replace(frame, color=color, depth=depth.astype(np.float32))


def _with_box(frame: Frame) -> Frame:
    color, depth = frame.color.copy(), frame.depth.copy()
    side = len(depth) // 8
    place = np.s_[-side * 5 // 3 : -side * 2 // 3, side * 4 // 3 : side * 7 // 3]
    color[place], depth[place] = (30, 70, 200), max(np.median(depth[place]) - 0.3, 0.3)
    return replace(frame, color=color, depth=depth)


def _with_person(frames: Sequence[Frame]) -> Iterator[Frame]:
    from scene_describer.research.rendering.renderer import Renderer
    from scene_describer.research.rendering.rooms import SIZE, standing

    person = standing("person", "Reallusion/male01", *_PERSONS_PLACE)
    color, depth, _ = Renderer(person.parts, SIZE, 0.25, 1).render(frames[0].camera, np.array(frames[0].pose))
    for frame in frames:
        painted = np.where(depth[..., None] > 0, 255 * color, frame.color).astype(np.uint8)
        yield replace(frame, color=painted, depth=np.where(depth > 0, depth, frame.depth).astype(np.float32))


def _there_and_back(frames: Iterable[Frame]) -> list[CameraMessages]:
    """At its own speed. Each tick shows the latest frame, so a slow recording repeats them."""
    ticks: list[CameraMessages] = []
    start = None
    for frame in frames:
        if frame.stamp is None:
            raise InputError("a walk needs stamps; give --fps")
        start = frame.stamp if start is None else start
        if frame.stamp - start > _WALK_SECONDS:
            break
        ticks += [to_camera_messages(frame)] * (round((frame.stamp - start) * RATE) + 1 - len(ticks))
    return ticks + ticks[::-1]


class BenchCamera:
    def __init__(self, node: Node) -> None:
        self.first_frame, random = next(iter(open_source(SAMPLE))), np.random.default_rng(0)
        self.publisher = FramePublisher(node)
        self.clip: str | None = "still"
        """A key of the clips, or None while the camera is off."""
        self.sent = 0
        self._still = [_with_noise(self.first_frame, random) for _ in range(_NOISY_COPIES)]
        self._clips = {
            "still": [to_camera_messages(frame) for frame in self._still],
            "box": [to_camera_messages(_with_box(frame)) for frame in self._still],
        }
        self._closed = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def add_person(self) -> None:
        self._clips["person"] = [to_camera_messages(frame) for frame in _with_person(self._still)]

    def add_walk(self, frames: Source) -> float:
        """Gives the seconds that it takes."""
        first = next(iter(frames))
        self._clips["walk's start"] = [to_camera_messages(first)]
        self._clips["walk's start with a box"] = [to_camera_messages(_with_box(first))]
        self._clips["walk"] = _there_and_back(frames)
        return len(self._clips["walk"]) / RATE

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
