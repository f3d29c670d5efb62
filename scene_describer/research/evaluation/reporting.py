"""What the reports of all measures share."""

from collections.abc import Iterable, Sequence

import numpy as np

from scene_describer.core.arrays import Array

_DRAWS = 2000


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def bootstrap_interval(values: Array) -> tuple[Array, Array]:
    """The 95% interval of the mean over the first axis."""
    random = np.random.default_rng(0)
    means = [values[random.integers(len(values), size=len(values))].mean(axis=0) for _ in range(_DRAWS)]
    low, high = np.percentile(means, (2.5, 97.5), axis=0)
    return low, high
