"""The plan of a paragraph when the camera is close to some things: what is on the table, and not the room."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from scene_describer.core.ontology import ROOT, Trait
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.descriptions.content import FIRM, PLAUSIBLE, interest, speakable
from scene_describer.language.descriptions.planner import Fact
from scene_describer.language.grouping import Group, by_name, coarser_last

_NEAREST_METRES, _MEDIAN_METRES = 1.05, 1.35
"""To the middle of the nearest thing, and of the things on a table."""
_EVIDENT_ROOM, _VERY_NEAR_METRES = 0.75, 0.9
"""Without a table, or where the kind of room is evident, a thing must be very near to outweigh the room."""
_STEEP_RADIANS = math.radians(38)
"""A camera that looks this far down is not looking at the room."""
_MIN_IMAGE_SHARE = 0.03
"""Of the close things together, unless a table under them fills the view."""
_TABLE_IMAGE_SHARE = 0.25
_MAX_ROOM_SHARE = 0.25
"""With more of the image given to other furniture, this is a room that happens to have something near."""
_LIST_LENGTH = 4

_Edge = tuple[int, str, int]


def plan_close_view(graph: SceneGraph, kinds: int) -> list[Fact]:
    """At most `kinds` kinds are named, and the other things counted. Empty unless the view is a close one."""
    scene = graph.scene
    objects = sorted(speakable(scene, nameless=True), key=lambda one: -interest(one, scene))
    edges = [
        (one.source, name, one.target)
        for name in ("inside", "on-top-of")
        for one in graph.relations
        if one.relation == name
    ]
    loose = [
        one
        for one in objects
        if not (one.kind.has(Trait.FURNISHING) or one.kind.is_person or one.kind.on_wall)
    ]
    tables = (
        one for one in objects if one.kind.has(Trait.TABLETOP) and _share([one], scene) > _TABLE_IMAGE_SHARE
    )
    table = next((one for one in tables if _load(one, loose, edges)), None)
    things = _load(table, loose, edges) if table else [one for one in loose if _metres(one) < _MEDIAN_METRES]
    furniture = [
        one
        for one in objects
        if one.kind.has(Trait.FURNISHING) and not (one.kind.has(Trait.TABLETOP) or one.kind.on_wall)
    ]
    distances = [_metres(one) for one in things] or [math.inf]
    nearest = _NEAREST_METRES if table and scene.room.confidence < _EVIDENT_ROOM else _VERY_NEAR_METRES
    if -scene.up[2] > math.sin(_STEEP_RADIANS):
        nearest = _MEDIAN_METRES
    if min(distances) > nearest or median(distances) > _MEDIAN_METRES:
        return []
    if _share(furniture, scene) > _MAX_ROOM_SHARE or (
        table is None and _share(things, scene) < _MIN_IMAGE_SHARE
    ):
        return []

    groups = by_name([one for one in things if one.name != ROOT and one.confidence >= PLAUSIBLE])[:kinds]
    stacks = _stacks(groups, edges)
    listed = [group for group in groups if all(group is not fact.sources[0] for fact in stacks)]
    listed = [group for group, _ in coarser_last(listed)]
    length = math.ceil(len(listed) / math.ceil(len(listed) / _LIST_LENGTH)) if listed else 1
    first, *more = [tuple(listed[start : start + length]) for start in range(0, len(listed), length)] or [()]
    facts = [Fact(first, "on-top-of" if table else "", table), *map(Fact, more)]
    facts[-1] = replace(
        facts[-1], unnamed=tuple(one for one in things if not any(one in group for group in groups))
    )
    others = [one for one in objects if one.kind.is_person]
    others += [
        one
        for one in objects
        if one.confidence >= FIRM and not (table and one.name == table.name) and one not in loose + others
    ]
    return facts + stacks + ([Fact(tuple(by_name(others)[:2]))] if others else [])


def _metres(one: SceneObject) -> float:
    return math.hypot(*one.cuboid.center)


def _share(group: Sequence[SceneObject], scene: Scene) -> float:
    return sum(one.box2d[2] * one.box2d[3] for one in group) / math.prod(scene.image_size)


def _load(table: SceneObject, loose: Sequence[SceneObject], edges: Sequence[_Edge]) -> list[SceneObject]:
    """What is on it, whole stacks included."""
    carried = {table.id}
    while more := {source for source, _, target in edges if target in carried} - carried:
        carried |= more
    return [one for one in loose if one.id in carried]


def _stacks(groups: Sequence[Group], edges: Sequence[_Edge]) -> list[Fact]:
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
