"""How time and memory grow with ten times the pixels, objects or frames."""

import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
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
from scene_describer.sensors.user_arrays import frame_from_arrays

TIMES = 10

_FRAME_INTERVAL = 0.2
_ROOM_SPACING = 6.0


@dataclass(frozen=True)
class Cost:
    size: int
    seconds: float
    peak_bytes: int
    """Of Python and NumPy, beyond what was held at the start."""


def measure_scaling(parser: VisualParser, frames: Sequence[Frame]) -> Iterator[tuple[str, Cost, Cost]]:
    """`frames` must be a loop that ends where it began, as the sample is."""
    scenes = [parser.parse(frame) for frame in frames]
    for name, job, repeats in (
        ("pixels", partial(_with_pixels, parser, frames[0]), 9),
        ("objects", partial(_with_objects, scenes[0]), 9),
        ("frames", partial(_with_frames, frames, scenes), 1),
    ):
        yield name, _cost(*job(1), repeats), _cost(*job(TIMES), repeats)


def _cost(size: int, work: Callable[[], object], repeats: int) -> Cost:
    work()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    laps = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        laps.append(time.perf_counter() - start)
    return Cost(size, float(np.median(laps)), peak)


def _with_pixels(parser: VisualParser, frame: Frame, times: int) -> tuple[int, Callable[[], object]]:
    """From arrays to text."""
    width, height = (round(side * times**0.5) for side in (frame.camera.width, frame.camera.height))
    color, depth = (
        cv2.resize(image, (width, height), interpolation=cv2.INTER_NEAREST)
        for image in (frame.color, frame.depth)
    )
    camera = frame.camera.resized(width, height)
    return width * height, lambda: describe(
        build_graph(parser.parse(frame_from_arrays(color, depth, camera)))
    )


def _with_objects(scene: Scene, times: int) -> tuple[int, Callable[[], object]]:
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

    return len(objects), work


def _with_frames(
    frames: Sequence[Frame], scenes: Sequence[Scene], times: int
) -> tuple[int, Callable[[], object]]:
    """Odometry and memory, which are all that is kept from one frame to the next."""
    count = times * len(frames)

    def work() -> None:
        odometry, tracker = Odometry(), Tracker()
        for number, (frame, scene) in enumerate(islice(cycle(zip(frames, scenes, strict=True)), count)):
            stamped = replace(frame, stamp=number * _FRAME_INTERVAL)
            tracker.update(stamped, scene, odometry.pose(stamped))

    return count, work
