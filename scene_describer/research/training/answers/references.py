"""Fits the finder: a conditional logit over each phrase's candidates, with sparse weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from scene_describer.core.arrays import Array
from scene_describer.language.dialogue.cleaning import words_of
from scene_describer.language.dialogue.finding.clauses import WORDS, read_phrase
from scene_describer.language.dialogue.finding.finder import SHAPES, Finder
from scene_describer.language.dialogue.situation import Situation
from scene_describer.research.datasets.references import ReferringPhrase

_PENALTY, _SMOOTHING = 3.0, 0.05
"""A smoothed L1 penalty, since each cue has to do with only a few of the features."""
_ROUNDS = 2
"""Which object a landmark is depends on the weights, so the features are measured twice."""
_STARTS = dict(zip(SHAPES, np.cumsum([0, *map(np.prod, SHAPES.values())]), strict=False))
_WEIGHTS = int(sum(map(np.prod, SHAPES.values())))


@dataclass(frozen=True, eq=False)
class Choices:
    features: sparse.csr_matrix
    """One row for each candidate of each phrase."""
    starts: Array
    """Each phrase's first row."""
    right: Array

    def probabilities(self, weights: Array) -> Array:
        scores, counts = self.features @ weights, np.diff(self.starts, append=len(self.right))
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), counts))
        return odds / np.repeat(np.add.reduceat(odds, self.starts), counts)


def learn_finder(phrases: Sequence[ReferringPhrase]) -> Finder:
    weights = np.zeros(_WEIGHTS)
    for _ in range(_ROUNDS):
        choices = measure_choices(phrases, _finder(weights))
        weights = fit_weights(choices, weights)
    return _finder(weights)


def measure_choices(phrases: Sequence[ReferringPhrase], finder: Finder) -> Choices:
    blocks, right = [], []
    for _, group in groupby(phrases, key=lambda phrase: phrase.graph.scene.frame):
        about_one_scene = list(group)
        situation = Situation(about_one_scene[0].graph)
        for phrase in about_one_scene:
            read = read_phrase(words_of(phrase.text, situation.lexicon, WORDS), situation.lexicon)
            rows, terms = finder.measure(read, situation, situation.sure)
            block = np.zeros((len(rows), _WEIGHTS), np.float32)
            for table, row, features in terms:
                start = _STARTS[table] + row * features.shape[1]
                block[:, start : start + features.shape[1]] += features
            blocks.append(sparse.csr_matrix(block))
            right.append(situation.having([phrase.target])[rows])
    return Choices(sparse.vstack(blocks, "csr"), np.cumsum([0, *map(len, right[:-1])]), np.concatenate(right))


def fit_weights(choices: Choices, start: Array, used: Array | bool = True) -> Array:
    """A phrase whose object is not among its candidates teaches nothing."""
    counts = np.diff(choices.starts, append=len(choices.right))
    taught = np.repeat(np.logical_or.reduceat(choices.right, choices.starts) & used, counts)

    def loss(weights: Array) -> tuple[float, Array]:
        probabilities = choices.probabilities(weights)
        surprise = -np.log(probabilities[choices.right & taught] + 1e-12).sum()
        slope = choices.features.T @ ((probabilities - choices.right) * taught)
        lengths = np.hypot(weights, _SMOOTHING)
        return surprise + _PENALTY * lengths.sum(), slope + _PENALTY * weights / lengths

    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x


def _finder(weights: Array) -> Finder:
    tables = {
        name: weights[start:][: np.prod(SHAPES[name])].reshape(SHAPES[name])
        for name, start in _STARTS.items()
    }
    return Finder(tables)
