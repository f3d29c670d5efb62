"""What to say of something that was not found. "No" is kept for what could not have been missed."""

import math
from collections.abc import Callable
from dataclasses import replace

from scene_describer.core.ontology import Kind, Trait, kind_named
from scene_describer.core.scene import SceneObject
from scene_describer.geometry.upright import upright_rotation
from scene_describer.graph.attention import nearest_first
from scene_describer.graph.measurements import bearings, ranges, upright_boxes
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.changes import place_phrase, telling_place
from scene_describer.language.descriptions.discourse import Statement, overstating_words
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.lexicon import NAMELESS, is_called, parser_name, parser_names
from scene_describer.language.dialogue.measures import distance, located
from scene_describer.language.dialogue.phrases import BEARINGS, COLORS
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import LIKELY, Grounding, Situation
from scene_describer.language.tree import Node, Number, Word, node

_SMALL_METRES = 0.3
"""A thing that is shorter than this is often hidden or missed."""
_SIZE_RATIO = 2.5
"""A thing is seldom this many times longer or shorter than is usual for its kind."""
_MOST_POINTED_OUT = 2
_LANDMARKS = 12
_HIDING = ("on-floor", "under")
_SIDES = {"behind-camera": 180, "left-of-room": -90, "right-of-room": 90}
"""Degrees to the right of straight ahead."""


def not_seen(reference: Reference, grounding: Grounding, *, asked_whether: bool = False) -> Reply:
    """Tells apart: it is not there, it has not looked there, it cannot see in there, and it may miss one."""
    situation = grounding.situation
    if (reference.without or reference.excluded or reference.unlike or reference.within) and grounding.find(
        replace(reference, without=(), excluded=(), unlike=None, within=0.0)
    ).any():
        return Reply(
            [node("nothing-so-near" if reference.within else "nothing-else")], status=Status.NOT_SEEN
        )
    if unseen := unseen_place(reference, grounding):
        seen = situation.members(grounding.described(reference, exactly=True)) if reference.nouns else []
        places = wording.places_of(seen[0], situation)[:1] if len(seen) == 1 else []
        where = [
            node("is", wording.referred(seen, situation), wording.placed(one, situation)) for one in places
        ]
        return Reply([unseen, *where], status=Status.NOT_SEEN, mentioned=seen if where else ())
    missing = _innermost_missing(reference, grounding)
    thing, elsewhere = wording.echoed(missing), situation.members(grounding.described(missing, exactly=True))
    meanings = [situation.lexicon.meaning(noun) for noun in missing.nouns]
    rivals = [] if grounding.named(missing).any() else could_be(missing, grounding)
    looked = grounding.ruled_out.issuperset(missing.nouns)
    names = situation.lexicon.names(missing.nouns)
    glimpses = glimpsed(situation, lambda one: is_called(one, names))
    if glimpses and not grounding.named(missing).any():
        return may_have_seen(glimpses[0], situation, by_name=missing is not reference or missing.implied)
    parents = {kind.parent for noun in missing.nouns if (kind := kind_named(noun))}
    coarser = glimpsed(situation, lambda one: one.kind in parents and bool(parser_name(one)))
    if coarser and not grounding.named(missing).any() and not coarser[0].kind.has(Trait.FURNISHING):
        return may_have_seen(coarser[0], situation)  # A box, which may be the cardboard one.
    if rivals and not looked:
        large = any(kind.size and not _is_small(kind) for noun in missing.nouns if (kind := kind_named(noun)))
        if large and all(one.name == NAMELESS for one in rivals):  # A stove would not have gone unnamed.
            return Reply([node("may-be-among", thing)], status=Status.NOT_SEEN)
        return _may_be(thing, rivals, grounding)
    if missing.nouns and not any(meanings) and not looked:
        return Reply([node("unlearned", thing)], status=Status.NOT_SEEN)

    if reference.other and not rivals:
        return Reply([node("not-seen", thing)], status=Status.NOT_SEEN)
    kinds = [kind for noun in missing.nouns if (kind := kind_named(noun))]
    if any(kind.is_a("stairs") for kind in kinds) and not elsewhere:
        return Reply([node("no-steps")], status=Status.NOT_SEEN)
    statements = [node("not-seen", thing)]
    if (missing.nouns or missing.pronoun) and len(elsewhere) == 1 and missing.constraints:
        asked = [
            one
            for target in missing.constraints[0].targets
            for one in situation.members(grounding.find(target))
        ]
        places = sorted(wording.places_of(elsewhere[0], situation), key=lambda place: place[1] not in asked)[
            :1
        ]
        subject = noun_phrases.definite(elsewhere)
        statements += [node("is", subject, wording.placed(place, situation)) for place in places]
        if missing.constraints[0].relation in BEARINGS:
            statements[1:] = [located(subject, elsewhere[0], situation)]
    elif missing.nouns and elsewhere and [one.relation for one in missing.constraints] == ["close-to-camera"]:
        nearest = distance(Query(Intent.DISTANCE), elsewhere, situation)
        return replace(
            nearest, statements=[*statements, *nearest.statements], answers=(), status=Status.NOT_SEEN
        )
    elif (
        missing.adjectives
        and len(alike := situation.members(grounding.named(missing))) == 1
        and missing.nouns
    ):
        colors = [word for word in alike[0].attributes if word in COLORS]
        other = node(wording.verb(alike), wording.introduced(alike, colors))
        return Reply([*statements, other], status=Status.NOT_SEEN, mentioned=alike)
    elif any(map(_is_small, kinds)) or (
        not missing.nouns and (asked_whether or any(one.relation in _HIDING for one in missing.constraints))
    ):
        return Reply([node("may-miss-small", thing)], status=Status.NOT_SEEN)
    elif not all(meaning and meaning.names & parser_names() for meaning in meanings):
        return Reply([node("may-miss", thing)], status=Status.NOT_SEEN)
    elif not elsewhere and not _has_looked_around(situation):
        return Reply([node("not-everywhere", thing)], status=Status.NOT_SEEN)

    # Where a thing is not can be told only from what it does stand on.
    deniable = (
        _stands_elsewhere(missing, elsewhere, situation) if elsewhere else all(map(hard_to_miss, kinds))
    )
    if any(kind.moves for kind in kinds):  # Someone may have sat down on a chair that is out of view.
        landmarks = (grounding.find(one) for one in missing.with_targets()[1:])
        deniable &= all(situation.visible[found].all() for found in landmarks)
    if asked_whether and missing is reference and not (rivals or glimpses or missing.unchecked) and deniable:
        return Reply(
            [node("no", statements[0]), *statements[1:]],
            ["no"],
            status=Status.NOT_SEEN,
            mentioned=elsewhere if statements[1:] else (),
        )
    return Reply(statements, status=Status.NOT_SEEN, mentioned=elsewhere if statements[1:] else ())


