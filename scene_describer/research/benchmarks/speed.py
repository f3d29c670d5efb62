"""Times the way of a frame, stage by stage, beside other programs."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from scene_describer.core.frame import Frame
from scene_describer.research.benchmarks.stages import STAGES, timed_stages
from scene_describer.research.evaluation.reporting import Stopwatch

WORDS, WHOLE, PROCESSOR = "words", "frame to text", "processor time"

_STILLS_A_TURN, _WALK_FRAMES_A_TURN = 5, 50


@dataclass(frozen=True)
class Contender:
    work: Callable[[Frame], object]
    frames_a_turn: int | None = None
    """A peer takes as long for any frame, so a few will do. None is all."""
    warm_up: bool = True
    """Before each turn, for the caches that the others have emptied. A walk's frame cannot be repeated."""


def race(contenders: Mapping[str, Contender], frames: Iterable[Frame], walk: bool) -> dict[str, Stopwatch]:
    """They take turns, so a machine that slows down slows them all. Decoding is not timed."""
    watches, waiting = {name: Stopwatch() for name in contenders}, iter(frames)
    with timed_stages() as seconds:
        while turn := list(islice(waiting, _WALK_FRAMES_A_TURN if walk else _STILLS_A_TURN)):
            for name, contender in contenders.items():
                if contender.warm_up:
                    contender.work(turn[-1])
                for frame in turn[: contender.frames_a_turn]:
                    seconds.clear()
                    watch, used = watches[name], time.process_time()
                    watch.time(WHOLE, contender.work, frame)
                    watch.laps[PROCESSOR].append(time.process_time() - used)
                    watch.laps[WORDS].append(watch.laps[WHOLE][-1] - sum(seconds.values()))
                    for stage in STAGES:
                        watch.laps[stage].append(seconds[stage])
    return watches
