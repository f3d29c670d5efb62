"""From a scene to its graph."""

import numpy as np

from scene_describer.core.scene import Scene
from scene_describer.graph.measurements import upright_boxes
from scene_describer.graph.positions import find_positions
from scene_describer.graph.relations import relation_margins
from scene_describer.graph.scene_graph import Relation, SceneGraph

_CLOSER_THAN_NEAR = ("next-to", "on-top-of", "above", "under")


def build_graph(scene: Scene, *, even_doubtful: bool = False) -> SceneGraph:
    """Every object gets its positions. Relations join those that are not doubtful, or else all."""
    boxes = upright_boxes([one.cuboid for one in scene.objects], scene.up)
    positions = find_positions(boxes, [one.label for one in scene.objects], scene)
    rows = [row for row, one in enumerate(scene.objects) if even_doubtful or not one.doubtful]
    related = [scene.objects[row] for row in rows]
    margins = relation_margins(boxes[rows], [one.label for one in related])
    closer = np.maximum.reduce([margins[name] for name in _CLOSER_THAN_NEAR]) > 0
    margins["near"][closer | closer.T] = 0
    relations: list[Relation] = []
    for name, margin in margins.items():
        holds = margin > 0
        for (source, target), metres in zip(np.argwhere(holds).tolist(), margin[holds].tolist(), strict=True):
            relations.append(Relation(related[source].id, name, related[target].id, metres))
    return SceneGraph(
        scene, {one.id: found for one, found in zip(scene.objects, positions, strict=True)}, tuple(relations)
    )
