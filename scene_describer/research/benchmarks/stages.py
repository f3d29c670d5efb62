"""Splits the time of the product, as it runs, among its stages."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from scene_describer.mapping.odometry import Odometry
from scene_describer.perception.naming.namer import Namer
from scene_describer.perception.parser import VisualParser
from scene_describer.pipeline.estimator import SceneEstimator

STAGES: dict[str, tuple[type, tuple[str, ...]]] = {
    "odometry": (Odometry, ("pose",)),
    "gravity": (VisualParser, ("orient",)),
    "network": (VisualParser, ("encode",)),
    "cuboids, CRF, things on supports": (VisualParser, ("parse",)),
    "map": (SceneEstimator, ("estimate",)),
    "names": (Namer, ("look", "names")),
}
"""A stage's time is that of its methods, less that of the other stages which they call."""


@contextmanager
def timed_stages(clock: Callable[[], float] = time.perf_counter) -> Iterator[Counter[str]]:
    """The seconds of each stage add up in what it gives."""
    seconds: Any = Counter()
    running: list[str] = []

    def timed(stage: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            running.append(stage)
            start = clock()
            try:
                return method(*arguments, **options)
            finally:
                taken = clock() - start
                seconds[running.pop()] += taken
                if running:
                    seconds[running[-1]] -= taken

        return call

    with ExitStack() as patches:
        for stage, (owner, methods) in STAGES.items():
            for name in methods:
                patches.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        yield seconds
