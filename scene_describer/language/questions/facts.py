"""Answers about objects that the question names: where, whether, how many, what colour, how big, how far."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scene_describer.language import noun_phrases
from scene_describer.language.discourse import Statement, overstating_words, spoken_bearing, spoken_distance
from scene_describer.language.english import number_of
from scene_describer.language.questions import wording
from scene_describer.language.questions.answer import Status
from scene_describer.language.questions.query import Kind, Query, Reference
from scene_describer.language.questions.reply import Ambiguity, Reply, not_seen
from scene_describer.language.questions.situation import Grounding, Situation, color_of
from scene_describer.language.tree import Node, Number, Tree, Word, node
from scene_describer.scene import SceneObject

_MOST_PLACES = 3
_DOMINANT = 4.0
"""An object with this many times the image area of its rivals is the one meant."""
_UNSURE_COLOR = 0.5


def exists(query: Query, grounding: Grounding) -> Reply:
    subject, situation = query.subject, grounding.situation
    found = situation.members(grounding.find(subject, exactly=True))
    alike = situation.members(grounding.find(replace(subject, adjectives=())))
    colored = all(color_of(one) for one in alike)
    if alike and (subject.unchecked or (not found and not (subject.adjectives and colored))):
        doubt = Word("whether it is what you mean" if len(alike) == 1 else "whether one is what you mean")
        return Reply(
            [node("cannot-tell", wording.introduced(alike), doubt)], objects=alike, status=Status.NOT_SEEN
        )
    if not found:
        missing = not_seen(subject, grounding)
        return replace(missing, statements=[node("no", *map(_tree, missing.statements))], answers=["no"])
    seen = node(_verb(found, situation), wording.introduced(found, subject.adjectives))
    return Reply([node("yes", seen), *_placed(found, situation, again=True)], ["yes"], found)


def count(query: Query, grounding: Grounding) -> Reply:
    subject, situation = query.subject, grounding.situation
    found = situation.members(grounding.find(subject, exactly=True))
    if not found or subject.unchecked:
        return exists(query, grounding) if found else not_seen(subject, grounding)
    if subject.nouns and any(number_of(one.name) is not Number.SINGULAR for one in found):
        return Reply([node("cannot-tell", wording.introduced(found), Word("how many"))], objects=found)
    tree = wording.counted(found, subject.adjectives)
    for constraint in subject.constraints:
        tree = node("which", tree, wording.echoed_place(constraint))
    return Reply([node(_verb(found, situation), tree)], [str(len(found))], found)


def about(query: Query, grounding: Grounding) -> Reply | Ambiguity:
    """Any question that needs its subject settled first."""
    subject, situation = query.subject, grounding.situation
    if query.kind is Kind.DISTANCE and (len(subject.nouns) == 2 or _from(subject)):
        return _apart(subject, grounding)
    found = situation.members(grounding.find(subject))
    if not found:
        return not_seen(subject, grounding)
    if query.kind is Kind.COLOR and not subject.plural:
        found = dominant(found, situation)
    several = len(found) > 1 and not subject.plural and not subject.pronoun and len(subject.nouns) < 2
    if several and noun_phrases.is_counted(found) and not (query.kind is Kind.COLOR and _one_color(found)):
        return Ambiguity(subject, found)
    return _ABOUT[query.kind](query, found, situation)


def dominant(found: Sequence[SceneObject], situation: Situation) -> list[SceneObject]:
    """Leaves out the visible objects that are dwarfed by the first."""
    areas = [situation.areas[situation.index(one)] for one in found]
    return [one for one, area in zip(found, areas, strict=True) if not 0 < area * _DOMINANT < areas[0]]


def _where(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    statements = _placed(found, situation)
    relation, target = next(iter(wording.places_of(found[0], situation)), ("", None))
    distance = _distance(query, found, situation, again=bool(statements))
    word = wording.answer_word(target) if target else relation
    return Reply([*statements, *distance.statements], [word] if word else distance.answers, found)


def _color(_: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    who = wording.referred(found, situation)
    colors = list(dict.fromkeys(filter(None, map(color_of, found))))
    if not colors or found[0].label == "person":
        return Reply([node("cannot-tell", who, Word("the colour"))], objects=found)
    sure = all(color_of(one) in one.attributes for one in found)
    tree = node("is" if sure else "seems", who, noun_phrases.conjoined([Word(color) for color in colors]))
    return Reply(
        [tree], colors, found, None if sure else _UNSURE_COLOR * min(one.confidence for one in found)
    )


def _size(query: Query, found: Sequence[SceneObject], situation: Situation, again: bool = False) -> Reply:
    one = found[0]
    short, long = sorted(one.cuboid.size[:2])
    sides = {"long": long, "wide": short, "high": one.cuboid.size[2]}
    # Furniture against a wall is wide along it and deep across it; only a bed or a table is long.
    if one.label not in ("bed", "table", "coffee table", "counter", "floor mat", "bathtub"):
        sides = {"wide": long, "deep": short, "high": one.cuboid.size[2]}
    asked = {"tall": "high", "high": "high", "height": "high", "wide": "wide", "width": "wide"}
    asked |= dict.fromkeys(("long", "length"), next(iter(sides)))
    if side := next((asked[word] for word in query.words[:4] if word in asked), None):
        sides = {side: sides[side]}
    lengths = noun_phrases.conjoined(
        [Word(f"{wording.spoken_length(size)} {word}") for word, size in sides.items()]
    )
    tree = node("measures", _subject([one], situation, again), lengths)
    return Reply([tree], [f"{size:.2f}" for size in sides.values()], [one])


def _distance(_: Query, found: Sequence[SceneObject], situation: Situation, again: bool = False) -> Reply:
    index = min(map(situation.index, found), key=lambda index: situation.ranges[index])
    one, metres = situation.objects[index], situation.ranges[index]
    who = _subject([one], situation, again) if len(found) == 1 else Word("the nearest", (one.id,))
    tree = node(
        "located", who, Word(spoken_distance(metres)), Word(spoken_bearing(situation.bearings[index]))
    )
    return Reply([tree], [f"{metres:.1f}"], [one])


def _more(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    statements: list[Node | Statement] = []
    if qualities := noun_phrases.shared_attributes(found):
        words = noun_phrases.conjoined([Word(word) for word in qualities])
        statements.append(node("is", wording.referred(found, situation), words))
    statements += _placed(found, situation, again=bool(statements))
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
    gaps = situation.apart[np.ix_(*chosen)]
    row, column = np.unravel_index(gaps.argmin(), gaps.shape)
    first, second = situation.objects[chosen[0][row]], situation.objects[chosen[1][column]]
    gap = Word(spoken_distance(gaps.min()))
    tree = node("apart", wording.referred([first], situation), gap, wording.referred([second], situation))
    return Reply([tree], [f"{gaps.min():.1f}"], [first, second])


def _placed(
    found: Sequence[SceneObject], situation: Situation, again: bool = False
) -> list[Node | Statement]:
    """One sentence for each place that holds some of them."""
    groups: dict[wording.Place, list[SceneObject]] = {}
    for one in found:
        if places := wording.places_of(one, situation):
            groups.setdefault(places[0], []).append(one)
    statements: list[Node | Statement] = []
    for (relation, target), group in list(groups.items())[:_MOST_PLACES]:
        who = _subject(group, situation, again) if len(group) == len(found) else wording.counted(group)
        where = wording.placed((relation, target), situation)
        statements.append(Statement(node("is", who, where), overstating_words(relation, target)))
    return statements


def _subject(found: Sequence[SceneObject], situation: Situation, again: bool) -> Tree:
    if again and found[0].label != "person":
        return noun_phrases.pronoun(found, subject=True)
    return noun_phrases.definite(found) if len(found) == 1 else wording.referred(found, situation)


def _verb(found: Sequence[SceneObject], situation: Situation) -> str:
    return "seen" if all(situation.visible[situation.index(one)] for one in found) else "known"


def _from(subject: Reference) -> Reference | None:
    return next((one.targets[0] for one in subject.constraints if one.relation == "from"), None)


def _one_color(found: Sequence[SceneObject]) -> bool:
    return len(set(map(color_of, found))) == 1


def _tree(statement: Node | Statement) -> Node:
    return statement.tree if isinstance(statement, Statement) else statement


_ABOUT: dict[Kind, Callable[[Query, Sequence[SceneObject], Situation], Reply]] = {
    Kind.WHERE: _where,
    Kind.COLOR: _color,
    Kind.SIZE: _size,
    Kind.DISTANCE: _distance,
    Kind.MORE: _more,
}
