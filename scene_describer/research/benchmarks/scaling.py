"""How time and memory grow with ten times the pixels, objects or frames."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import count, cycle, islice, product
from pathlib import Path

import cv2
import numpy as np

from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.geometry.upright import upright_rotation
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.storage import read_memory, write_memory
from scene_describer.mapping.tracker import Tracker
from scene_describer.perception.parser import VisualParser
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator
from scene_describer.pipeline.narrator import Narrator, Wording
from scene_describer.research.evaluation.reporting import Stopwatch
from scene_describer.sensors.user_arrays import frame_from_arrays

TIMES = 10

_FRAME_INTERVAL = 0.2
_ROOM_SPACING = 6.0
_MAPPED = 200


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
    yield "mapped objects", _with_map(frames, scenes, _MAPPED), _with_map(frames, scenes, TIMES * _MAPPED)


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
    length = times * len(frames)

    def work() -> None:
        odometry, tracker = Odometry(), Tracker()
        for number, (frame, scene) in enumerate(islice(cycle(zip(frames, scenes, strict=True)), length)):
            stamped = replace(frame, stamp=number * _FRAME_INTERVAL)
            tracker.update(stamped, scene, odometry.pose(stamped))

    return _cost(length, work, repeats=1)


def _with_map(frames: Sequence[Frame], scenes: Sequence[Scene], size: int) -> Cost:
    """The mean frame, to text but without the networks, in one hall that holds copies of the room."""
    parsed, stamps = {scene.frame: scene for scene in scenes}, count(0, _FRAME_INTERVAL)
    settings, narrator = EstimatorSettings(open_vocabulary=False), Narrator()
    estimator = SceneEstimator(settings, Odometry(), lambda _: lambda frame: parsed[frame.name])

    def lap() -> None:
        for frame in frames:
            narrator.observe(estimator.estimate(replace(frame, stamp=next(stamps))))
            narrator.description(Wording())

    lap()
    with tempfile.TemporaryDirectory() as folder:
        estimator.save_memory(path := Path(folder, "memory"))
        _fill(path, size)
        estimator.load_memory(path)
    cost = _cost(size, lap, repeats=2)
    return replace(cost, milliseconds=cost.milliseconds / len(frames))


def _fill(path: Path, size: int) -> None:
    stored = read_memory(path)
    tracks = stored.memories[-1].tracks
    originals, shift = [one for one in tracks if one.notable], np.eye(4)
    places = sorted(product(range(-20, 21), repeat=2), key=np.linalg.norm)[1:]
    for (x, y), original in islice(product(places, originals), size - len(tracks)):
        shift[:2, 3] = x * _ROOM_SPACING, y * _ROOM_SPACING
        tracks.append(replace(deepcopy(original), id=stored.next_id + len(tracks)))
        tracks[-1].shift(shift)
    write_memory(path, replace(stored, next_id=stored.next_id + size))
