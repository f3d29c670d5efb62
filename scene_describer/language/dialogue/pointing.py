"""Places that people judge against the things before them, and not against the room: "at the back"."""

from dataclasses import replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.language.dialogue import facts, wording
from scene_describer.language.dialogue.phrases import BEARINGS, COLORS
from scene_describer.language.dialogue.query import Query, Reference
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.tree import Word, node

_SUPERLATIVES = {"large": "largest", "small": "smallest", "tall": "tallest"}
_SIDES = {"to-left-of": ("left", -1), "to-right-of": ("right", 1)}
_AT_THE_TABLE = 1.0  # Metres.
_LEAST_LOAD = 2
_UNCONFIRMED = 0.5


def bearing_most(situation: Situation) -> Array:
    """The table under most of what is in view. Whoever sits at it does not mean the table."""
    in_view = situation.sure & situation.visible & ~situation.vague
    load = situation.relations["on-top-of"].strictly[in_view].sum(axis=0)
    return (load > in_view.sum() / 2) & (load >= _LEAST_LOAD)


def best_fit(subject: Reference, grounding: Grounding) -> Reply | None:
    """ "That tall thing at the back on the left", where nothing is tall or far by the measure of a room."""
    situation, places = grounding.situation, [one.relation for one in subject.constraints]
    sizes = [_SUPERLATIVES[word] for word in subject.adjectives if word in _SUPERLATIVES]
    if subject.pronoun or not subject.adjectives or not set(places) <= set(BEARINGS):
        return None
    things = grounding.pool & situation.visible & ~bearing_most(situation)
    loose = things & ~situation.mask(one.kind.has(Trait.FURNISHING) for one in situation.objects)
    things = things & ~situation.mask("wall" in one.kind.stands_on for one in situation.objects)
    colors = tuple(word for word in subject.adjectives if word in COLORS)
    found = things & grounding.described(replace(subject, adjectives=colors), exactly=True)
    for place in places:
        if place != "far-away-from-camera":
            sides = {"left-of-room": situation.bearings < 0, "right-of-room": situation.bearings > 0}
            found = found & sides.get(place, situation.places[place].loosely)
        elif loose.any():
            found = found & (situation.ranges >= np.median(situation.ranges[loose]))
    best = situation.members(grounding.extreme(Reference(extreme=next(iter(sizes), "farthest")), found))
    if not best:
        return None
    statements = [
        node("may-mean", wording.introduced(best, colors)),
        *facts.whereabouts(best, situation, True),
    ]
    return Reply(statements, objects=best, confidence=_UNCONFIRMED)


def on_one_side(query: Query, grounding: Grounding) -> Reply | None:
    """To someone who is at a desk, its "left side" is a part of its top."""
    situation, subject = grounding.situation, query.subject
    first = subject.constraints[0] if len(subject.constraints) == 1 else None
    if not first or first.relation not in _SIDES or {"side", "end", "half"}.isdisjoint(query.words):
        return None
    tables = situation.members(grounding.find(first.targets[0]) & (situation.ranges < _AT_THE_TABLE))
    if len(tables) != 1 or not tables[0].kind.has(Trait.TABLETOP):
        return None
    (side, sign), row, across = (
        _SIDES[first.relation],
        situation.index(tables[0]),
        situation.boxes.center[:, 0],
    )
    on_it = grounding.described(subject) & situation.relations["on-top-of"].strictly[:, row]
    if not (things := situation.members(on_it & (sign * (across - across[row]) > 0))):
        return None
    tree = node("on-side", wording.introduced(things), wording.referred(tables, situation), Word(side))
    return Reply([tree], objects=things, mentioned=tables)
