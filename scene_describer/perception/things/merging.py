"""Joins superpixels into things, the surest pairs first, weighing each pair anew as the segments grow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from scene_describer.core.arrays import Array
from scene_describer.perception.things.evidence import pair_evidence
from scene_describer.perception.things.segments import Segments

_THRESHOLDS = (0.97, 0.96, 0.94, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.5, 0.5, 0.5)
"""The probability that a pair needs in each round."""


@dataclass(frozen=True, eq=False)
class Round:
    segments: Segments
    owners: Array
    """For each superpixel, its segment."""
    pairs: Array
    evidence: Array
    probabilities: Array


def merge(segments: Segments, probability: Callable[[Array], Array]) -> Iterator[Round]:
    """Gives the state before each round that changes it, and last the result."""
    state = weighed(segments, np.arange(len(segments)), probability)
    yield state
    for threshold in _THRESHOLDS:
        if (groups := _groups(state, threshold)) is not None:
            state = weighed(state.segments.joined(groups), groups[state.owners], probability)
            yield state


def weighed(segments: Segments, owners: Array, probability: Callable[[Array], Array]) -> Round:
    pairs, evidence = pair_evidence(segments)
    return Round(segments, owners, pairs, evidence, probability(evidence))


def _groups(state: Round, threshold: float) -> Array | None:
    """A segment joins only its likeliest neighbour, so that a scrap between two things cannot bridge them."""
    count = len(state.segments)
    best = np.zeros(count)
    np.maximum.at(best, state.pairs.ravel(), np.tile(state.probabilities, 2))
    small, large = state.pairs[
        :, (state.probabilities > threshold) & (state.probabilities >= best[state.pairs[0]])
    ]
    if not len(small):
        return None
    return connected_components(
        coo_array((np.ones(len(small)), (small, large)), (count, count)), directed=False
    )[1]
