"""Guesses what an utterance is after, by a linear model over its word pairs and its words' meanings."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.mentions import spot_mentions

SHIPPED_INTENTS = Path(__file__).parents[2] / "models" / "intents.safetensors"
MEANING = "~"
"""Marks the feature that stands for a word's embedding, already multiplied by the model's weights."""
_OPENING_WEIGHT = 0.35
"""The first words say most of what kind of sentence it is, however long it goes on."""


def features_of(words: Sequence[str], lexicon: Lexicon) -> dict[str, float]:
    """Nouns are all alike in the word pairs, so that what is learned of a mug holds for a drill."""
    words = [word for word in words if word != ","]
    pattern = list(words)
    for mention in reversed(spot_mentions(words, lexicon)):
        pattern[mention.start : mention.end] = ["NOUN"]
    grams = {*pattern, *map(" ".join, pairwise(["^", *pattern, "$"]))}
    meanings = {MEANING + part for word in words for part in word.split("_")}
    return {
        "": 1.0,
        **{f"^ {' '.join(pattern[:length])} ...": _OPENING_WEIGHT for length in (1, 2, 3)},
        **dict.fromkeys(grams, len(grams) ** -0.5),
        **dict.fromkeys(meanings, max(len(meanings), 1) ** -0.5),
    }


@dataclass(frozen=True, eq=False)
class IntentModel:
    labels: Sequence[str]
    rows: Mapping[str, int]
    weights: Array
    """(features, labels)"""

    def classify(self, words: Sequence[str], lexicon: Lexicon, allowed: str = "") -> tuple[str, float]:
        """The likeliest label that matches the pattern `allowed`, and its probability among those."""
        known = {
            self.rows[name]: value for name, value in features_of(words, lexicon).items() if name in self.rows
        }
        scores = np.array([*known.values()]) @ self.weights[np.array([*known], int)]
        probabilities = softmax(
            np.where([bool(re.match(allowed, label)) for label in self.labels], scores, -np.inf)
        )
        return self.labels[probabilities.argmax()], float(probabilities.max())

    def knows_any(self, words: Sequence[str]) -> bool:
        return any(MEANING + part in self.rows for word in words for part in word.split("_"))

    def save(self, path: Path) -> None:
        step = float(np.abs(self.weights).max() / 127)
        about = {"labels": list(self.labels), "features": list(self.rows), "step": step}
        tensors = {"weights": np.round(self.weights / step).astype(np.int8)}
        save_file(tensors, path, {"version": "1", "about": json.dumps(about, separators=(",", ":"))})


@cache
def load_intents(path: Path = SHIPPED_INTENTS) -> IntentModel:
    with safe_open(path, "numpy") as file:
        about, weights = json.loads(file.metadata()["about"]), file.get_tensor("weights")
    rows = {name: row for row, name in enumerate(about["features"])}
    return IntentModel(about["labels"], rows, weights * np.float32(about["step"]))
