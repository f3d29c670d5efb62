"""All that is known of a room: its kind and size, its groups of furniture from here, the doors, the rest."""

from collections.abc import Sequence

import numpy as np

from scene_describer.core.ontology import ROOT, Trait
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.graph.attention import most_relevant, nearest_first
from scene_describer.graph.measurements import bearings, footprints, ranges, upright_boxes
from scene_describer.language import noun_phrases as phrases
from scene_describer.language.descriptions.content import PLAUSIBLE, bulk
from scene_describer.language.descriptions.discourse import Statement, room_name, telling_color
from scene_describer.language.descriptions.furniture_groups import FurnitureGroup, furniture_groups
from scene_describer.language.grouping import VAGUE, Group, by_name, is_counted
from scene_describer.language.listener import Listener
from scene_describer.language.tree import Node, Tree, Word, node

_MOST_GROUPS, _MOST_ALIKE = 5, 2
"""More groups with one kind of furniture, as in a classroom, are told together."""
_KINDS_BESIDE, _MOST_DOORS, _MOST_ROOMS = 2, 2, 5
_KINDS_LISTED = (8, 8, 6, 5, 4, 4)
"""By the number of groups: the emptier the room, the more is said of each place."""
_LEAST_WEIGHT_SHARE = 0.25
"""Of the main group's weight. Lighter furniture is only listed."""
_SMALLEST_ROOM_METRES = 1.5
_ENCLOSED_SHARE = 0.8
_SIGNS = {
    "bedroom": ("bed",),
    "bathroom": ("toilet", "bathtub", "shower"),
    "kitchen": ("stove", "oven", "dishwasher"),
}
"""Furniture that is enough to tell the kind of room."""
_SHELL = ("wall", "walls", "floor", "ceiling")
_UNREMARKABLE = (
    "doorframe",
    "door handle",
    "windowsill",
    "light switch",
    "electrical outlet",
    "pipe",
    "cable",
)


def plan_room(scene: Scene, listener: Listener) -> list[Statement]:
    """Empty if nothing can be named. Left and right are the listener's, but `scene` is not mirrored."""
    known = [
        one
        for one in scene.objects
        if one.confidence >= PLAUSIBLE
        and (not one.kind.is_root or one.name not in (ROOT, "thing"))
        and one.name not in VAGUE
        and not one.kind.is_a(*_UNREMARKABLE)
        and not one.name.endswith(_SHELL)
    ]
    if not known:
        return []
    tour = _tour(furniture_groups(most_relevant(known, sorted(known, key=bulk, reverse=True)), scene.up))
    telling = _Telling(scene, listener, _KINDS_LISTED[len(tour)])
    opening = _opening(scene, known, listener)
    statements = [*opening, *(one for alike in tour for one in telling.furniture(alike))]
    statements += telling.landmarks([one for one in known if one.kind.is_person])
    statements += telling.landmarks([one for one in known if one.name in ("door", "doors", "stairs")])
    statements += telling.rest(known, alone=len(statements) == len(opening))
    others = sorted({room_name(other.room) for other in scene.other_rooms if not other.room.doubtful})
    if others:
        rooms = phrases.conjoined([node("indet", Word(name)) for name in others[:_MOST_ROOMS]])
        statements.append(Statement(node("other-rooms", rooms)))
    return statements


def room_size(scene: Scene, listener: Listener) -> Node | None:
    """By its free space, else by the rectangle around its furnishings. None from a single view."""
    fixed = [one for one in scene.objects if not one.doubtful and one.kind.has(Trait.FURNISHING)]
    if len(fixed) < 3 or all(one.visibility is Visibility.VISIBLE for one in fixed):
        return None
    extent = scene.space.room_extent() if scene.space else None
    if extent and extent.enclosed > _ENCLOSED_SHARE and extent.width >= _SMALLEST_ROOM_METRES:
        return node("room-size", Word(listener.area(extent.length, extent.width)))
    boxes = upright_boxes([one.cuboid for one in fixed], scene.up)
    turn = np.exp(-1j * np.angle((np.exp(4j * boxes.yaw) * boxes.size[:, :2].max(axis=1) ** 2).sum()) / 4)
    corners = footprints(boxes).ravel() * turn
    short, long = sorted([np.ptp(corners.real), np.ptp(corners.imag)])
    return node("known-size", Word(listener.area(long, short))) if short >= _SMALLEST_ROOM_METRES else None


def room_by_furniture(objects: Sequence[SceneObject]) -> str:
    """Empty unless they point to just one kind of room."""
    present = {one.kind for one in objects if one.confidence >= PLAUSIBLE}
    likely = [name for name, signs in _SIGNS.items() if any(kind.is_a(*signs) for kind in present)]
    return likely[0] if len(likely) == 1 else ""


def _opening(scene: Scene, known: Sequence[SceneObject], listener: Listener) -> list[Statement]:
    statements = []
    if not scene.room.doubtful:
        statements = [
            Statement(node("scene", node("indet", Word(room_name(scene.room)))), ("it", "there", "see"))
        ]
    elif likely := room_by_furniture(known):
        statements = [Statement(node("room-seems", node("indet", Word(likely))))]
    size = room_size(scene, listener)
    return [*statements, Statement(size)] if size else statements


