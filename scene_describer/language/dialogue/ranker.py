"""Scores the possible answers to a question as the people who wrote DAQUAR would, without torch.

Each option gets a score from its measurements. A further option, "none of these", gets a score and a spread
over all answer words from the question's tokens. Several such networks are averaged.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.language.dialogue.evidence import FEATURES, Evidence, gather
from scene_describer.language.dialogue.query import Query
from scene_describer.language.dialogue.situation import Grounding

SHIPPED_RANKER = Path(__file__).parents[2] / "models" / "answers.safetensors"
OTHER = ""
"""Stands for every token, name or answer that was too rare to learn."""
_VERSION = "1"


@dataclass(frozen=True)
class Vocabulary:
    tokens: tuple[str, ...]
    cues: tuple[str, ...]
    names: tuple[str, ...]
    answers: tuple[str, ...]
    """A set of words is written with commas."""

    def encode(self, evidence: Evidence) -> tuple[list[int], list[int], list[int]]:
        """The rows of the known tokens and cues, and of every option's name."""
        tokens, cues, names = self._rows
        return (
            [tokens[token] for token in evidence.tokens if token in tokens],
            [cues[cue] for cue in evidence.cues if cue in cues],
            [names.get(name, names[OTHER]) for name in evidence.names],
        )

    @cached_property
    def _rows(self) -> list[dict[str, int]]:
        return [
            {word: row for row, word in enumerate(words)} for words in (self.tokens, self.cues, self.names)
        ]


@dataclass(frozen=True, eq=False)
class Scores:
    indices: Array
    """Each option's object."""
    options: Array
    """The chance that each option is the one meant."""
    answers: Mapping[str, float]
    """The chance of each answer, from all options and from what is usual."""


@dataclass(frozen=True, eq=False)
class Ranker:
    vocabulary: Vocabulary
    weights: Mapping[str, Array]
    """Each with the networks along its first axis."""
    threshold: float
    """The chance below which a short answer is withheld."""

    def rank(self, query: Query, grounding: Grounding) -> Scores:
        """Kept with the grounding, since a guess needs the scores that the answer needed."""
        if query not in grounding.scores:
            grounding.scores[query] = self.score(gather(query, grounding))
        return grounding.scores[query]

    def score(self, evidence: Evidence) -> Scores:
        weights = self.weights
        tokens, cues, names = self.vocabulary.encode(evidence)
        question = np.maximum(weights["tokens"][:, tokens].sum(axis=1, keepdims=True), 0)
        usual = question @ weights["usual"] + weights["usual_bias"]
        asked = weights["cues"][:, cues].sum(axis=1, keepdims=True)
        hidden = np.maximum(evidence.features @ weights["features"] + weights["names"][:, names] + asked, 0)
        hidden = np.maximum(hidden @ weights["hidden"] + weights["hidden_bias"], 0)
        fit = (weights["suited"][:, names] * question).sum(axis=-1)
        logits = (hidden @ weights["score"])[..., 0] + fit
        chances = softmax(np.concatenate([logits, usual[..., -1]], axis=1), axis=-1)
        words = softmax(np.concatenate([weights["words"][:, names], usual[..., :-1]], axis=1), axis=-1)
        answers = (chances[:, None] @ words).mean(axis=(0, 1))
        by_word = dict(zip(self.vocabulary.answers, answers.tolist(), strict=True))
        del by_word[OTHER]
        return Scores(evidence.indices, chances[:, :-1].mean(axis=0), by_word)

    def save(self, path: Path) -> None:
        about = {**asdict(self.vocabulary), "threshold": self.threshold}
        halved = {name: np.ascontiguousarray(values, np.float16) for name, values in self.weights.items()}
        path.write_bytes(save(halved, {"version": _VERSION, "about": json.dumps(about)}))


def load_ranker(path: Path | None = None) -> Ranker:
    return _shipped() if path is None else _read(path)


@cache
def _shipped() -> Ranker:
    return _read(SHIPPED_RANKER)


def _read(path: Path) -> Ranker:
    try:
        with safe_open(path, "numpy") as file:
            metadata, names = file.metadata() or {}, file.keys()
            weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} is not an answer model: {error}") from None
    if (
        metadata.get("version") != _VERSION
        or "features" not in weights
        or weights["features"].shape[1] != FEATURES
    ):
        raise InputError(f"{path} is not an answer model of version {_VERSION}; run `train answers`")
    about = json.loads(metadata["about"])
    lists: Sequence[tuple[str, ...]] = [tuple(about[key]) for key in ("tokens", "cues", "names", "answers")]
    return Ranker(Vocabulary(*lists), weights, about["threshold"])
