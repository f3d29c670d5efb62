"""Gives a follow-up what it leaves unsaid, from the thread of the conversation."""

import re
from dataclasses import replace

from scene_describer.core.ontology import kind_of
from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.query import Constraint, Intent, Query, Reference
from scene_describer.language.dialogue.thread import IS_IT_ONE, Thread, pair_of

_SEEKING = (Intent.NEED, Intent.GO, Intent.WAY, Intent.WHERE, Intent.FIND, Intent.DISTANCE)
_MEASURED = (*_SEEKING, Intent.SIZE, Intent.HEIGHT, Intent.REACH, Intent.RELATE)
_OF_THE_ROOM = (Intent.ROOM, Intent.EXTENT, Intent.WALL, Intent.CHANGES, Intent.OVERVIEW, Intent.SURROUNDINGS)
_ESTIMATED = (Intent.SIZE, Intent.HEIGHT, Intent.DISTANCE, Intent.APART)
_WITHOUT_SUBJECT = (*_OF_THE_ROOM, Intent.NEED, Intent.ROW)
_LISTING = (Intent.WHAT, Intent.KINDS)
_OPPOSITES = {"left-of-room": "right-of-room", "to-left-of": "to-right-of", "in-front-of": "behind"}
_OPPOSITES |= {"front-of-camera": "behind-camera"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_SIDES = dict.fromkeys(("left-of-room", "leftmost"), "to-left-of")
_SIDES |= dict.fromkeys(("right-of-room", "rightmost"), "to-right-of")
_SIDES |= {"front-of-camera": "in-front-of", "far-away-from-camera": "behind", "on-floor": "under"}
_EXTREMES = {"left-of-room": "leftmost", "right-of-room": "rightmost"}
_SIZE_WORDS = {"tallest": "tall", "largest": "big", "smallest": "big"}
_LEAST_SUPPORT = 0.25  # Metres.
_OTHER_SIDE = re.compile(r"\b(?:other|opposite) (?:side|way|direction|hand)$")
_STANDS_IN = re.compile(r"\b(?:the|which|an?) (?:\w+ ){0,2}ones?\b")
_WHICH_OF_TWO = re.compile(r"which (?:one )?is (?:the )?\w+er(?: one)?")
_OR_IT = re.compile(r"\b(?:(?:it|that|they) or|or it|than)\b")
_A_SIDE = re.compile(r"\b(?:left|right|behind|back|ahead)\b(?! one)")
_IN_ALL = re.compile(r"\b(?:did you|have you|you saw|room|place)\b")
_CHECKING = re.compile(r" (?:right|yes|yeah|is it)$")
_SUPPOSING = re.compile(r"(?:could|might|may) ")
_USING_IT = re.compile(r"^(?:is|are) (?:it|they|that)\b|\b(?:on|in) (?:it|that|there)\b|\bsit there$")
_ON_THERE = re.compile(r"\bon (?:there|it|that)$")
_BARE_PLACES = {"above": "above", "below": "under", "underneath": "under", "on top": "on-top-of"}
_BARE_PLACE = re.compile(rf"(?:and|(?:what|how) about) ({'|'.join(_BARE_PLACES)})")
_THERE_IS_ONE = re.compile(
    r"(?:is there|do you see|can you see) one\b|are there any (?:on|near|by|next|in|under)\b"
)
_FROM_IT = re.compile(r"how (?:far|close)(?: away)? from (?!me|you|here|us)")
_OF_EVERYTHING = re.compile(r"what is (?:nearest|closest|f[au]rthest)\b")
_OVER_THERE = re.compile(r"\belse\b.* (?:over|a?round|near|back) there$")
_OF_THOSE = re.compile(r"\bof (?:those|them|these)\b")


def completed(thread: Thread, query: Query) -> Query:
    """A query that stands by itthread."""
    if not query.understood or query.kind in (Intent.STOP, Intent.SILENCE):
        return query
    whole = query if query.kind is Intent.REPEAT else _filled_in(thread, query)
    if query.strange and _borrows(whole, query):
        # A confident answer about the wrong thing is worse than none.
        return Query(Intent.PHRASE, words=query.words, understood=False)
    return whole


def _filled_in(thread: Thread, query: Query) -> Query:
    query = _followed_up(thread, query)
    if thread.unmet and query.subject.pronoun and not query.subject.ids and query.kind is not Intent.REMARK:
        return replace(thread.unmet, preferences=query.preferences)
    landmark = query.landmark and _bound(thread, query.landmark)
    subject = _bound(thread, query.subject)
    whole = len(subject.constraints) == len(query.subject.constraints)
    return replace(query, subject=subject, landmark=landmark, literal=query.literal and whole)


def _followed_up(thread: Thread, query: Query) -> Query:
    kind, last, words = query.kind, thread.last, " ".join(query.words)
    if (
        _OTHER_SIDE.search(words)
        and not query.subject.nouns
        and last
        and (turned := _turned(last, thread.told))
    ):
        return turned
    if last and (side := _BARE_PLACE.fullmatch(words)) and not thread.missing:
        landmarks = [one.targets for one in last.subject.constraints if one.targets]
        place = Constraint(_BARE_PLACES[side[1]], landmarks[0] if landmarks else (Reference(pronoun=True),))
        return Query(Intent.WHAT, Reference(constraints=(place,)), query.words)
    if (
        query.topic == "cannot-inside"
        and words == "is it empty"
        and thread.focus
        and _is_bare_top(thread.nouns)
    ):
        on_it = Constraint("on-top-of", (Reference(pronoun=True),))
        return Query(Intent.WHAT, Reference(constraints=(on_it,)), query.words)
    if kind is Intent.NEED and "else" in query.words and thread.need and thread.need.topic == query.topic:
        return replace(thread.need, words=query.words)
    if kind is Intent.SETTING:
        if last and last.kind in (Intent.WALL, Intent.EXTENT, Intent.APART):
            return last
        if not (last and last.kind in _MEASURED and thread.focus):
            return query
        again = last.kind in (Intent.FIND, Intent.WHERE, Intent.NEED, Intent.GO)
        return Query(Intent.WHERE, Reference(pronoun=True)) if again else last
    known = len(thread.focus) == 1 or thread.missing
    if (
        kind is Intent.DISTANCE
        and known
        and _FROM_IT.match(words)
        and query.subject.nouns not in ((), thread.nouns)
    ):
        return replace(query, kind=Intent.APART, subject=Reference(pronoun=True), landmark=query.subject)
    if (
        kind in (Intent.REST, Intent.WHAT, Intent.OVERVIEW)
        and last
        and _OVER_THERE.search(words)
        and not query.subject.nouns
    ):
        places = [one.targets for one in last.subject.constraints if len(one.targets) == 1]
        if places or thread.focus:
            near = Constraint("near", places[0] if places else (Reference(pronoun=True),))
            return Query(Intent.WHAT, Reference(plural=True, constraints=(near,)), query.words)
    if kind is Intent.APART or (kind is Intent.DISTANCE and "apart" in query.words):
        return _between(thread, query)
    if kind is Intent.DETAIL and thread.focus and query.subject.adjectives and _CHECKING.search(words):
        return Query(Intent.COLOR, Reference(pronoun=True), query.words)
    if kind is Intent.DETAIL:
        return _refined(thread, query)
    if kind in (Intent.REST, Intent.INSTEAD):
        return _another(thread, query)
    if kind is Intent.SURE and last and last.kind in _ESTIMATED and thread.focus and not query.subject.nouns:
        return Query(Intent.REMARK, topic="estimate")
    if kind is Intent.SURE and query.subject.nouns not in ((), thread.nouns):
        return query
    if kind is Intent.SURE:
        return replace(query, subject=Reference(pronoun=bool(thread.focus or thread.missing)))
    if kind is Intent.NEED and not query.subject.nouns and _USING_IT.search(words):
        return replace(query, subject=replace(query.subject, pronoun=False, ids=thread.focus))
    if kind in (*_OF_THE_ROOM, Intent.NEED):  # The "it" of "where can I warm it up?" is not in the room.
        return replace(query, subject=replace(query.subject, pronoun=False))
    if (
        kind is Intent.EXISTS
        and len(thread.focus) == 1
        and IS_IT_ONE.match(words)
        and not query.subject.narrowed
    ):
        return Query(Intent.WHAT, Reference(pronoun=True), query.words)
    if kind in (Intent.ROW, Intent.REMARK):
        return query
    return _with_subject(thread, query, words)


def _with_subject(thread: Thread, query: Query, words: str) -> Query:
    kind, subject, last = query.kind, query.subject, thread.last
    bare = not subject.nouns
    if bare and kind is Intent.EXISTS and _THERE_IS_ONE.match(words):  # "Is there one by the sofa?"
        return replace(query, subject=replace(subject, nouns=thread.nouns, pronoun=not thread.nouns))
    landmarks = subject.constraints[0].targets if subject.constraints else ()
    a_landmark = kind is Intent.WHAT and any(not (one.nouns or one.pronoun) for one in landmarks)
    if (
        (a_landmark or (subject.pronoun and subject.constraints))
        and thread.nouns
        and _STANDS_IN.search(words)
    ):
        return replace(query, subject=_with_landmark(subject, thread.nouns))  # "Is it by the red one?"
    side = subject.constraints[0].relation if subject.constraints else ""
    if bare and len(thread.spoken) > 1 and words.startswith("which") and side in _EXTREMES:
        return replace(query, subject=Reference(ids=thread.spoken, extreme=_EXTREMES[side]))
    if bare and len(thread.focus) == 1 and len(thread.earlier) > 1 and _WHICH_OF_TWO.fullmatch(words):
        return replace(query, subject=replace(subject, ids=thread.earlier[:2], pronoun=False))
    if (
        bare
        and kind is Intent.WHAT
        and last
        and (turned := _turned(last, ()))
        and _is_about_it(subject, turned)
    ):
        return turned  # After "what is behind the lamp?", "in front of it" is in front of the lamp.
    in_general, mixed = phrases.IN_GENERAL.intersection(query.words), len(thread.spoken) > len(thread.focus)
    of_those = _OF_THOSE.search(words) and (subject.extreme or subject.adjectives)
    listed = last and last.kind in _LISTING and len(thread.spoken) > 1
    best = listed and subject.extreme and not (subject.constraints or in_general or subject.other)
    best = best and not (subject.count or _OF_EVERYTHING.match(words))
    if bare and thread.spoken and (of_those or (best and kind is not Intent.PHRASE)):
        return replace(query, subject=replace(subject, ids=thread.spoken, pronoun=False))
    # After "what is that red thing?", "the blue one" is any blue thing.
    by_looks = not thread.spoken or (last and last.subject.adjectives and subject.adjectives)
    unnamed = last and last.kind is Intent.WHAT and not last.subject.nouns and by_looks
    of_the_landmark = any(one.other for one in subject.with_targets()[1:])
    stands_in = subject.other or (_STANDS_IN.search(words) and not of_the_landmark)  # "The white one".
    if bare and thread.nouns and stands_in and not unnamed:
        listed = last and last.kind in (*_LISTING, *_OF_THE_ROOM, Intent.COUNT, Intent.ROW) and mixed
        subject = replace(subject, plural=subject.plural or "ones" in query.words)
        among = replace(subject, ids=thread.spoken) if listed else replace(subject, nouns=thread.nouns)
        phrase = query.phrase and replace(query.phrase, noun=thread.nouns[0])
        subject, bare = replace(among, pronoun=False), False
        query = replace(query, subject=subject, phrase=phrase)
    if kind is Intent.WHAT and subject.extreme and len(subject.nouns) == 1 and _OR_IT.search(words):
        nouns = tuple(dict.fromkeys((*thread.nouns[:1], *subject.nouns)))
        return replace(query, subject=replace(subject, nouns=nouns, pronoun=False))
    if kind in (Intent.AGAIN, Intent.PHRASE):
        if bare and last and last.kind is Intent.WAY and _A_SIDE.search(words) and not subject.has_pronoun:
            return Query(Intent.WAY, words=query.words)  # "What about to the right?"
        if subject.pronoun and subject.constraints and _SUPPOSING.match(words):
            return replace(query, kind=Intent.EXISTS, literal=False)
        return _repeated(thread, query, bare)
    if bare and kind in (Intent.WAY, Intent.GO, Intent.COMMAND):
        # The "it" of "is it safe?" is no object, and "the way" leads to one only if one was just sought.
        sought = last and last.kind in _SEEKING and re.search(r"\bthe (?:way|path|route)\b", words)
        if last and last.kind is Intent.WAY and not (last.subject.nouns or last.subject.pronoun):
            sought = None  # What was said to be in the way is no destination.
        if re.search(r"\b(?:ahead|in front|behind|left|(?:the|my|your) right)\b", words):
            sought = None
        pointed = subject.pronoun and (
            kind is not Intent.WAY or re.search(r"\b(?:to|for|of|and) (?:it|them)\b", words)
        )
        if last and last.kind is kind is Intent.WAY and re.search(r"\b(?:a?round|past|in between)\b", words):
            to_a_thing = last.subject.nouns or last.subject.pronoun
            return last if to_a_thing else replace(last, words=(*last.words, *query.words))
        if (
            kind is Intent.WAY
            and re.search(r"\b(?:get|fit|go) through", words)
            and thread.focus
            and kind_of(*thread.nouns).is_a("door")
        ):
            return Query(Intent.SIZE, Reference(pronoun=True), ("how", "wide"))
        meant = (
            sought
            or pointed
            or re.search(r"\b(?:(?:get|go|me|walk) there|take me$|knock|spill|reach)", words)
        )
        known = thread.focus or (thread.missing and not sought)
        return replace(query, subject=Reference(pronoun=bool(known and meant and not query.room)))
    if bare and kind is Intent.MORE:
        if thread.missing and not subject.pronoun:
            return Query(Intent.OVERVIEW, topic="normal")
        if last and last.kind in (Intent.MORE, Intent.OVERVIEW) and "it" not in query.words:
            return Query(Intent.SURROUNDINGS)
        if not (thread.focus or thread.missing):
            return Query(Intent.OVERVIEW, topic="normal")
    comparing = kind is Intent.WHAT and subject.extreme and not subject.constraints and len(thread.focus) > 1
    comparing = comparing and "which" in query.words and not in_general
    counting = kind in (Intent.COUNT, Intent.KINDS) and subject.pronoun and not query.literal
    counting |= (
        kind is Intent.COUNT
        and not (subject.pronoun or in_general)
        and (len(query.words) < 6 or not query.literal)
        and not subject.constraints
    )
    if bare and kind is Intent.COUNT and in_general and not (subject.constraints or subject.adjectives):
        listed = subject.pronoun and len(thread.spoken) > 1  # "How many things is that?"
        return replace(query, subject=Reference(plural=True, ids=thread.spoken if listed else ()))
    if bare and counting and mixed and (subject.plural or subject.adjectives):
        return replace(query, subject=replace(subject, ids=thread.spoken, pronoun=False))
    if bare and thread.nouns and (comparing or counting):
        return replace(query, subject=replace(subject, nouns=thread.nouns, pronoun=False))
    if bare and kind is Intent.WHAT and "else" in query.words and subject.adjectives:
        return replace(query, subject=replace(subject, without=thread.told, plural=True))
    if subject == Reference() and kind not in (Intent.COUNT, Intent.WHAT, Intent.EDGE) and not query.room:
        return replace(query, subject=Reference(pronoun=True))
    return query


def _repeated(thread: Thread, query: Query, bare: bool) -> Query:
    """The last question, about what is named now."""
    subject, last = query.subject, thread.last
    fresh = query.kind is Intent.PHRASE and not _STANDS_IN.search(" ".join(query.words)) and not bare
    if bare and {"anything", "something"}.intersection(query.words):
        on_the_floor = subject.constraints == (Constraint("on-floor"),)  # Furniture is no answer to that.
        return replace(query, kind=Intent.EXISTS if on_the_floor else Intent.WHAT)
    if last and last.kind is Intent.APART and subject.constraints == (Constraint("close-to-camera"),):
        return Query(Intent.DISTANCE, last.subject)
    if not last or last.kind in (*_WITHOUT_SUBJECT, Intent.RELATE, Intent.APART) or fresh:
        kind = Intent.WHAT if bare and subject.constraints else Intent.WHERE
        return replace(query, kind=kind, understood=not bare or subject.narrowed)
    before = last.subject
    first = before.constraints[0] if before.constraints else None
    asked = subject.constraints[0] if bare and subject.constraints else None
    if asked and asked.relation == "from" and last.kind in _SEEKING:
        subject = asked.targets[0]  # "And to the sofa?"
    elif asked and first and first.targets and any(one.other for one in asked.targets):
        subject = _with_landmark(replace(before, constraints=(asked,)), first.targets[0].nouns)
    elif last.kind in _LISTING and subject.ids:
        return replace(query, kind=Intent.KINDS)  # "Just the ones on the right."
    elif last.kind in _LISTING and not bare:
        if not (first and first.targets and query.kind is Intent.AGAIN and _holds_things(subject, first)):
            return replace(query, kind=Intent.WHERE)
        # After "what is on the desk?", "and the bed?" asks what is on the bed.
        subject = replace(before, constraints=(replace(first, targets=(subject,)),), without=())
    elif last.kind is Intent.WHAT and first and first.targets and (side := _side_of(subject)):
        subject = replace(before, constraints=(replace(first, relation=side),), without=())
    elif last.kind is Intent.WHAT and subject.adjectives and not subject.constraints:
        subject = replace(subject, constraints=before.constraints)
    elif bare and not (subject.narrowed or query.room or query.preferences):
        return replace(query, understood=False)  # The same answer again would be to another question.
    elif bare and not subject.pronoun:
        subject = replace(
            subject,
            nouns=before.nouns,
            ids=before.ids if not before.pronoun else (),
            plural=before.plural and not subject.other,
            adjectives=subject.adjectives or (before.adjectives if subject.constraints else ()),
        )
    literal = last.literal and query.literal
    return replace(last, subject=subject, literal=literal, phrase=None, room=query.room)


def _refined(thread: Thread, query: Query) -> Query:
    """ "It's blue" searches again for what was just sought."""
    said = query.subject
    nouns = said.nouns or (thread.missing.nouns if thread.missing else thread.nouns)
    if not (thread.last and nouns):
        return Query(Intent.REMARK, topic="noted")
    plural = said.plural if said.nouns else bool(thread.missing and thread.missing.plural)
    places = said.constraints if thread.missing else ()
    return Query(Intent.WHERE, Reference(nouns, plural, said.adjectives[:1], constraints=places), query.words)


def _another(thread: Thread, query: Query) -> Query:
    """ "What else?" and "not that one" ask again, without what has been told."""
    last, said = thread.last, query.subject
    excluded, unlike = said.excluded, said.unlike
    if query.kind is Intent.INSTEAD and (another := _alternative(thread, query)):
        return another
    strayed = not last or last.kind not in _LISTING
    if thread.listing and strayed and _ON_THERE.search(" ".join(query.words)):
        return replace(thread.listing, words=query.words, literal=False)
    if unlike and not unlike.narrowed:
        excluded = (*excluded, *unlike.nouns)
    if not last or last.kind in (Intent.OVERVIEW, Intent.ROOM, Intent.EXTENT, Intent.CHANGES):
        return Query(Intent.SURROUNDINGS)
    told = () if unlike or (excluded and query.kind is Intent.INSTEAD) else thread.told
    if _IN_ALL.search(" ".join(query.words)) and query.kind is Intent.REST:
        return Query(Intent.KINDS, Reference(without=told, excluded=excluded), query.words)
    if last.kind in (Intent.NEED, *_LISTING):
        plural = last.kind is not Intent.NEED and not last.subject.extreme
        told = () if excluded and "same" in query.words else told
        subject = replace(last.subject, without=told, excluded=excluded, plural=plural)
        return replace(last, subject=subject, words=query.words, literal=False)
    if last.kind in (Intent.SURROUNDINGS, Intent.ROW):
        return Query(Intent.KINDS, Reference(without=told, excluded=excluded), query.words)
    others = query.kind is Intent.INSTEAD or re.search("other|rest|more", " ".join(query.words))
    if not (others and thread.nouns):
        return Query(Intent.KINDS, Reference(without=told, excluded=excluded), query.words)
    subject = Reference(thread.nouns, query.kind is Intent.REST, other=not excluded, excluded=excluded)
    return Query(Intent.COLOR if last.kind is Intent.COLOR else Intent.WHERE, subject, query.words)


def _alternative(thread: Thread, query: Query) -> Query | None:
    """The nearest that has not been offered, of what is named or was last needed."""
    said, unlike = query.subject, query.subject.unlike
    if thread.need and not (said.nouns or said.adjectives or (unlike and unlike.narrowed)):
        without = () if said.excluded else thread.need.subject.without
        subject = replace(said, without=without, other=False, extreme="")
        return replace(thread.need, subject=subject, words=query.words, literal=False)
    nouns = said.nouns or (unlike.nouns if unlike and unlike.narrowed else thread.nouns)
    if not nouns or (not (said.nouns or unlike) and thread.last and thread.last.kind in _LISTING):
        return None
    other = nouns == thread.nouns and not (unlike or said.excluded or said.adjectives)
    extreme = said.extreme or ("" if said.constraints else "nearest")
    return Query(Intent.WHERE, replace(said, nouns=nouns, other=other, extreme=extreme), query.words)


def _between(thread: Thread, query: Query) -> Query:
    ends, last = pair_of(query), thread.last
    if not ends and last and len(last.subject.nouns) == 2 and last.subject.extreme in _SIZE_WORDS:
        both = Reference(last.subject.nouns, joined=True)  # "By how much?", after "which is taller?".
        return Query(Intent.SIZE, both, ("how", _SIZE_WORDS[last.subject.extreme]))
    if not ends and (query.subject.nouns or len(thread.focus) > 1) and "much" not in query.words:
        return replace(query, kind=Intent.APART)
    if not (ends := ends or thread.pair):
        return replace(query, kind=Intent.APART, subject=Reference(pronoun=True, plural=True))
    return replace(query, kind=Intent.APART, subject=ends[0], landmark=ends[1])


def _bound(thread: Thread, reference: Reference) -> Reference:
    if reference.pronoun and not reference.ids:
        if thread.missing and not thread.focus:
            return replace(thread.missing, constraints=reference.constraints, implied=True)
        if reference.plural and len(thread.spoken) == 1 and thread.nouns:  # "Them", after one of them.
            return _bound(thread, replace(reference, nouns=thread.nouns, pronoun=False))
        reference = replace(reference, ids=thread.spoken if reference.plural else thread.focus)
    constraints = [
        Constraint(one.relation, tuple(_bound(thread, end) for end in one.targets))
        for one in reference.constraints
    ]
    if reference.nouns:  # "Is there a lamp by it?" still asks for a lamp if "it" is nothing.
        constraints = [one for one in constraints if all(end.ids or not end.pronoun for end in one.targets)]
    return replace(reference, constraints=tuple(constraints))


def _borrows(whole: Query, said: Query) -> bool:
    """Whether it names nothing itself, and takes its thing or its answer from the conversation."""
    if whole.kind is Intent.REMARK or any(one.nouns for one in said.references):
        return False
    return whole.kind is Intent.REPEAT or any(one.nouns or one.ids for one in whole.references)


def _holds_things(subject: Reference, place: Constraint) -> bool:
    """After "what is on the desk?", "and the stapler?" does not ask what is on the stapler."""
    size = kind_of(*subject.nouns).size
    return place.relation not in ("on-top-of", "in") or size is None or max(size) > _LEAST_SUPPORT


def _is_bare_top(nouns: tuple[str, ...]) -> bool:
    """An empty chair or table is one with nothing on it."""
    return not {"put", "sit"}.isdisjoint(kind_of(*nouns).purposes)


def _with_landmark(subject: Reference, nouns: tuple[str, ...]) -> Reference:
    """With these nouns for the "one" of "by the red one" or "on the other one"."""
    first = subject.constraints[0]
    targets = tuple(replace(one, nouns=one.nouns or nouns) for one in first.targets)
    return replace(subject, constraints=(replace(first, targets=targets), *subject.constraints[1:]))


def _side_of(subject: Reference) -> str:
    """After "what is right of the bowl?", "and left?" is left of the bowl."""
    place = subject.constraints[0].relation if subject.constraints else subject.extreme
    return _SIDES.get(place, "")


def _is_about_it(subject: Reference, asked: Query) -> bool:
    """Whether it asks for the same place as `asked`, with a pronoun for the landmark."""
    same = [one.relation for one in subject.constraints] == [
        one.relation for one in asked.subject.constraints
    ]
    sideways = same and subject.constraints[0].relation in _OPPOSITES
    return sideways and asked.kind is Intent.WHAT and subject.has_pronoun and not subject.pronoun


def _turned(last: Query, told: tuple[int, ...]) -> Query | None:
    """The same question about the opposite side."""
    subject = last.subject
    if subject.constraints and subject.constraints[0].relation in ("next-to", "near"):
        return replace(last, subject=replace(subject, without=told))
    if not subject.constraints or not (opposite := _OPPOSITES.get(subject.constraints[0].relation)):
        return None
    constraints = replace(subject.constraints[0], relation=opposite), *subject.constraints[1:]
    return replace(last, subject=replace(subject, constraints=constraints, without=()))
