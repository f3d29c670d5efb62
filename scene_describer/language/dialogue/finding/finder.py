"""Gives each candidate for a phrase a probability: a softmax, with a weight for each cue and feature."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kind_named
from scene_describer.graph.measurements import centers
from scene_describer.language.dialogue.finding.clauses import QUALITY_CUES, RELATION_CUES, Phrase
from scene_describer.language.dialogue.finding.features import (
    NTH_IN_ROW,
    OWN_FEATURES,
    PAIR_FEATURES,
    facing_direction,
    own_features,
    pair_features,
)
from scene_describer.language.dialogue.situation import Situation

SHIPPED_FINDER = Path(__file__).parents[3] / "models" / "references.safetensors"
SAME_NAME, SAME_KIND, FINER, STAND_IN, RELATED, UNRELATED = range(6)
"""How well an object answers to a noun."""
SHAPES = {
    "qualities": (len(QUALITY_CUES), OWN_FEATURES),
    "relations": (len(RELATION_CUES), PAIR_FEATURES),
    "nouns": (1, UNRELATED + 1),
}
COMMITTED = 0.65
"""The probability from which it commits to an object, rather than asking back."""
_COUNTED_ALONG_ROW, _IN_ROW = 3.0, ["qualities", QUALITY_CUES.index("in-row")]
"""The log odds of being "the second from the left". It is set by hand, since few phrases count so."""
_SURE_COLOR = 2.0
"""The log odds that a sure colour adds. It is set by hand, since ScanNet has only likely colours."""
_RIVAL_ODDS = 0.3
"""A landmark that is less likely than this beside the best is not the one meant."""

Term = tuple[str, int, Array]
"""A table of weights, one of its rows, and the (candidates, features) that this row multiplies."""


@dataclass(frozen=True, eq=False)
class Finder:
    weights: Mapping[str, Array]

    def rank(
        self, phrase: Phrase | None, situation: Situation, pool: Array, among: Array | None = None
    ) -> tuple[Array, Array]:
        """The candidates' rows, the best first, and their probabilities.

        Landmarks come from the non-empty mask `pool`, and so do candidates unless `among` gives them.
        """
        rows, terms = self.measure(phrase or Phrase(), situation, pool, among)
        scores = sum(features @ self.weights[table][row] for table, row, features in terms)
        scores += sum(
            _COUNTED_ALONG_ROW * features[:, NTH_IN_ROW] for *row, features in terms if row == _IN_ROW
        )
        if phrase and phrase.colors:
            sure = np.array([not phrase.colors.isdisjoint(situation.objects[row].attributes) for row in rows])
            scores += _SURE_COLOR * dict(phrase.qualities)["color"] * sure
        probabilities = softmax(scores)
        order = np.argsort(-probabilities, kind="stable")
        return rows[order], probabilities[order]

    def measure(
        self, phrase: Phrase, situation: Situation, pool: Array, among: Array | None = None
    ) -> tuple[Array, list[Term]]:
        matches = np.where(
            pool if among is None else among, noun_matches(phrase.noun, situation), UNRELATED + 1
        )
        rows = np.flatnonzero(
            matches <= max(matches.min(), STAND_IN if (matches <= FINER).sum() < 2 else FINER)
        )
        stated = self._heading(phrase, situation, pool, rows)
        heading = stated or np.exp(1j * np.angle(centers(situation.boxes)[rows].mean()))
        own = own_features(situation, rows, phrase, heading)
        terms = [("nouns", 0, np.eye(UNRELATED + 1)[matches[rows]])]
        terms += [
            ("qualities", QUALITY_CUES.index(cue), sign * own)
            for cue, sign in (*phrase.qualities, ("any", 1))
        ]
        for clause in phrase.clauses:
            landmarks = self._meant(clause.landmark, situation, pool)
            if landmarks.any():
                others = self._meant(clause.second, situation, pool) if clause.second else landmarks
                others = others & (clause.cue == "between")
                pair = pair_features(situation, rows, landmarks, others, phrase, stated)
                cues = {clause.cue: clause.sign * (0.5 if clause.nested else 1), "any": clause.sign}
                cues |= {"not": clause.sign < 0, "nested": clause.nested}
                terms += [
                    ("relations", RELATION_CUES.index(cue), share * pair)
                    for cue, share in cues.items()
                    if share
                ]
        return rows, terms

    def save(self, path: Path) -> None:
        save_file(
            {name: values.astype(np.float32) for name, values in self.weights.items()}, path, {"version": "1"}
        )

    def _meant(self, landmark: Phrase, situation: Situation, pool: Array) -> Array:
        """The mask of the objects that a landmark may be."""
        matches = np.where(pool, noun_matches(landmark.noun, situation), UNRELATED)
        found = matches <= min(max(matches.min(), FINER), RELATED)
        if found.sum() > 1 and (landmark.qualities or landmark.clauses):
            rows, probabilities = self.rank(landmark, situation, pool)
            found = np.isin(np.arange(len(pool)), rows[probabilities >= _RIVAL_ODDS * probabilities[0]])
        return found

    def _heading(self, phrase: Phrase, situation: Situation, pool: Array, rows: Array) -> complex | None:
        """The direction in which the speaker says to look, if any."""
        spots = centers(situation.boxes)
        ahead = np.flatnonzero(self._meant(phrase.facing, situation, pool)) if phrase.facing else rows[:0]
        behind = (
            np.flatnonzero(self._meant(phrase.seen_from, situation, pool)) if phrase.seen_from else rows[:0]
        )
        if len(ahead):
            nearness = np.exp(-np.abs(spots[ahead] - spots[rows].mean()))
            return np.exp(1j * np.angle(facing_direction(situation, ahead) @ nearness))
        if len(behind):
            return np.exp(1j * np.angle(spots[rows].mean() - spots[behind].mean()))
        return None


def noun_matches(noun: str, situation: Situation) -> Array:
    """For each object, one of SAME_NAME to UNRELATED."""
    meaning, kind = situation.lexicon.meaning(noun), kind_named(noun)
    matches = np.full(len(situation.objects), UNRELATED)
    for row, (name, one) in enumerate(
        zip(situation.names, situation.objects, strict=True) if meaning else ()
    ):
        word = one.kind.words[0]
        known = kind is not None and not one.kind.is_root
        if situation.lexicon.forms.get(name) == noun:
            matches[row] = SAME_NAME
        elif known and one.kind is kind:
            matches[row] = SAME_KIND
        elif meaning and not meaning.names.isdisjoint((name, word)):
            matches[row] = FINER
        elif meaning and word in meaning.loose_names:
            matches[row] = STAND_IN
        elif not set(noun.split()).isdisjoint(name.split()) or (
            known and kind and _are_related(one.kind.lineage, kind.lineage)
        ):
            matches[row] = RELATED
    return matches


def _are_related(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Parent and child, or siblings under something finer than furniture or a container."""
    return first[0] in second or len(set(first) & set(second)) > 2


@cache
def load_finder(path: Path = SHIPPED_FINDER) -> Finder:
    return Finder(load_file(path))