def _tour(groups: Sequence[FurnitureGroup]) -> list[list[FurnitureGroup]]:
    """The main group, and then the others in one turn to the right."""
    by_main: dict[str, list[FurnitureGroup]] = {}
    for group in groups:
        by_main.setdefault(group.main[0].name, []).append(group)
    stops = [
        stop
        for alike in by_main.values()
        for stop in ([alike] if len(alike) > _MOST_ALIKE else [[group] for group in alike])
    ]
    # The second of a kind tells less than the first of another.
    stops.sort(key=lambda stop: -stop[0].weight * (1 if stop[0] is by_main[stop[0].main[0].name][0] else 0.5))
    stops = [
        stop for stop in stops[:_MOST_GROUPS] if stop[0].weight >= _LEAST_WEIGHT_SHARE * groups[0].weight
    ]
    return sorted(stops, key=lambda stop: (_nearest(stop).degrees - _nearest(stops[0]).degrees) % 360)


def _nearest(alike: Sequence[FurnitureGroup]) -> FurnitureGroup:
    return min(alike, key=lambda group: group.metres)


class _Telling:
    def __init__(self, scene: Scene, listener: Listener, kinds: int) -> None:
        self._scene, self._listener, self._kinds = scene, listener, kinds
        self._said: list[SceneObject] = []
        self._direction = ""

    def furniture(self, alike: Sequence[FurnitureGroup]) -> list[Statement]:
        main = tuple(one for group in alike for one in group.main)
        first, nearest = alike[0], _nearest(alike)
        what, it = self._introduced(main), phrases.pronoun(main)
        company = [
            node(relation, self._listed(objects, _KINDS_BESIDE), it)
            for objects, relation in (
                (
                    [one for group in alike for one in group.seats],
                    "seats-around" if first.ring else "seats-at",
                ),
                ([one for group in alike for one in group.beside], "beside-it"),
            )
            if objects
        ]
        what = node("with", what, phrases.conjoined(company)) if company else what
        scattered = len(alike) > 1 and is_counted(main)
        if scattered:
            trees = [node("exists", what)]
            self._direction = ""
        else:
            trees = [self._from_here(what, nearest.metres, nearest.degrees)]
        target: Tree = phrases.definite(main) if company else it
        if on := [one for group in alike for one in group.on]:
            if scattered and sum(bool(group.on) for group in alike) == 1:
                target = node("one-of", target)
            trees.append(node("bearing", self._listed(on, self._kinds), target))
            target = phrases.definite(main)
        if first.above and len(alike) == 1:
            trees.append(node("overhung", self._listed(first.above, _KINDS_BESIDE), target))
        if scattered:
            who = node("det", node("nearest", Word(main[0].name, tuple(one.id for one in nearest.main))))
            direction = self._towards(nearest.degrees)
            trees.append(node("lies", who, Word(direction), Word(self._listener.away(nearest.metres))))
        return [Statement(tree, ("see", "we", "you")) for tree in trees]

    def landmarks(self, objects: Sequence[SceneObject]) -> list[Statement]:
        """Whoever is here, and the way out, are placed however full the room is."""
        statements = []
        directions = set()
        for one in nearest_first(objects)[:_MOST_DOORS]:
            box = upright_boxes([one.cuboid], self._scene.up)
            if (direction := self._towards(bearings(box)[0])) not in directions:
                tree = self._from_here(self._introduced((one,)), ranges(box)[0], bearings(box)[0], True)
                statements.append(Statement(tree))
            directions.add(direction)
        return statements

    def rest(self, known: Sequence[SceneObject], alone: bool) -> list[Statement]:
        """Only kinds that have not been heard of."""
        names = {one.name for one in self._said}
        said = {one.id for one in self._said}
        left = [one for one in known if one.name not in names and one.id not in said and not one.kind.part_of]
        left.sort(key=lambda one: -bulk(one) * (0.2 if one.kind.has(Trait.CLUTTER) else 1))
        if not left:
            return []
        tree = node("exists" if alone else "also", self._listed(left, self._kinds + 1))
        return [Statement(tree, ("see", "we", "you"))]

    def _from_here(self, what: Tree, metres: float, degrees: float, thing_first: bool = False) -> Node:
        """The direction leads, unless it has just been heard."""
        direction, before = self._towards(degrees), self._direction
        self._direction = direction
        relation = "over-there" if thing_first or direction == before else "from-here"
        return node(relation, what, Word(direction), Word(self._listener.away(metres)))

    def _towards(self, degrees: float) -> str:
        return self._listener.direction(-degrees if self._listener.facing_robot else degrees)

    def _introduced(self, group: Group) -> Node:
        further = any(group[0].name == one.name for one in self._said)
        self._said += group
        return phrases.indefinite(group, [] if further else telling_color(group), further=further)

    def _listed(self, objects: Sequence[SceneObject], kinds: int) -> Tree:
        groups = by_name(objects)[:kinds]
        self._said += [one for group in groups for one in group]
        return phrases.listed(groups)
