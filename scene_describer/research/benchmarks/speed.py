"""Times the way of a frame, stage by stage, beside other programs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tqdm import trange

from scene_describer.core.frame import Frame
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.perception.naming.embedder import Embedder
from scene_describer.perception.naming.namer import Namer
from scene_describer.perception.parser import VisualParser, interpret
from scene_describer.perception.sources import built_in_sources
from scene_describer.research.evaluation.reporting import Stopwatch

WHOLE = "frame to text"

_FRAMES_A_TURN = 5

Contender = tuple[Callable[[Frame, Stopwatch], object], int]
"""Its work on a frame, and its stride: a slow peer is timed on only some of the frames."""


def race(contenders: Mapping[str, Contender], frames: Sequence[Frame]) -> dict[str, dict[str, float]]:
    """Milliseconds by contender and stage. They take turns, so a machine that slows down slows them all."""
    watches = {name: Stopwatch() for name in contenders}
    for start in trange(0, len(frames), _FRAMES_A_TURN, unit="round", disable=None):
        turn = frames[start : start + _FRAMES_A_TURN]
        for name, (work, stride) in contenders.items():
            work(turn[-1], Stopwatch())  # Warms the caches that the last contender emptied.
            for frame in turn[::stride]:
                watches[name].time(WHOLE, work, frame, watches[name])
    return {name: {stage: watch.ms(stage) for stage in watch.laps} for name, watch in watches.items()}


def parser_contender(parser: VisualParser, device: str) -> Contender:
    sources, namer = built_in_sources(parser.models.categories), Namer(Embedder(None, device, live=False))

    def frame_to_text(frame: Frame, watch: Stopwatch) -> None:
        cells = watch.time("gravity", parser.orient, frame)
        encoded = watch.time("network", parser.encode, frame, cells)
        scene = watch.time(
            "cuboids, CRF, things on supports", interpret, encoded, parser.models, False, sources
        )
        scene = watch.time("names", namer.named_still, replace(frame, stamp=None), scene)
        watch.time("words", describe, watch.time("graph", build_graph, scene))

    return frame_to_text, 1
