"""Checks spoken relations against labelled 3D boxes, and the rules against what people mean by them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_of
from scene_describer.core.scene import Scene
from scene_describer.geometry.upright import box_iou, to_box
from scene_describer.graph.build import build_graph
from scene_describer.graph.measurements import upright_boxes
from scene_describer.graph.relations import RELATIONS, Arrangement
from scene_describer.graph.scene_graph import Relation
from scene_describer.language.descriptions.content import speakable
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.descriptions.facts import spoken_relations
from scene_describer.language.grammar import Grammar
from scene_describer.research.datasets.nyu import LabelledFrame
from scene_describer.research.evaluation.reporting import markdown_table

_MATCHING_IOU = 0.25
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
class RelationTally:
    spoken: Counter[str] = field(default_factory=Counter)
    checked: Counter[str] = field(default_factory=Counter)
    """Those between two objects that match labelled boxes."""
    true: Counter[str] = field(default_factory=Counter)

    def add(
        self, spoken: Sequence[Relation], scene: Scene, boxes: Sequence[tuple[str, Boxes]], rotation: Array
    ) -> None:
        matches = _match(scene, boxes, rotation)
        things = Arrangement(Boxes.stacked([box for _, box in boxes]), [kind_of(label) for label, _ in boxes])
        for edge in spoken:
            self.spoken[edge.relation] += 1
            if edge.source in matches and edge.target in matches:
                self.checked[edge.relation] += 1
                self.true[edge.relation] += bool(
                    things.fit(edge.relation).margin[matches[edge.source], matches[edge.target]] > 0
                )


def _match(scene: Scene, boxes: Sequence[tuple[str, Boxes]], rotation: Array) -> dict[int, int]:
    """From object id to box, one to one, the most confident object first."""
    matches: dict[int, int] = {}
    for one in sorted(speakable(scene), key=lambda one: -one.confidence):
        own = to_box(one.cuboid, rotation)
        overlaps = {
            index: box_iou(own, box)
            for index, (label, box) in enumerate(boxes)
            if label == one.label and index not in matches.values()
        }
        if overlaps and max(overlaps.values()) >= _MATCHING_IOU:
            matches[one.id] = max(overlaps, key=overlaps.__getitem__)
    return matches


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
    """On questions like "what is behind the sofa?", whose landmark and answer are both in the frame."""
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


def relations_table(
    scenes: Sequence[Scene],
    frames: Sequence[LabelledFrame],
    boxes: Mapping[str, list[tuple[str, Boxes]]],
    grammar: Grammar,
) -> str:
    tally = RelationTally()
    for scene, frame in zip(scenes, frames, strict=True):
        if frame.rotation is not None:
            graph = build_graph(scene)
            spoken = spoken_relations(graph, describe(graph, grammar=grammar))
            tally.add(spoken, scene, boxes.get(frame.name, []), frame.rotation)
    counts = [
        (name, tally.spoken[name], tally.checked[name], tally.true[name])
        for name, entry in RELATIONS.items()
        if entry.weight
    ]
    counts.append(("all", tally.spoken.total(), tally.checked.total(), tally.true.total()))
    return markdown_table(
        ["Relation", "Spoken", "Share", "Between labelled boxes", "Holds there"],
        (
            [name, spoken, _percent(spoken, tally.spoken.total()), checked, _percent(true, checked)]
            for name, spoken, checked, true in counts
        ),
    )


def agreement_table(results: Mapping[str, Agreement]) -> str:
    return markdown_table(
        ["Relation", "Answers", "Rule holds", "Opposite holds", "Holds for another class"],
        (
            [name, one.cases, *(_percent(part, one.cases) for part in (one.holds, one.opposite, one.chance))]
            for name, one in results.items()
        ),
    )


def _percent(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "-"