def _stands_elsewhere(reference: Reference, found: list[SceneObject], situation: Situation) -> bool:
    asked_on = [one.relation for one in reference.constraints] == ["on-top-of"]
    row = situation.index(found[0])
    return (
        len(found) == 1 and asked_on and situation.relations["on-top-of"].strictly[row, situation.sure].any()
    )


def glimpsed(situation: Situation, fits: Callable[[SceneObject], bool]) -> list[SceneObject]:
    """Those that fit, of the objects that never became sure, the likeliest first."""
    doubtful = (one for one in situation.whole.objects if one.doubtful and one.confidence >= LIKELY)
    return sorted(filter(fits, (*situation.whole.glimpsed, *doubtful)), key=lambda one: -one.confidence)


def may_have_seen(one: SceneObject, situation: Situation, *, by_name: bool = True) -> Reply:
    """ "I may have seen one by the window"."""
    listener = situation.listener
    (one,) = listener.viewed(replace(situation.scene, objects=(one,), changes=())).objects
    sure = [other for other in situation.members(situation.sure & ~situation.vague) if not other.kind.moves]
    landmarks = nearest_first(sure, one.cuboid.center)[:_LANDMARKS]
    place = telling_place(one, landmarks, situation.scene)
    box = upright_boxes([one.cuboid], situation.scene.up)
    direction = Word(listener.direction(bearings(box)[0]))
    where = place_phrase(place, sure, situation.scene) if place[1] else None
    countable = noun_phrases.noun([one]).number is Number.SINGULAR
    what = noun_phrases.indefinite([one]) if by_name else Word("one" if countable else "some")
    statement = Statement(
        node("glimpsed", node("which", what, where or direction)), overstating_words(*place)
    )
    there = [node("glimpsed-at", direction, Word(listener.away(ranges(box)[0])))] if where else []
    return Reply([statement, *there], status=Status.NOT_SEEN)


def hard_to_miss(kind: Kind) -> bool:
    """Of other things, such as a mirror or a lamp, the parser misses too many for a "No"."""
    return kind.is_person or kind.is_a("bed", "sofa", "chair", "table", "desk", "toilet", "bathtub", "pillow")


