"""Answers about objects that the question names: where, whether, how many, what colour, how big, how far."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scene_describer.core.ontology import Trait
from scene_describer.core.scene import Room, SceneObject
from scene_describer.graph.positions import BEHIND_DEGREES
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.discourse import (
    Statement,
    overstating_words,
    room_name,
    spoken_bearing,
    spoken_distance,
)
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.absence import could_be, not_seen
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.phrases import COLORS
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.situation import Grounding, Situation, color_of
from scene_describer.language.english import number_of
from scene_describer.language.tree import Node, Number, Tree, Word, node

_MOST_PLACES = 3
_DOMINANT = 4.0
"""An object with this many times the image area of its rivals is the one meant."""
_UNSURE_COLOR = 0.5
"""What is left of the confidence when a colour is only the likeliest."""
_BEARINGS = ("left-of-room", "right-of-room", "front-of-camera", "far-away-from-camera")


def exists(query: Query, grounding: Grounding) -> Reply:
    subject, situation = query.subject, grounding.situation
    for noun in subject.nouns if subject.joined else ():
        part = replace(subject, nouns=(noun,), joined=False, plural=False)
        if not grounding.find(part, exactly=True).any():
            return exists(replace(query, subject=part), grounding)
    found = situation.members(grounding.find(subject, exactly=True))
    if 0 < len(found) < subject.count and not subject.unchecked:
        if not noun_phrases.is_counted(found) or could_be(subject, grounding):
            return _cannot_tell(found, "how many")
        return Reply([node("no", _counted(found, subject, situation))], ["no"], found)
    alike = situation.members(grounding.find(replace(subject, adjectives=())))
    colors = [word for word in subject.adjectives if word in COLORS]
    if found and not subject.unchecked:
        seen = node(_verb(found, situation), wording.introduced(found, subject.adjectives))
        return Reply([node("yes", seen), *_placed(found, situation, again=True)], ["yes"], found)
    if not alike:
        return not_seen(subject, grounding, asked_whether=True)
    if colors and not subject.unchecked and all(color_of(one) not in ("", *colors) for one in alike):
        actual = _color(query, alike, situation)
        return replace(actual, statements=[node("no", _color_tree(alike, situation))], answers=["no"])
    return _only_alike(alike)


def count(query: Query, grounding: Grounding) -> Reply:
    subject, situation = query.subject, grounding.situation
    found = situation.members(grounding.find(subject, exactly=True))
    if not grounding.named(subject).any() and (alike := situation.members(grounding.find(subject))):
        return _only_alike(alike)
    if not found:
        return not_seen(subject, grounding)
    if subject.unchecked:
        return _only_alike(found)
    if subject.nouns and any(number_of(one.name) is not Number.SINGULAR for one in found):
        return _cannot_tell(found, "how many")
    return Reply([_counted(found, subject, situation)], [str(len(found))], found)


def room(query: Query, seen: Room) -> Reply:
    """Which room this is, or whether it is the one that the question names."""
    name = room_name(seen)
    tree = node("room-unsure" if seen.doubtful else "scene", node("indet", Word(name)))
    answers = [] if query.subject.nouns else [seen.label.replace(" ", "_")]
    if query.subject.nouns and not seen.doubtful:
        # A home office is an office.
        agrees = set(query.subject.nouns[0].split()) <= {*name.split(), *seen.label.split()}
        answers = ["yes" if agrees else "no"]
        tree = node(answers[0], tree)
    return Reply([Statement(tree, avoid=("it", "there"))], answers, confidence=seen.confidence)


def _cannot_tell(found: Sequence[SceneObject], what: str) -> Reply:
    return Reply([node("cannot-tell", wording.introduced(found), Word(what))], objects=found)


def _only_alike(alike: Sequence[SceneObject]) -> Reply:
    return replace(_cannot_tell(alike, "whether that is what you mean"), status=Status.NOT_SEEN)


def _counted(found: Sequence[SceneObject], subject: Reference, situation: Situation) -> Node:
    tree = wording.counted(found, subject.adjectives)
    for constraint in subject.constraints:
        tree = node("which", tree, wording.echoed_place(constraint))
    return node(_verb(found, situation), tree)


def about(query: Query, grounding: Grounding) -> Reply | Ambiguity:
    """Any question that needs its subject settled first."""
    subject, situation = query.subject, grounding.situation
    if query.kind is Intent.DISTANCE and (len(subject.nouns) == 2 or _from(subject)):
        return _apart(subject, grounding)
    found = situation.members(grounding.find(subject))
    if not found:
        return not_seen(subject, grounding)
    if query.kind is Intent.COLOR and not subject.plural:
        found = dominant(found, situation)
    several = len(found) > 1 and not subject.plural and not subject.pronoun and len(subject.nouns) < 2
    if (
        several
        and noun_phrases.is_counted(found)
        and not (query.kind is Intent.COLOR and len(_colors(found)) < 2)
    ):
        return Ambiguity(subject, found)
    return _ABOUT[query.kind](query, found, situation)


def dominant(found: Sequence[SceneObject], situation: Situation) -> list[SceneObject]:
    """Leaves out the visible objects that are dwarfed by the first."""
    areas = [situation.areas[situation.index(one)] for one in found]
    return [one for one, area in zip(found, areas, strict=True) if not 0 < area * _DOMINANT < areas[0]]


def _where(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    statements = _placed(found, situation, skipping=_BEARINGS)
    relation, target = next(iter(wording.places_of(found[0], situation)), ("", None))
    distance = _distance(query, found, situation, again=bool(statements))
    word = wording.answer_word(target) if target else relation
    return Reply([*statements, *distance.statements], [word] if word else distance.answers, found)


def _color(_: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    if not _colors(found):
        return Reply(
            [node("cannot-tell", wording.referred(found, situation), Word("the color"))], objects=found
        )
    tree = _color_tree(found, situation)
    confidence = min(one.confidence for one in found) * (1 if tree.relation == "is" else _UNSURE_COLOR)
    return Reply([tree], _colors(found), found, confidence)


def _color_tree(found: Sequence[SceneObject], situation: Situation) -> Node:
    verb = "is" if all(color_of(one) in one.attributes for one in found) else "seems"
    return node(
        verb, wording.referred(found, situation), noun_phrases.conjoined([*map(Word, _colors(found))])
    )


def _colors(found: Sequence[SceneObject]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(color_of, found))))


def _size(query: Query, found: Sequence[SceneObject], situation: Situation, again: bool = False) -> Reply:
    one = found[0]
    short, long = sorted(one.cuboid.size[:2])
    sides = {"long": long, "wide": short, "high": one.cuboid.size[2]}
    # Furniture against a wall is wide along it and deep across it; only a bed or a table is long.
    if not one.kind.has(Trait.LONG):
        sides = {"wide": long, "deep": short, "high": one.cuboid.size[2]}
    asked = {"tall": "high", "high": "high", "height": "high", "wide": "wide", "width": "wide"}
    asked |= dict.fromkeys(("long", "length"), next(iter(sides)))
    if side := next((asked[word] for word in query.words[:4] if word in asked), None):
        sides = {side: sides[side]}
    lengths = noun_phrases.conjoined(
        [Word(f"{wording.spoken_length(size)} {word}") for word, size in sides.items()]
    )
    who = _subject(found, situation, again) if len(found) == 1 else wording.referred([one], situation)
    tree = node("measures", who, lengths)
    return Reply([tree], [f"{size:.2f}" for size in sides.values()], [one])


def _distance(_: Query, found: Sequence[SceneObject], situation: Situation, again: bool = False) -> Reply:
    index = min(map(situation.index, found), key=lambda index: situation.ranges[index])
    one, metres = situation.objects[index], situation.ranges[index]
    bearing = situation.bearings[index]
    direction = "behind me" if abs(bearing) > BEHIND_DEGREES else spoken_bearing(bearing)
    who = _subject([one], situation, again) if len(found) == 1 else Word("the nearest", (one.id,))
    tree = node("located", who, Word(spoken_distance(metres)), Word(direction))
    return Reply([tree], [f"{metres:.1f}"], [one])


def _more(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    statements: list[Node | Statement] = []
    if qualities := noun_phrases.shared_attributes(found):
        words = noun_phrases.conjoined([Word(word) for word in qualities])
        statements.append(node("is", wording.referred(found, situation), words))
    statements += _placed(found, situation, again=bool(statements), skipping=_BEARINGS)
    if len(found) == 1:
        statements += _size(replace(query, words=()), found, situation, again=bool(statements)).statements
    statements += _distance(query, found, situation, again=bool(statements)).statements
    on_it = (
        situation.relations["on-top-of"].strictly[:, situation.having(one.id for one in found)].any(axis=1)
    )
    if carried := situation.members(on_it & situation.sure & situation.visible):
        tree = node("on-top-of", wording.introduced(carried), noun_phrases.pronoun(found))
        statements.append(Statement(tree, overstating_words("on-top-of", found[0])))
    return Reply(statements, [wording.answer_word(found[0])], found)


def _apart(subject: Reference, grounding: Grounding) -> Reply | Ambiguity:
    situation = grounding.situation
    ends = [replace(subject, nouns=(noun,)) for noun in subject.nouns]
    if other := _from(subject):
        ends = [replace(subject, constraints=()), other]
    chosen = []
    for reference in ends:
        found = situation.members(grounding.find(reference))
        if not found:
            return not_seen(reference, grounding)
        if len(found) > 1 and not reference.plural and noun_phrases.is_counted(found):
            return Ambiguity(reference, found)
        chosen.append([situation.index(one) for one in found])
    gaps = situation.pairs.apart[np.ix_(*chosen)]
    row, column = np.unravel_index(gaps.argmin(), gaps.shape)
    first, second = situation.objects[chosen[0][row]], situation.objects[chosen[1][column]]
    gap = Word(spoken_distance(gaps.min()))
    tree = node("apart", wording.referred([first], situation), gap, wording.referred([second], situation))
    return Reply([tree], [f"{gaps.min():.1f}"], [first, second])


def _placed(
    found: Sequence[SceneObject], situation: Situation, again: bool = False, skipping: Sequence[str] = ()
) -> list[Node | Statement]:
    """One sentence for each place that holds some of them."""
    groups: dict[wording.Place, list[SceneObject]] = {}
    for one in found:
        if places := [place for place in wording.places_of(one, situation) if place[0] not in skipping]:
            groups.setdefault(places[0], []).append(one)
    statements: list[Node | Statement] = []
    for (relation, target), group in list(groups.items())[:_MOST_PLACES]:
        who = _subject(group, situation, again) if len(group) == len(found) else _part(group, found)
        where = wording.placed((relation, target), situation)
        statements.append(Statement(node("is", who, where), overstating_words(relation, target)))
    return statements


def _part(group: Sequence[SceneObject], found: Sequence[SceneObject]) -> Tree:
    """ "Two chairs" of several, but "the bed" if no other bed was found."""
    if [one for one in found if one.name == group[0].name] == list(group):
        return noun_phrases.definite(group)
    return wording.counted(group)


def _subject(found: Sequence[SceneObject], situation: Situation, again: bool) -> Tree:
    if again and not found[0].kind.is_person:
        return noun_phrases.pronoun(found, subject=True)
    return noun_phrases.definite(found) if len(found) == 1 else wording.referred(found, situation)


def _verb(found: Sequence[SceneObject], situation: Situation) -> str:
    return "seen" if all(situation.visible[situation.index(one)] for one in found) else "known"


def _from(subject: Reference) -> Reference | None:
    return next((one.targets[0] for one in subject.constraints if one.relation == "from"), None)


_ABOUT: dict[Intent, Callable[[Query, Sequence[SceneObject], Situation], Reply]] = {
    Intent.WHERE: _where,
    Intent.COLOR: _color,
    Intent.SIZE: _size,
    Intent.DISTANCE: _distance,
    Intent.MORE: _more,
}
