"""From a scene to its graph."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from scene_describer.core.scene import Scene
from scene_describer.graph.attention import most_relevant
from scene_describer.graph.measurements import upright_boxes
from scene_describer.graph.positions import Placement
from scene_describer.graph.relations import RELATIONS, Arrangement
from scene_describer.graph.scene_graph import Relation, SceneGraph


def build_graph(scene: Scene, *, even_doubtful: bool = False) -> SceneGraph:
    """Every object gets its positions. Relations join those that are not doubtful, or else all.

    On a large map, they join only the most relevant.
    """
    boxes = upright_boxes([one.cuboid for one in scene.objects], scene.up)
    places = Placement(scene, boxes).positions()
    positions = {
        one.id: tuple(name for name, fit in places.items() if fit.margin[row] > 0)
        for row, one in enumerate(scene.objects)
    }
    related = most_relevant([one for one in scene.objects if even_doubtful or not one.doubtful])
    row_of = {id(one): row for row, one in enumerate(scene.objects)}
    rows = [row_of[id(one)] for one in related]
    things = Arrangement(boxes[rows], [one.kind for one in related])
    margins = {name: things.fit(name).margin for name, entry in RELATIONS.items() if entry.weight}
    closer = np.any([margins[name] > 0 for name in margins if RELATIONS[name].closeness == 1], axis=0)
    margins["near"] = np.where(closer | closer.T, 0, margins["near"])
    relations = (
        Relation(related[source].id, name, related[target].id, float(margin[source, target]))
        for name, margin in margins.items()
        for source, target in np.argwhere(margin > 0).tolist()
    )
    return SceneGraph(scene, positions, tuple(relations))


class DeferredGraph(SceneGraph):
    """Built when its edges are first read, since most scenes of a live camera are never spoken of."""

    def __init__(self, scene: Scene) -> None:
        object.__setattr__(self, "scene", scene)

    @cached_property
    def built(self) -> SceneGraph:
        return build_graph(self.scene)

    @property
    def positions(self) -> Mapping[int, tuple[str, ...]]:  # type: ignore[override]
        return self.built.positions

    @property
    def relations(self) -> tuple[Relation, ...]:  # type: ignore[override]
        return self.built.relations
