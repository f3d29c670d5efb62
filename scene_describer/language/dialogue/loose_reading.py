"""Fills in a guessed intent: which thing the sentence is about. The finder weighs the rest of its words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kind_of
from scene_describer.language.dialogue import forms, phrases
from scene_describer.language.dialogue.finding.clauses import read_phrase
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.mentions import (
    Mention,
    is_governed,
    qualified_by,
    referred_by,
    spot_mentions,
    topical_mention,
)
from scene_describer.language.dialogue.parsing import Parser
from scene_describer.language.dialogue.query import Constraint, Intent, Query, Reference

_OF_ONE_THING = (Intent.COLOR, Intent.SIZE, Intent.MORE, Intent.WHERE, Intent.DISTANCE)
_OF_ALL = (Intent.OVERVIEW, Intent.SURROUNDINGS)
_SEEKING = (Intent.WHERE, Intent.COMMAND, Intent.GO, Intent.FIND)
_PLACED = (Intent.AGAIN, Intent.EXISTS, Intent.COUNT, Intent.NEED, Intent.KINDS, Intent.DETAIL)
"""The intents for which a place after the noun is kept."""
_PRONOUN = re.compile(r"\b(?:it|them|they|that|those|one)\b")
_PLURAL_PRONOUN = re.compile(r"\b(?:them|they|those)\b")
_PRONOUN_FIRST = re.compile(r"\w+ (?:\w+ )?(?:it|they|them)\b|\w+ i reach that\b")
_PRONOUN_SUBJECT = re.compile(
    r"\b(?:is|are) (?:it|they|that(?= (?:on|in|to|left|right|next|near|far|from)))\b"
)
_ALL_THINGS = re.compile(r"\b(?:objects|things|items|everything|what you)\b")
_DENIED_COLOR = re.compile(rf"\bnot (?:the |a )?({'|'.join(phrases.COLORS)})\b")
_LONGEST_LINK = 7
"""In words, with the adjectives of the noun after it."""


def guessed_query(kind: Intent, topic: str, words: Sequence[str], lexicon: Lexicon, topical: Array) -> Query:
    text = " ".join(words)
    if kind in (Intent.COMMAND, Intent.GO):
        kind = Intent.COMMAND if forms.HANDLING.search(text) else kind
        query = loose_query(kind, _object_of_command(text, lexicon), lexicon)
        if not (query.subject.nouns or query.subject.pronoun):
            query = _tagged_query(kind, words, lexicon, topical)
    else:
        query = _tagged_query(kind, words, lexicon, topical)
    query, subject, room = replace(query, topic=topic), query.subject, forms.A_ROOM.search(text)
    if kind is Intent.INSTEAD:
        excluded = tuple(_DENIED_COLOR.findall(text))
        wanted = Reference() if excluded else replace(subject, pronoun=False, plural=False)
        place = _place(words, 0, [one for one in spot_mentions(words, lexicon) if is_governed(one, words)])
        wanted = replace(wanted, constraints=(place,)) if place and place.targets else wanted
        return replace(query, subject=replace(wanted, excluded=excluded))
    if (denied_colors := tuple(_DENIED_COLOR.findall(text))) and kind in _OF_ONE_THING and subject.nouns:
        wanted = replace(subject, adjectives=(), excluded=denied_colors)
        return replace(query, subject=wanted, phrase=None)
    if kind in (Intent.REST, Intent.KINDS) and (left_out := forms.LEAVING_OUT.search(text)):
        nouns = tuple(one.noun for one in spot_mentions(text[left_out.end() :].split(), lexicon))
        return replace(query, subject=Reference(plural=True, excluded=nouns))
    if kind is Intent.WAY and (beyond := forms.BETWEEN_ME_AND.search(text)):
        return replace(
            query, subject=loose_query(kind, text[beyond.end() :].split(), lexicon).subject, phrase=None
        )
    if kind is Intent.KINDS and not spot_mentions(words, lexicon) and _ALL_THINGS.search(text):
        return replace(query, subject=Reference(plural=True), phrase=None)
    if kind is Intent.NEED and (denied := forms.UNWANTED.search(text)):
        unwanted = spot_mentions(text[denied.end() :].split()[:3], lexicon)
        return replace(query, subject=Reference(excluded=tuple(one.noun for one in unwanted)))
    if forms.DENIED.match(text):
        return Query(Intent.PHRASE, words=query.words, understood=False)
    if (
        kind in _OF_ONE_THING
        and not subject.nouns
        and not subject.pronoun
        and phrases.PLACES.keys() & set(words)
    ):
        return Query(Intent.REMARK, topic="cannot-shell")
    if (
        topic == "cannot-inside"
        and "empty" in words
        and {"put", "sit"} & set(kind_of(*subject.nouns).purposes)
    ):
        on_it = Constraint("on-top-of", (subject,))  # An empty table has nothing on it.
        return Query(Intent.WHAT, Reference(constraints=(on_it,)), query.words)
    if kind is Intent.WHAT or (kind is Intent.MORE and subject.adjectives and not subject.nouns):
        query = replace(query, kind=Intent.WHAT)
        return _what(query, words, lexicon)
    among_places = "or" in words and len(spot_mentions(words[words.index("or") :], lexicon)) and "on" in words
    if kind is Intent.RELATE and (among_places or not query.landmark):
        return replace(query, kind=Intent.WHERE, landmark=None)
    if room and not subject.nouns and kind in (Intent.GO, Intent.WAY, Intent.WHERE):
        return replace(query, room=forms.room_named(room[1]), subject=Reference())
    return query


def loose_query(kind: Intent, words: Sequence[str], lexicon: Lexicon) -> Query:
    """By the finder's reading alone."""
    phrase, mentions, text = read_phrase(words, lexicon), spot_mentions(words, lexicon), " ".join(words)
    own = next((one for one in mentions if one.noun == phrase.noun), None)
    if own and (kind is Intent.FIND or not _PRONOUN_FIRST.match(text)):
        subject = referred_by(own)
        subject = replace(subject, other=False, extreme="") if kind is Intent.FIND else subject
    elif kind in _SEEKING and (noun := _unknown_noun(text)):
        subject = Reference((noun,))
    else:
        subject = Reference(
            pronoun=bool(_PRONOUN.search(text)), other=not {"other", "another"}.isdisjoint(words)
        )
    about_it = subject.nouns == (phrase.noun,) or not mentions
    return Query(kind, subject, tuple(words), phrase=phrase if about_it else None)


