"""Checks spoken relations against the labelled 3D boxes of the objects that they join."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_of
from scene_describer.core.scene import Scene
from scene_describer.geometry.upright import box_iou, to_box
from scene_describer.graph.relations import Arrangement
from scene_describer.graph.scene_graph import Relation
from scene_describer.language.descriptions.content import speakable

_MATCHING_IOU = 0.25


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