def could_be(reference: Reference, grounding: Grounding) -> list[SceneObject]:
    """The objects that have no name or a coarser one, and whose size and colour do not rule them out."""
    wanted = [kind_named(noun) for noun in reference.nouns]
    colors = set(reference.adjectives).intersection(COLORS)
    return [
        one
        for one in grounding.situation.members(grounding.pool)
        if any(_may_be_a(one, kind) for kind in wanted)
        and (not colors or colors.intersection(one.attributes) or set(COLORS).isdisjoint(one.attributes))
    ]


def _may_be_a(one: SceneObject, kind: Kind | None) -> bool:
    if kind is None:
        return one.name == NAMELESS
    coarser = one.name == NAMELESS or (not one.kind.is_root and one.kind.name in kind.lineage[1:])
    return (
        coarser and 1 / _SIZE_RATIO < max(one.cuboid.size) / max(kind.size or one.cuboid.size) < _SIZE_RATIO
    )


def _may_be(thing: Node | Word, rivals: list[SceneObject], grounding: Grounding) -> Reply:
    situation = grounding.situation
    rivals = [one for one in rivals if one.name != NAMELESS] or rivals
    if len(rivals) > _MOST_POINTED_OUT:
        return Reply([node("may-be-among", thing)], status=Status.NOT_SEEN)
    found = wording.introduced(rivals) if len(rivals) == 1 else node("one-of", wording.introduced(rivals))
    for place in wording.places_of(rivals[0], situation)[:1] if len(rivals) == 1 else []:
        found = node("which", found, wording.placed(place, situation))
    return Reply([node("may-be", thing, found)], status=Status.NOT_SEEN, mentioned=rivals)


def unseen_place(reference: Reference, grounding: Grounding) -> Node | None:
    situation = grounding.situation
    for constraint in reference.constraints:
        degrees = _SIDES.get(constraint.relation)
        if degrees and not (grounding.link(constraint).loosely & grounding.pool).any():
            if situation.whole.space and not _has_looked(situation, degrees):
                return node("never-looked", wording.echoed_place(constraint))
            if degrees == _SIDES["behind-camera"] and not situation.whole.space:
                return node("not-looked", wording.echoed_place(constraint))
        if constraint.relation in ("by-wall", "corner-of-room") and not situation.scene.walls:
            return node("wall-unmeasured")
        if constraint.relation in ("in", "inside") and constraint.targets:
            holders = situation.members(grounding.find(constraint.targets[0]))
            if (
                holders
                and not holders[0].kind.traits & {Trait.TABLETOP, Trait.BACKED}
                and not holders[0].kind.is_a("shelf")
            ):
                return node("cannot-see-inside", noun_phrases.definite(holders[:1]))
        if constraint.relation == "under" and constraint.targets:
            covers = situation.members(grounding.find(constraint.targets[0]))
            if covers and all(_lies_flat(one, situation) for one in covers):
                return node("cannot-see-under", wording.referred(covers, situation))
    return None


def _lies_flat(one: SceneObject, situation: Situation) -> bool:
    """Whether it leaves no gap to look into, as a table or a shelf does."""
    row = situation.index(one)
    rests = situation.relations["on-top-of"].strictly[row].any() or situation.places["on-floor"].strictly[row]
    raised = one.kind.has(Trait.FURNISHING) or one.kind.moves or one.kind.is_a("screen", "lamp")
    return one.kind.is_a("rug") or bool(rests and not raised)


def _has_looked(situation: Situation, degrees: float) -> bool:
    """By the map of space. The degrees are the listener's."""
    scene, angle = situation.whole, math.radians(degrees * (-1 if situation.listener.facing_robot else 1))
    heading = upright_rotation(scene.up).T @ (math.sin(angle), math.cos(angle), 0)
    return scene.space is not None and scene.space.looked_at(heading)


def _has_looked_around(situation: Situation) -> bool:
    """Of a still, nobody takes "I don't see" to mean more than its one view."""
    scene = situation.whole
    return (
        scene.stamp is None
        or not scene.space
        or all(_has_looked(situation, side) for side in _SIDES.values())
    )


def _innermost_missing(reference: Reference, grounding: Grounding) -> Reference:
    """With no bed, there is no lamp beside it to look for."""
    if reference.nouns and reference.constraints and not grounding.described(reference).any():
        bare = all(grounding.described(one).any() for one in reference.with_targets()[1:])
        return reference if bare else replace(reference, constraints=())
    for constraint in reference.constraints:
        for target in constraint.targets:
            if not grounding.described(target).any():
                return replace(target, constraints=())
    return reference


def _is_small(kind: Kind) -> bool:
    return kind.size is not None and max(kind.size) < _SMALL_METRES
