"""Answers about two objects: how far apart they are, and where one is from the other."""

from dataclasses import replace

import numpy as np

from scene_describer.core.scene import SceneObject
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.discourse import Statement, overstating_words
from scene_describer.language.dialogue import measures, wording
from scene_describer.language.dialogue.absence import not_seen
from scene_describer.language.dialogue.query import Query, Reference
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.tree import Word, node

_STACKED = ("inside", "on-top-of", "under", "above")

_Pair = tuple[SceneObject, SceneObject]


def apart(query: Query, grounding: Grounding) -> Reply:
    """The gap between them. "By how much", after "which is nearer", gets the distance of each instead."""
    situation, pair = grounding.situation, _nearest_pair(query, grounding)
    if not isinstance(pair, tuple):
        return pair
    first, second = (wording.referred([one], situation) for one in pair)
    if "much" in query.words and not {"space", "room"}.intersection(query.words):
        each = zip((first, second), pair, strict=True)
        return Reply([measures.located(who, one, situation) for who, one in each], objects=pair)
    gap = _gap(pair, situation)
    return Reply([node("apart", first, Word(situation.listener.distance(gap)), second)], [f"{gap:.1f}"], pair)


def relate(query: Query, grounding: Grounding) -> Reply:
    """Left and right are as one sees the two on turning towards them."""
    situation, pair = grounding.situation, _nearest_pair(query, grounding)
    if not isinstance(pair, tuple):
        return pair
    cell = situation.index(pair[0]), situation.index(pair[1])
    rightward, onward = situation.pairs.rightward[cell], situation.pairs.onward[cell]
    relation = "behind" if onward > 0 else "in-front-of"
    asked_side = {"left", "right", "side"}.intersection(query.words)
    if abs(rightward) > abs(onward) or (asked_side and abs(rightward) > situation.pairs.wider_half[cell]):
        relation = "to-right-of" if rightward > 0 else "to-left-of"
    relation = next((name for name in _STACKED if situation.relations[name].strictly[cell]), relation)
    where = node("is", wording.referred(pair[:1], situation), wording.placed((relation, pair[1]), situation))
    if pair[0].name == pair[1].name:
        other = Word("the other one", (pair[1].id,))
        where = node("is", noun_phrases.definite(pair[:1]), noun_phrases.placed(relation, other))
    statements = [Statement(where, overstating_words(relation, pair[1]))]
    if relation not in _STACKED:
        statements.append(Statement(node("gap", Word(situation.listener.distance(_gap(pair, situation))))))
    return Reply(statements, [relation], pair)


def _gap(pair: _Pair, situation: Situation) -> float:
    return situation.pairs.apart[situation.index(pair[0]), situation.index(pair[1])]


def _nearest_pair(query: Query, grounding: Grounding) -> _Pair | Reply:
    """Of several, the nearest two. With no landmark, both are of the subject: "the two monitors"."""
    situation, subject = grounding.situation, query.subject
    ends: list[Reference] = (
        [subject, query.landmark] if query.landmark else [replace(subject, plural=True)] * 2
    )
    rows = []
    for reference in ends:
        found = situation.members(grounding.find(reference))
        if not found:
            return not_seen(replace(reference, implied=True), grounding)
        if not grounding.named(reference).any() and not reference.plural and len(found) > 1:
            return not_seen(reference, grounding)
        rows.append([situation.index(one) for one in found])
    gaps = np.where(np.equal.outer(*rows), np.inf, situation.pairs.apart[np.ix_(*rows)])
    if np.isinf(gaps).all():
        return not_seen(replace(subject, other=True, plural=False, pronoun=False), grounding)
    row, column = np.unravel_index(gaps.argmin(), gaps.shape)
    return situation.objects[rows[0][row]], situation.objects[rows[1][column]]
