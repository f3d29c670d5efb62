"""Times the way of a frame, stage by stage."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any, TypeVar

from scene_describer.graph.build import build_graph
from scene_describer.language.describer import describe
from scene_describer.perception.parser import VisualParser, interpret
from scene_describer.sensors.frame import Frame

WHOLE = "frame to text"

_Result = TypeVar("_Result")


class Stopwatch:
    def __init__(self) -> None:
        self._laps: dict[str, list[float]] = defaultdict(list)

    def time(self, name: str, work: Callable[..., _Result], *arguments: Any) -> _Result:
        start = time.perf_counter()
        result = work(*arguments)
        self._laps[name].append(time.perf_counter() - start)
        return result

    def milliseconds(self) -> dict[str, float]:
        """Medians, without the first lap, which pays for warming up."""
        return {name: 1000 * median(laps[1:]) for name, laps in self._laps.items()}


def time_stages(parser: VisualParser, frames: Sequence[Frame]) -> dict[str, float]:
    watch = Stopwatch()

    def frame_to_text(frame: Frame) -> None:
        cells = watch.time("gravity", parser.orient, frame)
        sight = watch.time("network", parser.see, frame, cells)
        scene = watch.time("cuboids, CRF, attributes", interpret, sight, parser.models)
        watch.time("words", describe, watch.time("graph", build_graph, scene))

    for frame in (frames[0], *frames):
        watch.time(WHOLE, frame_to_text, frame)
    return watch.milliseconds()


def time_peer(peer: Callable[[Any], object], frames: Sequence[Frame]) -> float:
    watch = Stopwatch()
    for frame in (frames[0], *frames):
        watch.time(WHOLE, peer, frame.color)
    return watch.milliseconds()[WHOLE]
