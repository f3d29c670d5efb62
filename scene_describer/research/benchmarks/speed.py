"""Times the way of a frame, stage by stage, beside other programs."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import Any, TypeVar

from tqdm import trange

from scene_describer.core.frame import Frame
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.perception.parser import VisualParser, interpret

WHOLE = "frame to text"

_FRAMES_A_TURN = 5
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
        """Medians."""
        return {name: 1000 * median(laps) for name, laps in self._laps.items()}


Turn = Callable[[Sequence[Frame], Stopwatch], None]
"""Does a contender's work on some frames."""


def race(contenders: Mapping[str, Turn], frames: Sequence[Frame]) -> dict[str, dict[str, float]]:
    """Milliseconds by contender and stage. They take turns, so a machine that slows down slows them all."""
    watches = {name: Stopwatch() for name in contenders}
    for start in trange(0, len(frames), _FRAMES_A_TURN, unit="round", disable=None):
        for name, turn in contenders.items():
            turn(frames[start : start + _FRAMES_A_TURN], watches[name])
    return {name: watch.milliseconds() for name, watch in watches.items()}


def parser_turn(parser: VisualParser) -> Turn:
    def frame_to_text(frame: Frame, watch: Stopwatch) -> None:
        cells = watch.time("gravity", parser.orient, frame)
        sight = watch.time("network", parser.see, frame, cells)
        scene = watch.time("cuboids, CRF, attributes", interpret, sight, parser.models)
        watch.time("words", describe, watch.time("graph", build_graph, scene))

    def turn(frames: Sequence[Frame], watch: Stopwatch) -> None:
        frame_to_text(frames[-1], Stopwatch())
        for frame in frames:
            watch.time(WHOLE, frame_to_text, frame, watch)

    return turn


def peer_turn(peer: Callable[[Any], object], every: int) -> Turn:
    """A slow peer is timed on only some of the frames."""

    def turn(frames: Sequence[Frame], watch: Stopwatch) -> None:
        peer(frames[-1].color)
        for frame in frames[::every]:
            watch.time(WHOLE, peer, frame.color)

    return turn
