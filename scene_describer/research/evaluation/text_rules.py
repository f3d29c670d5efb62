"""Checks the relation rules against what people mean, by their questions ("what is behind the sofa?")."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_describer.core.scene import Scene
from scene_describer.graph.measurements import upright_boxes
from scene_describer.graph.relations import RELATIONS, Arrangement

_WORDINGS = {
    "to-left-of": r"(?:(?:on|to|at) the )?left (?:side )?of",
    "to-right-of": r"(?:(?:on|to|at) the )?right (?:side )?of",
    "in-front-of": r"in front of",
    "behind": r"behind",
    "on-top-of": r"on(?: top of)?",
    "above": r"above",
    "under": r"under|below|beneath",
    "next-to": r"next to|beside",
    "near": r"near|close to",
}
_OPPOSITES = [("to-left-of", "to-right-of"), ("in-front-of", "behind"), ("above", "under")]
_OPPOSITE = {**dict(_OPPOSITES), **{second: first for first, second in _OPPOSITES}, "on-top-of": "under"}
_QUESTION = (
    r"what (?:is|are)(?: the (?:objects?|things?))?(?: found| placed| kept)? (?:{}) the ([a-z ]+?) ?\?"
)


@dataclass(frozen=True)
class Case:
    """A person said that one of `sources` is `relation` one of `targets`. They are indices of objects."""

    scene: Scene
    relation: str
    sources: list[int]
    targets: list[int]


@dataclass
class Agreement:
    cases: int = 0
    holds: int = 0
    opposite: int = 0
    """Cases in which the rules give the opposite relation instead."""
    chance: float = 0.0
    """The cases that would hold if the answer were any other class in the frame."""


def find_cases(questions: Sequence[Mapping[str, Any]], scenes: Sequence[Scene]) -> Iterator[Case]:
    """Questions with one relation, whose landmark and answer are both fine classes of the frame."""
    by_frame = {scene.frame: scene for scene in scenes}
    for row in questions:
        scene = by_frame.get(row["frame"])
        for relation, wording in _WORDINGS.items():
            match = re.fullmatch(_QUESTION.format(wording), row["question"].lower())
            if scene and match and (targets := _named(scene, match[1])):
                for answer in set(row["answers"]):
                    if sources := [one for one in _named(scene, answer) if one not in targets]:
                        yield Case(scene, relation, sources, targets)


def measure_agreement(cases: Sequence[Case]) -> dict[str, Agreement]:
    results = {relation: Agreement() for relation in _WORDINGS}
    for case in cases:
        objects = case.scene.objects
        boxes = upright_boxes([one.cuboid for one in objects], case.scene.up)
        things = Arrangement(boxes, [one.kind for one in objects])
        related = {name: things.fit(name).margin[:, case.targets].max(axis=1) > 0 for name in RELATIONS}
        holds = bool(related[case.relation][case.sources].any())
        opposite = related.get(_OPPOSITE.get(case.relation, ""), np.zeros(len(objects), bool))
        names = np.array([one.name for one in objects])
        others = set(names) - set(names[case.targets]) - set(names[case.sources])
        result = results[case.relation]
        result.cases += 1
        result.holds += holds
        result.opposite += not holds and bool(opposite[case.sources].any())
        result.chance += len(others & set(names[related[case.relation]])) / max(len(others), 1)
    return results


def _named(scene: Scene, words: str) -> list[int]:
    name = words.replace("_", " ")
    return [index for index, one in enumerate(scene.objects) if name in (one.name, one.name + "s")]
