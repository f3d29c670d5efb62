"""How time and memory grow with ten times the pixels, objects or frames."""

import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import cv2
import numpy as np

from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.geometry.upright import upright_rotation
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.tracker import Tracker
from scene_describer.perception.parser import VisualParser
from scene_describer.research.evaluation.reporting import Stopwatch
from scene_describer.sensors.user_arrays import frame_from_arrays

TIMES = 10

_FRAME_INTERVAL = 0.2
_ROOM_SPACING = 6.0


@dataclass(frozen=True)
class Cost:
    size: int
    milliseconds: float
    peak_bytes: int
    """Of Python and NumPy, beyond what was held at the start."""


def measure_scaling(parser: VisualParser, frames: Sequence[Frame]) -> Iterator[tuple[str, Cost, Cost]]:
    """`frames` must be a loop that ends where it began, as the sample is."""
    scenes = [parser.parse(frame) for frame in frames]
    yield "pixels", _with_pixels(parser, frames[0], 1), _with_pixels(parser, frames[0], TIMES)
    yield "objects", _with_objects(scenes[0], 1), _with_objects(scenes[0], TIMES)
    yield "frames", _with_frames(frames, scenes, 1), _with_frames(frames, scenes, TIMES)


def _cost(size: int, work: Callable[[], object], repeats: int = 9) -> Cost:
    work()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    watch = Stopwatch()
    for _ in range(repeats):
        watch.time("work", work)
    return Cost(size, watch.ms("work"), peak)


def _with_pixels(parser: VisualParser, frame: Frame, times: int) -> Cost:
    """From arrays to text."""
    width, height = (round(side * times**0.5) for side in (frame.camera.width, frame.camera.height))
    color, depth = (
        cv2.resize(image, (width, height), interpolation=cv2.INTER_NEAREST)
        for image in (frame.color, frame.depth)
    )
    arrays = color, depth, frame.camera.resized(width, height)
    return _cost(width * height, lambda: describe(build_graph(parser.parse(frame_from_arrays(*arrays)))))


def _with_objects(scene: Scene, times: int) -> Cost:
    """The graph, a paragraph and an answer, for copies of a room side by side."""
    objects: list[SceneObject] = []
    for copy in range(times):
        shift = np.eye(4)
        shift[:3, 3] = copy * _ROOM_SPACING * upright_rotation(scene.up)[0]
        for thing in scene.objects:
            objects.append(replace(thing, id=len(objects), cuboid=thing.cuboid.transformed(shift)))

    def work() -> object:
        graph = build_graph(replace(scene, objects=tuple(objects)))
        return describe(graph), Answerer().ask(graph, "what is next to the sofa?")

    return _cost(len(objects), work)


def _with_frames(frames: Sequence[Frame], scenes: Sequence[Scene], times: int) -> Cost:
    """Odometry and memory, which are all that is kept from one frame to the next."""
    count = times * len(frames)

    def work() -> None:
        odometry, tracker = Odometry(), Tracker()
        for number, (frame, scene) in enumerate(islice(cycle(zip(frames, scenes, strict=True)), count)):
            stamped = replace(frame, stamp=number * _FRAME_INTERVAL)
            tracker.update(stamped, scene, odometry.pose(stamped))

    return _cost(count, work, repeats=1)
