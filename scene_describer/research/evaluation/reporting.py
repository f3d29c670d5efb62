"""What the reports of all measures share."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from scene_describer.core.arrays import Array

_DRAWS = 2000
_Result = TypeVar("_Result")


class Stopwatch:
    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self.laps: dict[str, list[float]] = defaultdict(list)

    def time(self, name: str, work: Callable[..., _Result], *arguments: Any) -> _Result:
        start = self._clock()
        result = work(*arguments)
        self.laps[name].append(self._clock() - start)
        return result

    def ms(self, name: str, percentile: float = 50) -> float:
        return 1000 * float(np.percentile(self.laps[name], percentile))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def bootstrap_interval(values: Array) -> tuple[Array, Array]:
    """The 95% interval of the mean over the first axis."""
    random = np.random.default_rng(0)
    means = [values[random.integers(len(values), size=len(values))].mean(axis=0) for _ in range(_DRAWS)]
    low, high = np.percentile(means, (2.5, 97.5), axis=0)
    return low, high
