"""The plan of a paragraph when the camera is close to some things: what is on the table, and not the room."""

from collections.abc import Sequence

from scene_describer.core.ontology import Trait
from scene_describer.core.scene import SceneObject
from scene_describer.graph.measurements import ranges, upright_boxes
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.descriptions.content import FIRM, interest, plausible, speakable
from scene_describer.language.descriptions.planner import Fact, Group

_CLOSE_METRES = 1.25
_MIN_IMAGE_SHARE = 0.03
"""Of the close things together, unless a table under them fills the view."""
_TABLE_IMAGE_SHARE = 0.25
_MAX_ROOM_SHARE = 0.3
"""With more of the image given to other furniture, this is a room that happens to have something near."""
_LIST_LENGTH = 4
_STACKED = ("inside", "on-top-of")


def plan_close_view(graph: SceneGraph, kinds: int) -> list[Fact]:
    """At most `kinds` kinds are named, and the other things counted. Empty unless the view is a close one."""
    scene = graph.scene
    objects = sorted(speakable(scene, nameless=True), key=lambda one: -interest(one, scene))
    distances = ranges(upright_boxes([one.cuboid for one in objects], scene.up))
    close = [one for one, metres in zip(objects, distances, strict=True) if metres < _CLOSE_METRES]
    loose = [
        one
        for one in objects
        if not (one.kind.has(Trait.FURNISHING) or one.kind.is_person or one.kind.on_wall)
    ]
    edges = sorted(
        (edge for edge in graph.relations if edge.relation in _STACKED), key=lambda edge: edge.relation
    )
    resting = {(edge.source, edge.target) for edge in edges}

    def share(group: Sequence[SceneObject]) -> float:
        return sum(one.box2d[2] * one.box2d[3] for one in group) / (scene.image_size[0] * scene.image_size[1])

    def load(table: SceneObject) -> list[SceneObject]:
        found = [one for one in loose if (one.id, table.id) in resting]
        for lower in found:  # It grows as it is read, to take in whole stacks.
            found += [one for one in loose if (one.id, lower.id) in resting and one not in found]
        return [one for one in loose if one in found]

    tables = [
        one
        for one in close
        if one.kind.has(Trait.TABLETOP) and share([one]) > _TABLE_IMAGE_SHARE and load(one)
    ]
    table = tables[0] if tables else None
    things = load(table) if table else [one for one in loose if one in close]
    furniture = [one for one in objects if one.kind.is_a("furniture") and not one.kind.has(Trait.TABLETOP)]
    nearest = [one for one in things if one in close]
    if (
        not nearest
        or share(furniture) > _MAX_ROOM_SHARE
        or (table is None and share(nearest) < _MIN_IMAGE_SHARE)
    ):
        return []

    groups = _by_name([one for one in things if one in plausible(scene)])[:kinds]
    named = [one for group in groups for one in group]
    stacks = _stacks(groups, [(edge.source, edge.relation, edge.target) for edge in edges])
    listed = [group for group in groups if all(group is not fact.sources[0] for fact in stacks)]
    rest = tuple(one for one in things if one not in named)
    size = -(-len(listed) // -(-len(listed) // _LIST_LENGTH)) if listed else 1
    lists = [tuple(listed[start : start + size]) for start in range(0, len(listed), size)] or [()]
    facts = [Fact(lists[0], "on-top-of" if table else "", table), *map(Fact, lists[1:])]
    facts[-1] = Fact(facts[-1].sources, facts[-1].relation, facts[-1].target, rest)
    others = [one for one in objects if one.kind.is_person or (one.confidence >= FIRM and one in furniture)]
    return facts + stacks + ([Fact(tuple(_by_name(others)[:2]))] if others else [])


def _by_name(objects: Sequence[SceneObject]) -> list[Group]:
    return [
        tuple(one for one in objects if one.name == name)
        for name in dict.fromkeys(one.name for one in objects)
    ]


def _stacks(groups: Sequence[Group], edges: Sequence[tuple[int, str, int]]) -> list[Fact]:
    """What lies in or on a thing is placed by it, if that thing is the only one of its name and is listed."""
    single = {group[0].id: group[0] for group in groups if len(group) == 1}
    upper = {source for source, _, target in edges if target in single}
    facts = []
    for group in groups:
        places = [
            [
                (relation, target)
                for source, relation, target in edges
                if source == one.id and target in single
            ]
            for one in group
        ]
        if all(places) and len({place[0] for place in places}) == 1 and places[0][0][1] not in upper:
            relation, target = places[0][0]
            facts.append(Fact((group,), relation, single[target]))
    return facts[:2]
