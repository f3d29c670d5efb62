"""ROUGE-1, ROUGE-2 and ROUGE-SU4 (Lin 2004), without stemming or stop words."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from scene_describer.core.arrays import Array

METRICS = ("ROUGE-1", "ROUGE-2", "ROUGE-SU4")
_MAX_SKIP = 4


def rouge(candidate: str, references: Sequence[str]) -> Array:
    """Recall, precision and F (columns) of each metric (rows), averaged over the references."""
    said = _units(candidate)
    return np.mean([list(map(_score, said, _units(reference))) for reference in references], axis=0)


def _units(text: str) -> list[Counter[tuple[str, ...]]]:
    words = re.findall(r"[^\W_]+", text.lower())
    unigrams: Counter[tuple[str, ...]] = Counter((word,) for word in words)
    skips = Counter(
        (word, later) for at, word in enumerate(words) for later in words[at + 1 : at + 2 + _MAX_SKIP]
    )
    return [unigrams, Counter(pairwise(words)), unigrams + skips]


def _score(said: Counter[tuple[str, ...]], wanted: Counter[tuple[str, ...]]) -> tuple[float, float, float]:
    shared = (said & wanted).total()
    if not shared:
        return 0.0, 0.0, 0.0
    return shared / wanted.total(), shared / said.total(), 2 * shared / (wanted.total() + said.total())