def without_idle_words(words: Sequence[str], parser: Parser, lexicon: Lexicon) -> Query | None:
    """A question for what is somewhere, if the grammar can read it once its unknown words are left out."""
    known = [
        word for word in words if word in phrases.FUNCTION_WORDS or word.replace("_", " ") in lexicon.forms
    ]
    query = parser.parse(known)
    fits = query.literal and query.kind is Intent.WHAT and not forms.SOMETHING_ELSE.search(" ".join(words))
    return replace(query, literal=False) if fits else None


def _tagged_query(kind: Intent, words: Sequence[str], lexicon: Lexicon, topical: Array) -> Query:
    """About the words that the intent model marks."""
    text, mentions, own = (
        " ".join(words),
        spot_mentions(words, lexicon),
        topical_mention(words, lexicon, topical),
    )
    pronoun = bool(_PRONOUN.search(text))
    free = [one for one in mentions if not is_governed(one, words)]
    if kind in (Intent.RELATE, Intent.APART) and _PRONOUN_SUBJECT.search(text):
        own = None
    elif kind in (Intent.DETAIL, Intent.INSTEAD, Intent.AGAIN):
        own = None if own and is_governed(own, words) else own
        own = own or (next(iter(free), None) if kind is Intent.AGAIN else None)
    elif not own and kind in (Intent.WHERE, Intent.EXISTS, Intent.COUNT) and free:
        own = free[-1]
    elif not own and not pronoun and kind not in (Intent.NEED, Intent.WAY, Intent.COUNT):
        own = next(iter(mentions), None)
    if own and own.noun not in lexicon.forms and free and (free[0].end < own.start or pronoun):
        own = free[0]  # In "the box labelled fragile", the word that it knows is the thing.
    if own:
        nouns = _listed_with(own, mentions, words) if kind in (Intent.EXISTS, Intent.WHERE) else (own.noun,)
        subject = replace(referred_by(own), nouns=nouns, joined=len(nouns) > 1 and "or" not in words)
    elif kind in _OF_ONE_THING and not pronoun and (noun := _unknown_noun(text)):
        subject = Reference((noun,))
    else:
        subject = qualified_by(
            words[: mentions[0].start if mentions else None] if kind is not Intent.COLOR else ()
        )
        if pronoun and kind in (Intent.SIZE, Intent.HEIGHT) and "one" not in words:
            subject = Reference()  # "Is it any longer?" is not about the longest.
        pronoun &= not (subject.adjectives and phrases.IN_GENERAL.intersection(words))  # "That black thing".
        vague = subject.adjectives and not pronoun
        plural = bool(_PLURAL_PRONOUN.search(text) or vague)
        subject = replace(subject, pronoun=pronoun and not subject.extreme, plural=plural)
    others = [one for one in mentions if not own or (one.end <= own.start or one.start >= own.end)]
    later = [one for one in others if one.noun not in subject.nouns and (not own or one.start >= own.end)]
    if kind in _PLACED and (place := _place(words, own.end if own else 0, later)):
        subject = replace(subject, constraints=(place,))
        if subject.pronoun and kind is Intent.EXISTS and any(one.pronoun for one in place.targets):
            subject = replace(subject, pronoun=False)
    landmark = None
    if kind in (Intent.RELATE, Intent.APART):
        unknown = forms.UNKNOWN_THING.search(" ".join(words[own.end if own else 0 :]))
        if others:
            landmark = referred_by((later or others)[0])
        elif unknown and (phrases.NOT_OBJECTS | {"left", "right"}).isdisjoint(unknown[1].split()):
            landmark = Reference((unknown[1],))
    phrase = read_phrase(words, lexicon)
    about_it = subject.nouns == (phrase.noun,) or not mentions
    return Query(kind, subject, tuple(words), phrase=phrase if about_it else None, landmark=landmark)


