"""From a scene to its graph."""

import numpy as np

from scene_describer.core.scene import Scene
from scene_describer.graph.measurements import upright_boxes
from scene_describer.graph.positions import Placement
from scene_describer.graph.relations import RELATIONS, Arrangement
from scene_describer.graph.scene_graph import Relation, SceneGraph


def build_graph(scene: Scene, *, even_doubtful: bool = False) -> SceneGraph:
    """Every object gets its positions. Relations join those that are not doubtful, or else all."""
    boxes = upright_boxes([one.cuboid for one in scene.objects], scene.up)
    places = Placement(scene, boxes).positions()
    positions = {
        one.id: tuple(name for name, fit in places.items() if fit.margin[row] > 0)
        for row, one in enumerate(scene.objects)
    }
    rows = [row for row, one in enumerate(scene.objects) if even_doubtful or not one.doubtful]
    related = [scene.objects[row] for row in rows]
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
