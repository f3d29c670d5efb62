"""Words planned facts as trees, keeping track of what the listener has heard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scene_describer.core.ontology import Trait
from scene_describer.core.scene import Room, Scene, SceneObject
from scene_describer.graph.measurements import bearings, ranges, upright_boxes
from scene_describer.language import noun_phrases as phrases
from scene_describer.language.descriptions.planner import Fact
from scene_describer.language.grouping import Group, covers, is_counted
from scene_describer.language.listener import Listener
from scene_describer.language.tree import Node, Number, Tree, Word, node

_ROOM_NAMES = {
    "excercise room": "exercise room",
    "home storage": "storage room",
    "reception room": "reception area",
    "printer room": "copy room",
    "dinette": "dining area",
}
_EVIDENT_ROOM = 0.85
"""From this confidence, it "is" a kitchen rather than "looks like" one."""
_SUITED = {"tall": Trait.MAY_BE_TALL, "wide": Trait.MAY_BE_WIDE, "bright": Trait.MAY_BE_BRIGHT}
_ADJECTIVES_PER_PARAGRAPH = 4
"""For each adjective that the style allows a noun. More sound like an inventory."""


@dataclass(frozen=True)
class Statement:
    tree: Node
    avoid: tuple[str, ...] = ()
    """Words that would make it say more than is known."""


def room_name(room: Room) -> str:
    name = room.label.replace("_", " ")
    return _ROOM_NAMES.get(name, name)


def overstating_words(relation: str, target: SceneObject | None) -> tuple[str, ...]:
    """Books on a shelf are not "on top of" it, and a first thing on it is not "also" there."""
    recessed = target is not None and (target.kind.has(Trait.BACKED) or target.kind.is_a("shelf"))
    inside = relation == "on-top-of" and recessed
    return ("also", "top", "atop") if inside else ("also",)


class Discourse:
    def __init__(self, scene: Scene, adjectives: int, listener: Listener) -> None:
        self._scene, self._listener = scene, listener
        self._adjectives = adjectives
        self._known: list[SceneObject] = []
        self._previous: list[Group] = []
        self._previous_listed = False
        self._pronouns: list[SceneObject] = []
        """What "it" or "them" stood for in each of the last sentences running that had one."""
        self._used_adjectives: list[str] = []
        self._singled_out: SceneObject | None = None
        """The last object that was told from its likes by its side."""

    def opening(self, fact: Fact | None) -> Statement:
        """Names the room, with its main object if `fact` gives one."""
        room = node("indet", Word(room_name(self._scene.room)))
        avoid = (
            "it",
            "there",
            *(("looks", "appears") if self._scene.room.confidence > _EVIDENT_ROOM else ()),
        )
        if fact is None:
            return Statement(node("scene", room), avoid)
        tree = node("scene-with", room, self._introduce(fact.sources))
        self._previous = []  # "It" could now be the room.
        return Statement(tree, avoid)

    def take_as_known(self, one: SceneObject) -> None:
        """The table that fills the view is "the table" from the start."""
        self._known.append(one)

    def state(self, fact: Fact) -> Statement:
        target = self._refer(fact.target) if fact.target else None
        self._pronouns = [*self._pronouns, fact.target] if fact.target and isinstance(target, Word) else []
        relation = fact.relation or ("also" if self._known else "exists")
        sources = self._introduce(fact.sources, fact.unnamed)
        self._previous = [*fact.sources, *([self._whole(fact.target)] if fact.target else [])]
        self._previous_listed = len(fact.sources) > 1
        if fact.unnamed:
            self._previous = []
        if isinstance(target, Node) and target.relation == "one-of":
            self._previous = []  # Nothing can point back to an object that was left vague.
        tree = node(relation, sources, target) if target else node(relation, sources)
        sunken = any(group[0].kind.is_a("sink") for group in fact.sources)
        # "The table has a mug, a bowl and a box on it" makes the listener wait too long for its end.
        long = len(fact.sources) + bool(fact.unnamed) > 2
        return Statement(
            tree, overstating_words(fact.relation, fact.target) + ("top",) * sunken + ("has", "top") * long
        )

    def locate(self, group: Group) -> Statement:
        """The distance and bearing of an object, or of the nearest of a group."""
        boxes = upright_boxes([one.cuboid for one in group], self._scene.up)
        distances = ranges(boxes)
        nearest = int(np.argmin(distances))
        one = group[nearest]
        subject: Tree = self._refer(one, subject=True)
        self._pronouns = []
        if len(group) > 1 and is_counted(group):
            subject = node("det", node("nearest", phrases.noun([one])))
        self._previous, self._previous_listed = [self._whole(one)], False
        return Statement(self._listener.located(subject, distances[nearest], bearings(boxes)[nearest]))

    def _introduce(self, groups: Sequence[Group], unnamed: Group = ()) -> Tree:
        before = list(self._known)

        def introduced(group: Group) -> Node:
            further = any(covers(group[0], one) for one in before)
            tree = phrases.indefinite(group, [] if further else self._describe(group), further=further)
            self._known += group
            return tree

        rest = phrases.some_things(unnamed, other=bool(groups)) if unnamed else None
        return phrases.listed(groups, introduced, rest)

    def _describe(self, group: Group) -> list[str]:
        words = [word for word in phrases.shared_attributes(group) if _is_telling(word, group)]
        sizes = [word for word in words if word in phrases.SIZES]
        looks = sorted(set(words) - set(sizes), key=lambda word: (word != "wooden", word == "bright", word))
        fresh = [word for word in looks[:1] + sizes[:1] if word not in self._used_adjectives[-2:]]
        spare = _ADJECTIVES_PER_PARAGRAPH * self._adjectives > len(self._used_adjectives)
        chosen = fresh[: self._adjectives * spare + (not self._known)]
        self._used_adjectives += chosen
        return chosen

    def _whole(self, one: SceneObject) -> Group:
        """To a listener, one cuboid of "the cabinets" stands for them all."""
        alike = tuple(other for other in self._known if other.name == one.name)
        return (one,) if is_counted(alike) else alike

    def _refer(self, one: SceneObject, subject: bool = False) -> Tree:
        whole = self._whole(one)
        word = replace(phrases.noun(whole), objects=(one.id,))
        plural = word.number is Number.PLURAL
        rivals = [
            group for group in self._previous if (phrases.noun(group).number is Number.PLURAL) == plural
        ]
        unrivalled = len(rivals) == 1 and not (plural and self._previous_listed)
        steady = self._pronouns in ([], [one])
        if unrivalled and steady and set(rivals[0]) == set(whole) and not one.kind.is_person:
            return replace(phrases.pronoun(whole, subject=subject), objects=(one.id,))
        if len(whole) > 1:
            return node("det", word)
        tree = phrases.told_apart(one, self._known, self._scene.up)
        if tree.relation in ("leftmost", "rightmost"):
            just_named = [group for group in self._previous if group[0].name == one.name] == [whole]
            if one is self._singled_out and just_named:
                return node("that", word)
            self._singled_out = one
        return tree


def telling_color(group: Group) -> list[str]:
    """At most one word for how they all look."""
    looks = [word for word in phrases.shared_attributes(group) if word not in (*phrases.SIZES, "bright")]
    return [word for word in looks if _is_telling(word, group)][-1:]


def _is_telling(adjective: str, group: Group) -> bool:
    one = group[0]
    # A heap of pillows is often one cuboid.
    if adjective in one.name or (adjective in phrases.SIZES and one.kind.is_a("pillow")):
        return False
    if adjective in phrases.SIZES and not is_counted(group):
        return phrases.noun(group).number is Number.SINGULAR and adjective == "large"
    if adjective in _SUITED:
        return one.kind.has(_SUITED[adjective])
    obvious = one.kind.has(Trait.COLOR_UNSAID) or (adjective == "white" and one.kind.has(Trait.USUALLY_WHITE))
    return adjective in phrases.SIZES or not obvious