def _unknown_noun(text: str) -> str:
    """The words after the last article, if they end the text and may name a thing."""
    match = forms.UNKNOWN_THING.search(text)
    idle = phrases.NEVER_IN_NOUNS | phrases.FUNCTION_WORDS | phrases.NOT_OBJECTS | {*phrases.ROOMS}
    return match[1] if match and idle.isdisjoint((match[1], *match[1].split())) else ""


def _what(query: Query, words: Sequence[str], lexicon: Lexicon) -> Query:
    """The noun that it is about is the landmark here."""
    mentions, subject = spot_mentions(words, lexicon), query.subject
    own = [one for one in mentions if one.noun in subject.nouns]
    if subject.nouns and not own:
        start = next((at for at, word in enumerate(words) if word in subject.nouns[0].split()), 0)
        own = [Mention(start, start + 1, subject.nouns[0], subject.plural, "", ())]
    if place := _place(words, 0, own):
        sought = qualified_by(words[: own[0].start] if own else words)
        return replace(query, subject=replace(sought, constraints=(place,)), phrase=None)
    sought = qualified_by(words)
    if sought.extreme:
        nouns = tuple(dict.fromkeys((*subject.nouns, *(one.noun for one in mentions))))
        if len(nouns) == 1 and words[-1] in phrases.IN_GENERAL:
            nouns = ()  # "Is the bowl the biggest thing?" is not about bowls.
        return replace(query, subject=replace(sought, nouns=nouns[:2], adjectives=()), phrase=None)
    if sought.adjectives and not subject.nouns:
        return replace(
            query, subject=replace(sought, plural="that is" in " ".join(words) or "that" not in words)
        )
    if subject.nouns and {"put", "sit"} & set(kind_of(*subject.nouns).purposes):
        return replace(
            query, subject=Reference(constraints=(Constraint("on-top-of", (subject,)),)), phrase=None
        )
    return replace(query, kind=Intent.MORE if subject.nouns else Intent.OVERVIEW)


def _place(words: Sequence[str], start: int, landmarks: Sequence[Mention]) -> Constraint | None:
    """The relation to the first of the landmarks, else to a pronoun at the end, else a place in the room."""
    end = landmarks[0].start if landmarks else len(words)
    kept = [word for word in words[max(start, end - _LONGEST_LINK) : end] if word not in phrases.ARTICLES]
    text = " ".join(kept)
    for link in reversed(list(phrases.LINK.finditer(text))):
        relation, alone = phrases.LINK_MEANINGS[(link.lastindex or 1) - 1]
        after = text[link.end() :].split()
        if link[0] in ("to", "from", "with") or "not" in after:
            continue
        if after[:1] and after[0] in phrases.PLACES:
            return Constraint(phrases.PLACES[after[0]])
        if landmarks and relation and len(after) < 3:
            return Constraint(relation, (referred_by(landmarks[0]),))
        if relation and after[:1] and after[0] in phrases.PRONOUNS and len(after) < 4 and "room" not in after:
            return Constraint(relation, (Reference(pronoun=True, plural=after[0] in ("them", "those")),))
        if alone and not landmarks and not after and link[0] != "by":
            return Constraint(alone)
    return None


def _listed_with(first: Mention, mentions: Sequence[Mention], words: Sequence[str]) -> tuple[str, ...]:
    """The nouns of "a plate and a fork"."""
    listed = [first]
    for one in mentions:
        between = set(words[listed[-1].end : one.start]) - phrases.ARTICLES - {"no"}
        if one.start >= first.end and between in ({"and"}, {"or"}):
            listed.append(one)
    return tuple(dict.fromkeys(one.noun for one in listed))


def _object_of_command(text: str, lexicon: Lexicon) -> list[str]:
    """The words for the thing to be handled, without where to go first and where to put it."""
    if verb := forms.HANDLING.search(text):
        text = text[verb.start() :]
        thing = forms.UNKNOWN_OBJECT.match(text)
        if thing and not spot_mentions(thing[0].split(), lexicon):
            return thing[0].split()
    words = text.split()
    end = next((one.end for one in spot_mentions(words, lexicon)), len(words))
    tail = "" if forms.PLACING.match(text) else forms.DESTINATION.sub("", " ".join(["", *words[end:]]))
    return [*words[:end], *tail.split()]
