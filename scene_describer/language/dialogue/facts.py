"""Answers about objects that the question names: where, whether, how many, what colour."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scene_describer.core.scene import SceneObject
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.discourse import (
    Statement,
    overstating_words,
)
from scene_describer.language.dialogue import measures, wording
from scene_describer.language.dialogue.absence import could_be, not_seen
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.phrases import COLORS
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.situation import Grounding, Situation, color_of
from scene_describer.language.english import plural, spell
from scene_describer.language.grouping import by_name, is_counted, likely_count
from scene_describer.language.tree import Node, Number, Tree, Word, node

_MOST_PLACES = _MOST_TO_CHOOSE_FROM = 3
_OF_THE_NEAREST, _NEVER_ASKED_BACK = (Intent.WHERE, Intent.DISTANCE), (Intent.REACH, Intent.HEIGHT)
_MOST_COUNTED_KINDS = 4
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
        if not likely_count(found) or could_be(subject, grounding):
            return measures.cannot_tell(found, "how many")
        return Reply([node("no", _counted(found, subject, situation))], ["no"], found)
    alike = situation.members(grounding.find(replace(subject, adjectives=())))
    if found and not query.literal and len(found) == 1 and not subject.unchecked:
        seen = node(verb(found, situation), wording.introduced(found, subject.adjectives))
        return Reply([seen, *whereabouts(found, situation, again=True)], objects=found)
    colors = [word for word in subject.adjectives if word in COLORS]
    if found and not subject.unchecked:
        seen = node(verb(found, situation), wording.introduced(found, subject.adjectives))
        about_a_side = any(not one.targets for one in subject.constraints)
        reply = Reply(
            [node("yes", seen), *(whereabouts if about_a_side else _placed)(found, situation, True)],
            ["yes"],
            found,
        )
        rows = situation.having(one.id for one in found)
        strict = all(grounding.link(one).strictly[rows].any() for one in grounding.constraints_of(subject))
        return reply if strict else reply.without_verdict()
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
    groups = by_name(found)
    counts = [likely_count(group) for group in groups]
    if not all(counts) or situation.partial:
        return _uncounted(query, found, situation)
    total = sum(filter(None, counts))
    tree = _counted(found, subject, situation)
    if len(groups) > _MOST_COUNTED_KINDS:
        things = Word(plural(subject.nouns[0]) if subject.nouns else "things", number=Number.PLURAL)
        tree = node(verb(found, situation), node("count", things, Word(spell(total))))
    return Reply([node("at-least", tree) if could_be(subject, grounding) else tree], [str(total)], found)


def _uncounted(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    """ "I see several chairs, but I'm not sure how many"."""
    groups = by_name(found)[:_MOST_COUNTED_KINDS]
    tree = noun_phrases.listed(groups, lambda group: noun_phrases.uncounted(group, query.subject.adjectives))
    for constraint in query.subject.constraints:
        tree = node("which", tree, wording.echoed_place(constraint))
    return Reply([node("uncertain-count", node(verb(found, situation), tree))], objects=found, confidence=0.0)


def _only_alike(alike: Sequence[SceneObject]) -> Reply:
    return replace(measures.cannot_tell(alike, "whether that is what you mean"), status=Status.NOT_SEEN)


def _counted(found: Sequence[SceneObject], subject: Reference, situation: Situation) -> Node:
    tree = wording.counted(found, subject.adjectives)
    for constraint in subject.constraints:
        tree = node("which", tree, wording.echoed_place(constraint))
    return node(verb(found, situation), tree)


def about(query: Query, grounding: Grounding, asks_back: bool = False) -> Reply | Ambiguity:
    """A question whose subject must be settled first. Of many it takes the nearest, unless it `asks_back`."""
    subject, situation = query.subject, grounding.situation
    if query.kind is Intent.DISTANCE and (len(subject.nouns) == 2 or _from(subject)):
        return _apart(subject, grounding)
    found = situation.members(grounding.find(subject))
    if not found:
        return not_seen(subject, grounding)
    if query.kind is Intent.COLOR and not subject.plural:
        found = dominant(found, situation)
    standing_in = query.kind is not Intent.COLOR and not grounding.named(subject).any()
    single = not subject.plural and not subject.pronoun and len(subject.nouns) < 2
    several = single and len(found) > 1 and is_counted(found)
    preface: list[Node] = []
    if standing_in:
        preface = [node("instead", wording.introduced(found))]
    elif several and len(found) > _MOST_TO_CHOOSE_FROM and query.kind in _OF_THE_NEAREST and not asks_back:
        preface = [node(verb(found, situation), wording.counted(found))]
    elif (
        several
        and query.kind not in _NEVER_ASKED_BACK
        and (query.kind is not Intent.COLOR or len(_colors(found)) > 1)
    ):
        return Ambiguity(subject, found)
    sure = not (standing_in and several)
    if query.kind in _NEVER_ASKED_BACK or (preface and several):
        found = [min(found, key=lambda one: situation.ranges[situation.index(one)])]
    reply = _ABOUT[query.kind](query, found, situation)
    if preface and query.kind is Intent.WHERE:
        nearest = [measures.located(Word("the nearest", (found[0].id,)), found[0], situation)]
        placed = _placed(found, situation, again=True, skipping=_BEARINGS)
        reply = replace(
            reply, statements=[*nearest, *placed] if several else whereabouts(found, situation, True)
        )
    reply = replace(reply, statements=[*preface, *reply.statements])
    return reply if sure else replace(reply, status=Status.NOT_SEEN, answers=())


def dominant(found: Sequence[SceneObject], situation: Situation) -> list[SceneObject]:
    """Leaves out the visible objects that are dwarfed by the first."""
    areas = [situation.areas[situation.index(one)] for one in found]
    return [one for one, area in zip(found, areas, strict=True) if not 0 < area * _DOMINANT < areas[0]]


def whereabouts(
    found: Sequence[SceneObject], situation: Situation, again: bool = False
) -> list[Node | Statement]:
    """By their landmarks, and then the distance and direction of the nearest."""
    statements = _placed(found, situation, again, skipping=_BEARINGS)
    return [
        *statements,
        *measures.distance(Query(Intent.DISTANCE), found, situation, again or bool(statements)).statements,
    ]


def _where(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    relation, target = next(iter(wording.places_of(found[0], situation)), ("", None))
    word = wording.answer_word(target) if target else relation
    statements = whereabouts(found, situation)
    if query.kind is Intent.LAST_SEEN and verb(found, situation) == "seen":
        statements = [
            node("in-view", wording.referred(found, situation)),
            *whereabouts(found, situation, True),
        ]
    return Reply(statements, [word] if word else measures.distance(query, found, situation).answers, found)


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


def _more(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    statements: list[Node | Statement] = []
    if qualities := noun_phrases.shared_attributes(found):
        words = noun_phrases.conjoined([Word(word) for word in qualities])
        statements.append(node("is", wording.referred(found, situation), words))
    statements += _placed(found, situation, again=bool(statements), skipping=_BEARINGS)
    if len(found) == 1:
        statements += measures.size(
            replace(query, words=()), found, situation, again=bool(statements)
        ).statements
    statements += measures.distance(query, found, situation, again=bool(statements)).statements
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
        if len(found) > 1 and not reference.plural and is_counted(found):
            return Ambiguity(reference, found)
        chosen.append([situation.index(one) for one in found])
    gaps = situation.pairs.apart[np.ix_(*chosen)]
    row, column = np.unravel_index(gaps.argmin(), gaps.shape)
    first, second = situation.objects[chosen[0][row]], situation.objects[chosen[1][column]]
    gap = Word(situation.listener.distance(gaps.min()))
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
        who = (
            measures.subject_of(group, situation, again) if len(group) == len(found) else _part(group, found)
        )
        where = wording.placed((relation, target), situation)
        statements.append(Statement(node("is", who, where), overstating_words(relation, target)))
    return statements


def _part(group: Sequence[SceneObject], found: Sequence[SceneObject]) -> Tree:
    """ "Two chairs" of several, but "the bed" if no other bed was found."""
    if [one for one in found if one.name == group[0].name] == list(group):
        return noun_phrases.definite(group)
    return wording.counted(group)


def verb(found: Sequence[SceneObject], situation: Situation) -> str:
    return "seen" if all(situation.visible[situation.index(one)] for one in found) else "known"


def _from(subject: Reference) -> Reference | None:
    return next((one.targets[0] for one in subject.constraints if one.relation == "from"), None)


_ABOUT: dict[Intent, Callable[[Query, Sequence[SceneObject], Situation], Reply]] = {
    Intent.WHERE: _where,
    Intent.COLOR: _color,
    Intent.SIZE: measures.size,
    Intent.DISTANCE: measures.distance,
    Intent.MORE: _more,
    Intent.HEIGHT: measures.height,
    Intent.REACH: measures.reach,
    Intent.LAST_SEEN: _where,
}
