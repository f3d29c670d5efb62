"""Answers about objects that the question names: where, whether, how many, what colour."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scene_describer.core.ontology import Trait
from scene_describer.core.scene import SceneObject
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.discourse import (
    Statement,
    overstating_words,
)
from scene_describer.language.dialogue import measures, wording
from scene_describer.language.dialogue.absence import could_be, hard_to_miss, not_seen
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.phrases import BEARINGS, COLORS
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.situation import Grounding, Situation, color_of, has_quality
from scene_describer.language.english import plural, spell
from scene_describer.language.grouping import by_name, is_counted, likely_count
from scene_describer.language.tree import Node, Number, Tree, Word, node

_MOST_PLACES = _MOST_TO_CHOOSE_FROM = 3
_OF_THE_NEAREST, _NEVER_ASKED_BACK = (Intent.WHERE, Intent.DISTANCE), (Intent.REACH, Intent.HEIGHT)
_MOST_COUNTED_KINDS = 4
_SURE_OF_A_YES = 0.7
"""Below this confidence, it only thinks that it sees one."""
_DOMINANT = 4.0
"""An object with this many times the image area of its rivals is the one meant."""
_UNSURE_COLOR = 0.5
"""What is left of the confidence when a colour is only the likeliest."""
_SAME_SIZE, _SAME_BEARING, _ACROSS_THE_ROOM = 0.85, 10, 3.0
"""The ratio of lengths and the degrees within which two things are alike, seen from this many metres."""
_ABOUT_ONE = re.compile(r"(?:is|are) (?:the|my|it)\b")


def exists(query: Query, grounding: Grounding) -> Reply:
    subject, situation = query.subject, grounding.situation
    for noun in subject.nouns if subject.joined else ():
        part = replace(subject, nouns=(noun,), joined=False, plural=False)
        if not grounding.find(part, exactly=True).any():
            return exists(replace(query, subject=part), grounding)
    found = situation.members(grounding.find(subject, exactly=True))
    if not subject.nouns and [one.relation for one in subject.constraints] == ["on-floor"]:
        found = [one for one in found if not one.kind.has(Trait.FURNISHING)]  # Furniture goes without saying.
        if not found:
            return not_seen(subject, grounding, asked_whether=True)
    if 0 < len(found) < subject.count and not subject.unchecked:
        if not likely_count(found) or could_be(subject, grounding) or not hard_to_miss(found[0].kind):
            seen = node(wording.verb(found), wording.introduced(found, subject.adjectives))
            return Reply([node("only", seen)], objects=found)
        return Reply([node("no", _counted(found, subject, situation))], ["no"], found)
    alike = situation.members(grounding.find(replace(subject, adjectives=())))
    if found and not query.literal and (len(found) == 1 or subject.nouns) and not subject.unchecked:
        things, rows = (
            wording.introduced(found, subject.adjectives),
            situation.having(one.id for one in found),
        )
        places = [one for one in subject.constraints if grounding.link(one).strictly[rows].all()]
        if places and places[0].targets and not any(one.pronoun for one in places[0].targets):
            placed = node("which", things, wording.echoed_place(places[0]))
            far = measures.distance(query, found, situation, again=True).statements
            return Reply([node(wording.verb(found), placed), *far], objects=found)
        return Reply([node(wording.verb(found), things), *nearest_of(found, situation)], objects=found)
    colors = [word for word in subject.adjectives if word in COLORS]
    if found and not subject.unchecked:
        seen = node(wording.verb(found), wording.introduced(found, subject.adjectives))
        where = nearest_of(found, situation)
        if len(found) == len(subject.constraints) == 1 and _ABOUT_ONE.match(" ".join(query.words)):
            place = wording.echoed_place(subject.constraints[0])
            seen, where = node("is", noun_phrases.definite(found), place), []
        reply = Reply([node("yes", seen), *where], ["yes"], found)
        if not subject.nouns and subject.constraints and subject.constraints[0].targets:
            reply = replace(
                reply, mentioned=situation.members(grounding.find(subject.constraints[0].targets[0]))
            )
        rows = situation.having(one.id for one in found)
        strict = all(grounding.link(one).strictly[rows].any() for one in grounding.constraints_of(subject))
        sure_of_color = any(set(colors) <= set(one.attributes) for one in found)
        if max(one.confidence for one in found) < _SURE_OF_A_YES or not sure_of_color:
            return reply.hedged()
        return reply if strict else reply.without_verdict()
    if not alike or not (subject.nouns or subject.pronoun or subject.constraints):
        return not_seen(subject, grounding, asked_whether=True)
    if colors and not subject.unchecked and all(color_of(one) not in ("", *colors) for one in alike):
        actual, tree = _color(query, alike, situation), _color_tree(alike, situation)
        denied = replace(actual, statements=[node("no", tree)], answers=["no"])
        if tree.relation == "is" and hard_to_miss(alike[0].kind) and query.literal:
            return denied
        if subject.nouns and not _ABOUT_ONE.match(" ".join(query.words)):
            missing = node("not-seen", wording.echoed(subject))
            return replace(denied, statements=[missing, tree], answers=(), status=Status.NOT_SEEN)
        return denied.without_verdict()
    return _only_alike(alike, situation)


def count(query: Query, grounding: Grounding) -> Reply:
    subject, situation = query.subject, grounding.situation
    found = situation.members(grounding.find(subject, exactly=True))
    if not grounding.named(subject).any() and (alike := situation.members(grounding.find(subject))):
        return _only_alike(alike, situation)
    if not found:
        return not_seen(replace(subject, plural=True), grounding)
    if subject.unchecked:
        return _only_alike(found, situation)
    groups = by_name(found)
    counts = [likely_count(group) for group in groups]
    if not all(counts) or situation.partial:
        return _uncounted(query, found, situation)
    total = sum(filter(None, counts))
    tree = _counted(found, subject, situation)
    if len(groups) > _MOST_COUNTED_KINDS:
        things = Word(plural(subject.nouns[0]) if subject.nouns else "things", number=Number.PLURAL)
        tree = node(wording.verb(found), node("count", things, Word(spell(total))))
    return Reply([node("at-least", tree) if could_be(subject, grounding) else tree], [str(total)], found)


def _uncounted(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    """ "I see several chairs, perhaps five, but I'm not sure how many"."""
    groups, subject = by_name(found), query.subject
    rough = len(found) > 1 and not situation.partial
    if len(groups) > _MOST_COUNTED_KINDS:
        things = Word(plural(subject.nouns[0]) if subject.nouns else "things", number=Number.PLURAL)
        tree: Tree = node("count", things, Word("many"))
    else:
        tree = noun_phrases.listed(groups, lambda group: noun_phrases.uncounted(group, subject.adjectives))
        rough &= all(map(is_counted, groups))
    for constraint in subject.constraints:
        tree = node("which", tree, wording.echoed_place(constraint))
    tree = node(wording.verb(found), tree)
    tree = node("rough-count", tree, Word(spell(len(found)))) if rough else node("uncertain-count", tree)
    return Reply([tree], objects=found, confidence=0.0)


def _only_alike(alike: Sequence[SceneObject], situation: Situation) -> Reply:
    reply = measures.cannot_tell(alike, "whether that is what you mean")
    where = _placed(alike, situation, again=True) if len(alike) == 1 else []
    return replace(reply, statements=[*reply.statements, *where], status=Status.NOT_SEEN)


def _counted(found: Sequence[SceneObject], subject: Reference, situation: Situation) -> Node:
    tree = wording.counted(found, subject.adjectives)
    for constraint in subject.constraints:
        tree = node("which", tree, wording.echoed_place(constraint))
    return node(wording.verb(found), tree)


def about(query: Query, grounding: Grounding, asks_back: bool = False) -> Reply | Ambiguity:
    """A question whose subject must be settled first. Of many it takes the nearest, unless it `asks_back`."""
    subject, situation = query.subject, grounding.situation
    found = situation.members(grounding.find(subject))
    if not found:
        return not_seen(subject, grounding)
    if query.kind is Intent.COLOR and not subject.plural:
        found = dominant(found, situation)
    colors = [word for word in subject.adjectives if word in COLORS]
    unconfirmed = not any(all(has_quality(one, word) for word in colors) for one in found)
    standing_in = query.kind is not Intent.COLOR and (unconfirmed or not grounding.named(subject).any())
    single = not subject.plural and not subject.pronoun and len(subject.nouns) < 2
    if single and not (asks_back or standing_in) and _need_not_ask(query, found, situation):
        found = [situation.nearest(found)]
    several = single and len(found) > 1 and is_counted(found)
    preface: list[Node] = []
    if standing_in:
        relation = "instead" if wording.verb(found) == "seen" else "instead-known"
        preface = [node(relation, wording.introduced(found))]
        if several and grounding.ruled_out.issuperset(subject.nouns):
            preface.insert(0, node("unrecognized", wording.echoed(Reference(subject.nouns))))
    elif several and _are_many(found) and query.kind in _OF_THE_NEAREST and not asks_back:
        preface = [node(wording.verb(found), wording.counted(found))]
    elif (
        several
        and query.kind not in _NEVER_ASKED_BACK
        and (query.kind is not Intent.COLOR or len(_colors(found)) > 1)
    ):
        return Ambiguity(subject, found)
    sure = not (standing_in and several)
    if query.kind in _NEVER_ASKED_BACK or (preface and several):
        found = [situation.nearest(found)]
    reply = _ABOUT[query.kind](query, found, situation)
    if preface and several and query.kind is Intent.DISTANCE:
        reply = replace(
            reply, statements=[measures.located(Word("the nearest", (found[0].id,)), found[0], situation)]
        )
    if preface and query.kind is Intent.WHERE:
        nearest = [measures.located(Word("the nearest", (found[0].id,)), found[0], situation)]
        placed = _placed(found, situation, again=True, skipping=BEARINGS)
        reply = replace(
            reply, statements=[*nearest, *placed] if several else whereabouts(found, situation, True)
        )
    reply = replace(reply, statements=[*preface, *reply.statements])
    return reply if sure else replace(reply, status=Status.NOT_SEEN, answers=())


def _need_not_ask(query: Query, found: Sequence[SceneObject], situation: Situation) -> bool:
    """Whether the answer would be much the same for each of them."""
    rows = [situation.index(one) for one in found]
    if len(found) < 2 or not is_counted(found) or len({one.name for one in found}) > 1:
        return False
    if query.kind is Intent.SIZE:
        sides = np.sort([one.cuboid.size for one in found], axis=1)[:, 1:]
        return bool((sides.min(axis=0) > _SAME_SIZE * sides.max(axis=0)).all())
    ranges, bearings = situation.ranges[rows], situation.bearings[rows]
    together = np.ptp(bearings) < _SAME_BEARING and ranges.min() > max(
        _ACROSS_THE_ROOM, _SAME_SIZE * ranges.max()
    )
    return query.kind in _OF_THE_NEAREST and bool(together)


def _are_many(found: Sequence[SceneObject]) -> bool:
    return len(found) > (_MOST_TO_CHOOSE_FROM if likely_count(found) else 2)


def dominant(found: Sequence[SceneObject], situation: Situation) -> list[SceneObject]:
    """Leaves out the visible objects that are dwarfed by the first."""
    areas = [situation.areas[situation.index(one)] for one in found]
    return [one for one, area in zip(found, areas, strict=True) if not 0 < area * _DOMINANT < areas[0]]


def whereabouts(
    found: Sequence[SceneObject], situation: Situation, again: bool = False
) -> list[Node | Statement]:
    """By their landmarks, and then the distance and direction of the nearest."""
    statements = _placed(found, situation, again, skipping=BEARINGS)
    if not again and is_counted(found) and len(found) > (2 if statements else 1):
        return [node(wording.verb(found), wording.introduced(found)), *nearest_of(found, situation)]
    return [
        *statements,
        *measures.distance(Query(Intent.DISTANCE), found, situation, again or bool(statements)).statements,
    ]


def nearest_of(found: Sequence[SceneObject], situation: Situation) -> list[Node | Statement]:
    """Where they are, after they have been named. Of many, only where the nearest is."""
    if len(by_name(found)) > 2:
        nearest = situation.nearest(found)
        return [measures.located(noun_phrases.definite([nearest]), nearest, situation)]
    if len(found) <= _MOST_PLACES:
        return whereabouts(found, situation, again=True)
    return [*measures.distance(Query(Intent.DISTANCE), found, situation, again=True).statements]


def _where(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    relation, target = next(iter(wording.places_of(found[0], situation)), ("", None))
    word = wording.answer_word(target) if target else relation
    statements = whereabouts(found, situation)
    if query.kind is Intent.LAST_SEEN and wording.verb(found) == "seen":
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
    commonest, share = Counter(map(color_of, found)).most_common(1)[0]
    if commonest and len(_colors(found)) > 2 and share > len(found) / 2:
        tree = node("think", node("mostly", wording.referred(found, situation), Word(commonest)))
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
    elif len(found) == 2 and len(_colors(found)) == 2:
        return Reply([_color_tree([one], situation) for one in found], _colors(found), found)
    statements += _placed(found, situation, again=bool(statements), skipping=BEARINGS)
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


def _placed(
    found: Sequence[SceneObject], situation: Situation, again: bool = False, skipping: Sequence[str] = ()
) -> list[Node | Statement]:
    """One sentence for each place that holds some of them."""
    if len(by_name(found)) == 1 and not is_counted(found):  # Its pieces need not be placed one by one.
        nearest = situation.nearest(found)
        places = [place for place in wording.places_of(nearest, situation) if place[0] not in skipping]
        who = measures.subject_of(found, situation, again)
        return [
            Statement(node("is", who, wording.placed(place, situation)), overstating_words(*place))
            for place in places[:1]
        ]
    groups: dict[wording.Place, list[SceneObject]] = {}
    for one in found:
        if places := [place for place in wording.places_of(one, situation) if place[0] not in skipping]:
            groups.setdefault(places[0], []).append(one)
    for relation, target in [*groups]:
        if relation == "next-to" and ("near", target) in groups:
            groups["near", target] += groups.pop((relation, target))
    statements: list[Node | Statement] = []
    said: list[SceneObject] = []
    for (relation, target), group in sorted(groups.items(), key=lambda item: -len(item[1]))[:_MOST_PLACES]:
        whole = len(group) == len(found)
        who = measures.subject_of(group, situation, again) if whole else _part(group, found, said)
        said += group
        where = wording.placed((relation, target), situation)
        statements.append(Statement(node("is", who, where), overstating_words(relation, target)))
    return statements


def _part(group: Sequence[SceneObject], found: Sequence[SceneObject], said: Sequence[SceneObject]) -> Tree:
    """ "Two chairs" of several, but "the bed" if no other bed was found."""
    if [one for one in found if one.name == group[0].name] == list(group):
        return noun_phrases.definite(group)
    if all(one.name == group[0].name for one in group) and any(one.name == group[0].name for one in said):
        return noun_phrases.indefinite(group, further=True)
    return wording.counted(group)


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
