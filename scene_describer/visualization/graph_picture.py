"""The scene graph as an SVG tree: the room, its objects, their attributes, and what places each.

A whole graph has a hundred edges. The picture keeps one per object: the spoken one, else the most telling.
"""

from dataclasses import dataclass

from markupsafe import Markup

from scene_describer.core.scene import SceneObject
from scene_describer.graph.scene_graph import Relation, SceneGraph
from scene_describer.language.description import Description
from scene_describer.language.descriptions.content import bulk, can_place
from scene_describer.language.descriptions.facts import spoken_relations
from scene_describer.visualization.markup import render
from scene_describer.visualization.overlay import drawn_objects

_COLUMN, _ROW, _NODE_WIDTH, _MARGIN = 260, 48, 140, 14
_MAX_OBJECTS = 16
_MAX_DEPTH = 2
_MAX_LETTERS = 20


@dataclass(frozen=True)
class _Node:
    id: int | None
    name: str
    note: str
    x: int
    y: int
    parent: "_Node | None" = None
    link: str = ""
    spoken: bool = False


def draw_graph(graph: SceneGraph, description: Description) -> Markup:
    named = {id_ for sentence in description.sentences for id_ in sentence.objects}
    objects = sorted(drawn_objects(graph.scene), key=lambda one: (one.id not in named, -bulk(one)))
    objects = objects[: max(_MAX_OBJECTS, len(named))]
    spoken = spoken_relations(graph, description)
    links = _links(graph, {one.id: one for one in objects}, spoken)
    room = graph.scene.room
    nodes = [_Node(None, room.label, f"{room.confidence:.0%} sure", _MARGIN, _MARGIN)]

    def add_children(parent: _Node) -> None:
        for one in objects:
            link = links.get(one.id)
            if (link.target if link else None) == parent.id:
                words = link.relation if link else next(iter(graph.positions.get(one.id, ())), "in")
                x, y = parent.x + _COLUMN, nodes[-1].y + _ROW * (nodes[-1] is not parent)
                name = one.name if len(one.name) <= _MAX_LETTERS else one.name[: _MAX_LETTERS - 1] + "…"
                nodes.append(
                    _Node(one.id, name, ", ".join(one.attributes), x, y, parent, words, link in spoken)
                )
                add_children(nodes[-1])

    add_children(nodes[0])
    width = max(node.x for node in nodes) + _NODE_WIDTH + _MARGIN
    return render("graph.svg", nodes=nodes, width=width, height=nodes[-1].y + _ROW, node_width=_NODE_WIDTH)


def _links(graph: SceneGraph, objects: dict[int, SceneObject], spoken: list[Relation]) -> dict[int, Relation]:
    """At most one edge from each object, and no circles."""
    links: dict[int, Relation] = {}

    def chain(object_id: int) -> list[int]:
        return [object_id, *(chain(links[object_id].target) if object_id in links else ())]

    telling = sorted(graph.relations, key=lambda edge: -edge.weight * edge.clarity)
    for edge in (*spoken, *telling):
        source, target = objects.get(edge.source), objects.get(edge.target)
        if source is None or target is None or edge.source in links or edge.source in chain(edge.target):
            continue
        below = max(chain(other).index(edge.source) for other in objects if edge.source in chain(other))
        if edge in spoken or (can_place(source, target) and len(chain(edge.target)) + below <= _MAX_DEPTH):
            links[edge.source] = edge
    return links
