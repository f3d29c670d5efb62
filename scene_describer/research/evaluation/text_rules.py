"""Checks the relation rules against what people mean, by their questions ("what is behind the sofa?")."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Scene
from scene_describer.graph.measurements import upright_boxes
from scene_describer.graph.relations import Arrangement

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


@dataclass
class Agreement:
    cases: int = 0
    holds: int = 0
    opposite: int = 0
    """Cases in which the rules give the opposite relation instead."""
    chance: float = 0.0
    """The cases that would hold if the answer were any other class in the frame."""

    def add(self, scene: Scene, relation: str, sources: list[int], targets: list[int]) -> None:
        """A person said that one of `sources` is `relation` one of `targets`. They are indices of objects."""
        boxes = upright_boxes([one.cuboid for one in scene.objects], scene.up)
        things = Arrangement(boxes, [one.kind for one in scene.objects])

        def related(name: str) -> Array:
            return things.fit(name).margin[:, targets].max(axis=1) > 0

        names = np.array([one.name for one in scene.objects])
        others = set(names) - set(names[targets]) - set(names[sources])
        self.cases += 1
        self.chance += len(others & set(names[related(relation)])) / max(len(others), 1)
        if related(relation)[sources].any():
            self.holds += 1
        elif relation in _OPPOSITE and related(_OPPOSITE[relation])[sources].any():
            self.opposite += 1


def measure_agreement(questions: Sequence[dict[str, Any]], scenes: Sequence[Scene]) -> dict[str, Agreement]:
    """On questions with one relation, whose landmark and answer are both fine classes of the frame."""
    by_frame = {scene.frame: scene for scene in scenes}
    results = {relation: Agreement() for relation in _WORDINGS}
    for row, (relation, wording) in product(questions, _WORDINGS.items()):
        scene = by_frame.get(row["frame"])
        match = re.fullmatch(_QUESTION.format(wording), row["question"].lower())
        if scene and match and (targets := _named(scene, match[1])):
            for answer in set(row["answers"]):
                if sources := [one for one in _named(scene, answer) if one not in targets]:
                    results[relation].add(scene, relation, sources, targets)
    return results


def _named(scene: Scene, words: str) -> list[int]:
    name = words.replace("_", " ")
    return [index for index, one in enumerate(scene.objects) if name in (one.name, one.name + "s")]
