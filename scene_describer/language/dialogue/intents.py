"""Guesses what an utterance is after, and what role each of its words has."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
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
ROLES = ("topical", "asked", "unwanted", "described")
"""A word may name what the utterance is about, belong to the request and not to a remark around it, name a
thing that is turned down, or be part of a description that stands for a noun."""
_SEEKING = re.compile("where|exists|need|command|distance|reach|detail|last-seen")
_SOCIAL = ("chat", "noted", "silence", "thanks", "greeting", "goodbye", "wrong")
_GENERAL_LABELS = 6
"""A word that is in the examples of this many labels may be said with any."""
_ALIKE = 0.55  # The cosine of two words' vectors.
_STEP = ".step"
"""Ends the name of the scales by which the rows of an 8-bit matrix are multiplied."""


@dataclass(frozen=True, eq=False)
class Guess:
    label: str
    probability: float
    roles: Mapping[str, Array]
    """For each of `ROLES`, each word's probability of having it."""
    seeking: float
    """The probability that it is after a thing, in one way or another."""
    social: float
    """The probability that it asks for nothing."""


class IntentModel:
    """A tuned sentence encoder, with one head on the mean of its pieces and one on each piece."""

    def __init__(
        self,
        labels: Sequence[str],
        pieces: Pieces,
        weights: Mapping[str, Array],
        taught: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        """`taught` has the words of each label's examples. An older file lacks them."""
        self.labels, self._pieces, self._weights = labels, pieces, weights
        self._taught = {label: frozenset(words) for label, words in (taught or {}).items()}
        uses = Counter(word for words in self._taught.values() for word in words)
        self._general = {word for word, count in uses.items() if count >= _GENERAL_LABELS}
        self._scores = lru_cache(maxsize=64)(self._run)

    def guess(self, words: Sequence[str], allowed: str = "") -> Guess:
        """The likeliest label that matches the pattern `allowed`, and its probability among those."""
        scores, roles = self._scores(tuple(words))
        possible = [bool(re.match(allowed, label)) for label in self.labels]
        probabilities = softmax(np.where(possible, scores, -np.inf))
        seeking = probabilities[[bool(_SEEKING.match(label)) for label in self.labels]].sum()
        social = probabilities[[label in _SOCIAL for label in self.labels]].sum()
        best = probabilities.argmax()
        return Guess(self.labels[best], float(probabilities[best]), roles, float(seeking), float(social))

    def is_foreign(self, word: str, label: str) -> bool:
        """Whether no such word was taught for the label. The network is sure of "how far is Easter?" too."""
        own = self._taught.get(label)
        if not own or word in own or word in self._general:
            return False
        vector = self.word_vector(word)
        return all(vector @ self.word_vector(one) < _ALIKE for one in own)

    def save(self, path: Path) -> None:
        tensors = {}
        for name, values in self._weights.items():
            if values.ndim == 2:
                step = tensors[name + _STEP] = np.abs(values).max(axis=1, keepdims=True) / 127 + 1e-12
                values = np.round(values / step).astype(np.int8)
            tensors[name] = np.ascontiguousarray(values)
        taught = {label: sorted(words) for label, words in self._taught.items()}
        about = {"labels": list(self.labels), "pieces": self._pieces.vocabulary, "taught": taught}
        save_file(tensors, path, {"version": "2", "about": json.dumps(about, separators=(",", ":"))})

    @with_one_blas_thread
    def _run(self, words: tuple[str, ...]) -> tuple[Array, dict[str, Array]]:
        weights, (rows, owners) = self._weights, self._pieces.split(words)
        states = encode(weights, rows)
        mean = states.mean(axis=0)
        chances = expit(states @ weights["topic.weight"].T + weights["topic.bias"])
        roles = np.zeros((len(words) + 1, len(ROLES)))
        np.maximum.at(
            roles[:, : chances.shape[1]], owners, chances
        )  # A file of version 1 has the first only.
        scores = weights["intent.weight"] @ (mean / np.linalg.norm(mean))
        return scores, dict(zip(ROLES, roles[:-1].T, strict=True))

    def word_vector(self, word: str) -> Array:
        """Of unit length. Training leaves these as they were, so that like words stay close."""
        vector = self._weights["embeddings.word_embeddings.weight"][self._pieces.split([word])[0][1:-1]].sum(
            axis=0
        )
        return vector / (np.linalg.norm(vector) + 1e-9)


@cache
def load_intents(path: Path = SHIPPED_INTENTS) -> IntentModel:
    with safe_open(path, "numpy") as file:
        about, names = json.loads(file.metadata()["about"]), file.keys()
        weights = {name: file.get_tensor(name) for name in names}
    for name in [name for name in weights if name.endswith(_STEP)]:
        weights[name.removesuffix(_STEP)] = weights[name.removesuffix(_STEP)] * weights.pop(name)
    return IntentModel(about["labels"], Pieces(about["pieces"]), weights, about.get("taught"))
