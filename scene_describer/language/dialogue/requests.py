"""Replies about the one object that a phrase, a command or a question about the way is after."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kind_named
from scene_describer.core.scene import SceneObject
from scene_describer.graph.measurements import centers
from scene_describer.language.descriptions.content import FIRM
from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue import facts, way, wording
from scene_describer.language.dialogue.absence import glimpsed, not_seen
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.finding.finder import COMMITTED, Finder
from scene_describer.language.dialogue.lexicon import is_called
from scene_describer.language.dialogue.overviews import is_room
from scene_describer.language.dialogue.query import OUT_OF_VIEW, Intent, Query, Reference
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.grouping import VAGUE, is_counted
from scene_describer.language.tree import Node, Word, node

_RIVAL_ODDS = 0.25
"""A candidate is offered if it is this likely beside the best."""
_FILLS_THE_VIEW = 0.1  # Its share of the image.
_SIGNS_OF_ROOMS = {
    "kitchen": ("refrigerator", "stove", "dishwasher", "counter"),
    "bathroom": ("toilet", "bathtub", "shower"),
    "bedroom": ("bed",),
    "living room": ("sofa",),
    "office": ("desk",),
}
_OF_NO_OBJECT = ("cannot-act", "cannot-advise", "cannot-shell")
_WITH_ABILITIES = ("cannot-act", "cannot-know", "cannot-shell")
"""The other refusals say themselves what it can do."""
_IN_SIGHT = re.compile(
    r"\b(?:you can see|in (?:your )?(?:view|sight)|see now)\b|est \w+ (?:can |do )?you see\b"
)
_AMONG_THE_SEEN = (
    Intent.WHAT,
    Intent.KINDS,
    Intent.COUNT,
    Intent.WHERE,
    Intent.DISTANCE,
    Intent.SIZE,
    Intent.COLOR,
)
_ORDER_TO_GO = re.compile(
    r"\b(?:(?:go|move|drive|walk|head|navigate|roll|come|get)"
    r"(?: over| up| back| across| closer| and (?:stand|wait))?"
    r"|(?:take|lead|guide|bring|walk|get) (?:me|us)(?: over| back)?) (?:to|towards?|near|next to|by|there)\b"
    r"|\bapproach\b"
)
_NO_ORDER = re.compile(
    r"\b(?:not|never|no|dont|cant|without|avoid|away|stop|if|when|how|why|did|should|later|after|im|ill)\b"
    r"|\b(?:i|we|he|she|they)\b(?! (?:want|need|would like))"
)


def in_sight(query: Query, grounding: Grounding) -> Grounding:
    """ "The farthest thing you can see" is one in view, if any such fits."""
    if query.topic == OUT_OF_VIEW or not _IN_SIGHT.search(" ".join(query.words)):
        return grounding
    seen = replace(grounding, pool=grounding.pool & grounding.situation.visible)
    return (
        seen if query.kind in _AMONG_THE_SEEN and seen.find(query.subject, exactly=True).any() else grounding
    )


def narrowed(query: Query, grounding: Grounding, finder: Finder) -> Grounding:
    """Settles which of several objects is meant, from the words that the grammar could not read."""
    subject, phrase = query.subject, query.phrase
    if phrase and (phrase.qualities or phrase.clauses) and not subject.plural and not query.literal:
        found = grounding.find(subject)
        if found.sum() > 1:
            rows, probabilities = finder.rank(phrase, grounding.situation, grounding.pool, among=found)
            if probabilities[0] >= COMMITTED:
                return grounding.settling(subject, grounding.situation.objects[rows[0]])
    return grounding


def as_before(query: Query, grounding: Grounding) -> Grounding:
    """Of several tables, "the table" is the one that was last spoken of."""
    situation, text = grounding.situation, " ".join(query.words)
    if query.kind in (Intent.FIND, Intent.KINDS, Intent.NEED):
        return grounding
    for one in query.references[query.kind in (Intent.EXISTS, Intent.COUNT) :]:
        plain = len(one.nouns) == 1 and not (
            one.plural or one.narrowed or one.unchecked or one in grounding.settled
        )
        if plain and re.search(rf"\b(?:the|that|this|my) {re.escape(one.nouns[0])}\b", text):
            fitting = {other.id: other for other in situation.members(grounding.named(one))}
            own = f"my {one.nouns[0]}" in text
            before = grounding.owned if own else grounding.earlier
            meant = next((fitting[id_] for id_ in before if id_ in fitting), None)
            in_view = facts.dominant(situation.members(grounding.named(one) & situation.visible), situation)
            just_named = meant is not None and meant.id in grounding.focus
            pointed = f"this {one.nouns[0]}" in text or (f"that {one.nouns[0]}" in text and not just_named)
            if pointed and in_view and len(fitting) > 1 and meant not in in_view:
                meant = in_view[0]
            moving = query.kind in (Intent.GO, Intent.WAY, Intent.COMMAND)
            if not meant and len(fitting) > 1 and not (moving or own):
                meant = _before_the_eyes(in_view, situation)
            unknown = [other for other in fitting.values() if other.name == one.nouns[0]]
            if len(unknown) == 1 and one.nouns[0] in VAGUE:
                meant = unknown[0]  # "The device" is the one that it had no better word for.
            if meant and is_counted([meant]):  # One piece of a counter is not "the counter".
                grounding = grounding.settling(one, meant)
    return grounding


def _before_the_eyes(in_view: Sequence[SceneObject], situation: Situation) -> SceneObject | None:
    """The table that fills the view is "the table", whatever others are remembered."""
    plain = len(in_view) == 1 and situation.areas[situation.index(in_view[0])] > _FILLS_THE_VIEW
    return in_view[0] if plain else None


def find(query: Query, grounding: Grounding, finder: Finder, guess: bool = False) -> Reply | Ambiguity:
    """The grammar's reading if it leaves one object, and else the finder's."""
    subject, situation = query.subject, grounding.situation
    found = grounding.find(subject)
    exact = query.literal and (found.sum() == 1 or not subject.narrowed or not query.phrase or subject.plural)
    if not guess and (exact or subject in grounding.settled or not found.any() or not query.phrase):
        return facts.about(replace(query, kind=Intent.WHERE), grounding, asks_back=True)
    if not situation.objects:
        return not_seen(subject, grounding)
    pool: Array = grounding.pool if grounding.pool.any() else ~grounding.pool
    among = found if exact and found.any() else None
    rows, probabilities = finder.rank(query.phrase, situation, pool, among)
    ranked = [situation.objects[row] for row in rows]
    sure = probabilities[0] >= COMMITTED and found[rows[0]]
    if not sure and not guess:
        rivals = [
            one
            for one, odds in zip(ranked, probabilities / probabilities[0], strict=True)
            if odds >= _RIVAL_ODDS
        ]
        return (
            Ambiguity(subject, rivals if len(rivals) > 1 else ranked[:2])
            if len(ranked) > 1
            else not_seen(subject, grounding)
        )
    statements: list[Node | Statement]
    if ranked[0].doubtful:
        statements = [node("guess", Word("something that I can't name"))]
    elif sure:
        statements = facts.whereabouts(ranked[:1], situation)
    else:
        statements = [
            node("guess", wording.referred(ranked[:1], situation)),
            *facts.whereabouts(ranked[:1], situation, True),
        ]
    confidence = float(probabilities[0]) * ranked[0].confidence * bool(sure or found[rows[0]])
    return Reply(statements, [wording.answer_word(ranked[0])], ranked[:1], confidence)


def command(query: Query, grounding: Grounding) -> Reply | Ambiguity:
    """That it cannot act, where the object is and, for a place to go to, what is in the way."""
    refusal = (
        []
        if query.kind is Intent.WAY
        else [node("cannot-move" if query.kind is Intent.GO else "cannot-handle")]
    )
    subject, situation = query.subject, grounding.situation
    if query.kind is Intent.GO and grounding.robot.takes_goals:
        refusal = [] if subject.nouns or subject.pronoun or query.room else [node("cannot-act")]
    if query.room and not subject.nouns:
        subject = Reference(_SIGNS_OF_ROOMS.get(query.room, ()))
        here = is_room(query.room, situation.scene.room) and not situation.scene.room.doubtful
        if here or not subject.nouns or not grounding.named(subject).any():
            said = (
                node("scene", node("indet", Word(query.room)))
                if here
                else node("unknown-room", Word(query.room))
            )
            return Reply([*refusal, said], status=Status.ANSWERED if here else Status.NOT_SEEN)
        refusal.append(node("sign-of-room", Word(query.room)))
        subject = replace(subject, extreme="nearest")
        grounding = replace(grounding, pool=grounding.named(subject))
    elif not subject.nouns and not subject.pronoun:
        if query.kind is Intent.WAY:
            return way.obstacles(situation, words=query.words)
        return Reply([*refusal, *[node("abilities")] * (not query.followed)], status=Status.NOT_UNDERSTOOD)
    where = facts.about(replace(query, kind=Intent.WHERE, subject=subject), grounding)
    if isinstance(where, Ambiguity):
        return where
    statements = [*refusal, *where.statements]
    if where.status is Status.ANSWERED and query.kind is not Intent.COMMAND:
        where = _as_order(where, replace(query, subject=subject), grounding)
        if where.go and grounding.robot.takes_goals:
            return where  # The narrator adds whether there is a goal.
        ahead = way.obstacles(situation, where.objects[0]).statements
        it = f"the {re.escape(subject.nouns[0])}|" if subject.nouns else ""
        if re.search(rf"\b(?:around|past) (?:{it}it|them|that)\b", " ".join(query.words)):
            ahead = way.obstacles(situation, words=("left", "right")).statements  # It is no destination.
        if query.kind is Intent.WAY and subject.pronoun and "how" not in query.words:
            return replace(where, statements=ahead, tells_age=True)  # Where it is has just been said.
        statements += [*wording.remembered(where.objects, situation.scene), *ahead]
        return replace(where, statements=statements, tells_age=True)
    return replace(where, statements=statements)


def other_room(query: Query, grounding: Grounding) -> Reply | Ambiguity:
    """Where another room lies, or a thing in it. Nothing is said of the way there."""
    situation = grounding.situation
    refusal = [node("cannot-move")] * (query.kind is Intent.GO and not grounding.robot.takes_goals)
    if query.subject.nouns or query.subject.pronoun:
        where = facts.about(replace(query, kind=Intent.WHERE), grounding)
        if isinstance(where, Ambiguity):
            return where
        where = replace(where, statements=[*refusal, *where.statements])
        return _as_order(where, query, grounding) if where.status is Status.ANSWERED else where
    middle = complex(centers(situation.boxes).mean()) if situation.objects else 0j
    listener = situation.listener
    words = listener.direction(math.degrees(math.atan2(middle.real, middle.imag))), listener.away(abs(middle))
    lies = node("other-room-lies", wording.room_words(situation.scene.room), *map(Word, words))
    return Reply([*refusal, lies]) if situation.objects else Reply([node("unknown-room", Word(query.room))])


def _as_order(where: Reply, query: Query, grounding: Grounding) -> Reply:
    """With the nearest object first. A robot may drive off on `go`, so the words must leave no doubt."""
    situation, words = grounding.situation, " ".join(query.words)
    objects = sorted(where.objects, key=lambda one: situation.ranges[situation.index(one)])
    told = query.kind is Intent.GO and _ORDER_TO_GO.search(words) and not _NO_ORDER.search(words)
    fitting = grounding.find(query.subject, exactly=True) & situation.having(one.id for one in objects[:1])
    clauses = query.phrase.clauses if query.phrase else ()
    landmarks = [Reference((one.landmark.noun,)) for one in clauses if one.landmark and one.landmark.noun]
    # The walls and corners of a room are landmarks too, though they are no objects.
    missing = any(kind_named(one.nouns[0]) and not grounding.described(one).any() for one in landmarks)
    sure = fitting.any() and not (missing or grounding.resembling)
    return replace(where, objects=objects, go=bool(told and sure))


def certainty(query: Query, grounding: Grounding) -> Reply:
    """How sure it is of what it has just named, or that it still does not see what was sought."""
    subject = query.subject
    found = grounding.situation.members(grounding.find(subject)) if subject != Reference() else []
    if subject.implied and found:
        where = facts.about(
            replace(query, kind=Intent.WHERE, subject=replace(subject, plural=True)), grounding
        )
        if isinstance(where, Reply):
            return where
    names = grounding.situation.lexicon.names(subject.nouns)
    if not found and glimpsed(grounding.situation, lambda one: is_called(one, names)):
        return Reply([node("only-glimpsed")], status=Status.NOT_SEEN)
    if subject.nouns and not found:
        return Reply([node("still-missing", wording.echoed(subject))], status=Status.NOT_SEEN)
    if not found:
        return Reply([node("fallible")], ["fallible"], confidence=1.0)
    sure = min(one.confidence for one in found) >= FIRM
    tree = node("quite-sure" if sure else "not-very-sure", wording.referred(found, grounding.situation))
    return Reply([tree], objects=found, tells_age=True)


def remark(query: Query, grounding: Grounding) -> Reply:
    """A set reply. What it cannot tell of an object, it follows with what it can."""
    statements = [node(query.topic if query.understood else "not-understood")]
    if query.understood and not query.topic.startswith(("cannot", "too-", "unfinished")):
        return Reply(statements, [query.topic], confidence=1.0)
    situation, subject = grounding.situation, query.subject
    about_one = subject.nouns and query.topic not in _OF_NO_OBJECT
    found = situation.members(grounding.find(subject, exactly=True)) if about_one else []
    if len(found) == 1:
        return Reply(
            [*statements, *facts.whereabouts(found, situation)], (), found, status=Status.NOT_UNDERSTOOD
        )
    if not query.followed and (not query.understood or query.topic in _WITH_ABILITIES):
        statements.append(node("abilities"))
    return Reply(statements, status=Status.NOT_UNDERSTOOD, mentioned=found)
