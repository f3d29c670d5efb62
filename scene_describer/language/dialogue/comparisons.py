"""Answers about two objects: how far apart they are, and where one is from the other."""

from dataclasses import replace

import numpy as np

from scene_describer.core.ontology import Trait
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

_AT_THE_EDGE = 0.05  # Metres.
_AS_FAR = 0.08  # The share of their distance within which two things are equally far.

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
    if {"front", "behind"} <= set(query.words) and relation in ("to-left-of", "to-right-of"):
        lead = situation.ranges[cell[0]] - situation.ranges[cell[1]]
        depth = (
            "equally-far"
            if abs(lead) < _AS_FAR * situation.ranges[cell[1]]
            else "farther"
            if lead > 0
            else "nearer"
        )
        first, second = (wording.referred([one], situation) for one in pair)
        side = Word("to the right of it" if rightward > 0 else "to the left of it")
        statements = [Statement(node(depth, first, second, side))]
    if relation not in _STACKED:
        statements.append(Statement(node("gap", Word(situation.listener.distance(_gap(pair, situation))))))
    return Reply(statements, [relation], pair)


def edge(query: Query, grounding: Grounding) -> Reply:
    """Of the thing that is nearest to the edge of its table. A table that is named stands for its load."""
    situation = grounding.situation
    found = grounding.find(query.subject)
    if not found.any():
        return not_seen(query.subject, grounding)
    tops = situation.sure & situation.mask(one.kind.has(Trait.TABLETOP) for one in situation.objects)
    on = situation.relations["on-top-of"].strictly & situation.sure[:, None] & tops
    own = on & (found & ~tops)[:, None]
    margins = {
        pair: _margin(pair[0], pair[1], situation)
        for pair in zip(*(own if own.any() else on & found).nonzero(), strict=True)
    }
    if not margins:
        return measures.cannot_tell(situation.members(found)[:1], "how near to an edge that is")
    pair = min(margins, key=margins.__getitem__)
    one, top = (situation.objects[row] for row in pair)
    who, where = (wording.referred([each], situation) for each in (one, top))
    length = Word(situation.listener.length(max(margins[pair], _AT_THE_EDGE)))
    tree = (
        node("at-edge", who, where) if margins[pair] < _AT_THE_EDGE else node("from-edge", who, where, length)
    )
    return Reply([tree], [f"{max(margins[pair], 0):.2f}"], [one])


def _margin(row: int, support: int, situation: Situation) -> float:
    """Metres by which one footprint lies inside the other."""
    corners, outline = situation.footprints[row], situation.footprints[support]
    sides = np.roll(outline, 1) - outline
    inwards = ((corners[:, None] - outline) / sides * np.abs(sides)).imag
    return float((inwards * np.sign(((outline.mean() - outline) / sides).imag)).min())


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
