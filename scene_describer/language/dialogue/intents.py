"""Guesses what an utterance is after, and which of its words name the thing that it is about."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.special import expit, softmax

from scene_describer.core.arrays import Array
from scene_describer.language.dialogue.sentence_encoder import Pieces, encode
from scene_describer.perception.threads import with_one_blas_thread

SHIPPED_INTENTS = Path(__file__).parents[2] / "models" / "intents.safetensors"
_SEEKING = re.compile("where|exists|need|command|distance|detail|last-seen")
_STEP = ".step"
"""Ends the name of the scales by which the rows of an 8-bit matrix are multiplied."""


@dataclass(frozen=True, eq=False)
class Guess:
    label: str
    probability: float
    topical: Array
    """For each word, the probability that it names what the utterance is about."""
    seeking: float
    """The probability that it is after a thing, in one way or another."""


class IntentModel:
    """A tuned sentence encoder, with one head on the mean of its pieces and one on each piece."""

    def __init__(self, labels: Sequence[str], pieces: Pieces, weights: Mapping[str, Array]) -> None:
        self.labels, self._pieces, self._weights = labels, pieces, weights
        self._scores = lru_cache(maxsize=64)(self._run)

    def guess(self, words: Sequence[str], allowed: str = "") -> Guess:
        """The likeliest label that matches the pattern `allowed`, and its probability among those."""
        scores, topical = self._scores(tuple(words))
        possible = [bool(re.match(allowed, label)) for label in self.labels]
        probabilities = softmax(np.where(possible, scores, -np.inf))
        seeking = probabilities[[bool(_SEEKING.match(label)) for label in self.labels]].sum()
        return Guess(self.labels[probabilities.argmax()], float(probabilities.max()), topical, float(seeking))

    def save(self, path: Path) -> None:
        tensors = {}
        for name, values in self._weights.items():
            if values.ndim == 2:
                step = tensors[name + _STEP] = np.abs(values).max(axis=1, keepdims=True) / 127 + 1e-12
                values = np.round(values / step).astype(np.int8)
            tensors[name] = np.ascontiguousarray(values)
        about = {"labels": list(self.labels), "pieces": self._pieces.vocabulary}
        save_file(tensors, path, {"version": "1", "about": json.dumps(about, separators=(",", ":"))})

    @with_one_blas_thread
    def _run(self, words: tuple[str, ...]) -> tuple[Array, Array]:
        weights, (rows, owners) = self._weights, self._pieces.split(words)
        states = encode(weights, rows)
        mean = states.mean(axis=0)
        topical = np.zeros(len(words) + 1)
        np.maximum.at(topical, owners, expit(states @ weights["topic.weight"][0] + weights["topic.bias"]))
        return weights["intent.weight"] @ (mean / np.linalg.norm(mean)), topical[:-1]


@cache
def load_intents(path: Path = SHIPPED_INTENTS) -> IntentModel:
    with safe_open(path, "numpy") as file:
        about, names = json.loads(file.metadata()["about"]), file.keys()
        weights = {name: file.get_tensor(name) for name in names}
    for name in [name for name in weights if name.endswith(_STEP)]:
        weights[name.removesuffix(_STEP)] = weights[name.removesuffix(_STEP)] * weights.pop(name)
    return IntentModel(about["labels"], Pieces(about["pieces"]), weights)
