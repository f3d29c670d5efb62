"""Fills in a guessed intent: which thing the sentence is about. The finder weighs the rest of its words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scene_describer.core.ontology import kind_of
from scene_describer.language.dialogue import forms, phrases
from scene_describer.language.dialogue.finding.clauses import read_phrase
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.mentions import Mention, spot_mentions
from scene_describer.language.dialogue.parsing import Parser
from scene_describer.language.dialogue.query import Constraint, Intent, Query, Reference

_OF_ONE_THING = (Intent.COLOR, Intent.SIZE, Intent.MORE, Intent.WHERE, Intent.DISTANCE)
_SEEKING = (Intent.WHERE, Intent.COMMAND, Intent.GO, Intent.FIND)
_PRONOUN = re.compile(r"\b(?:it|them|they|that|those|one)\b")
_PRONOUN_FIRST = re.compile(r"\w+ (?:\w+ )?(?:it|they|them)\b|\w+ i reach that\b")


def guessed_query(kind: Intent, topic: str, words: Sequence[str], lexicon: Lexicon) -> Query:
    text = " ".join(words)
    if kind in (Intent.COMMAND, Intent.GO):
        kind = Intent.COMMAND if forms.HANDLING.search(text) else kind
        words = _object_of_command(text, lexicon)
    query = replace(loose_query(kind, words, lexicon), topic=topic)
    nouns, room = query.subject.nouns, forms.A_ROOM.search(text)
    if kind is Intent.NEED and forms.SOMETHING_ELSE.search(text):
        return replace(query, subject=replace(query.subject, other=True))
    if forms.DENIED.match(text):
        return Query(Intent.PHRASE, words=query.words, understood=False)
    if kind in _OF_ONE_THING and not nouns and phrases.PLACES.keys() & set(words):
        return Query(Intent.REMARK, topic="cannot-shell")
    if topic == "cannot-inside" and "empty" in words and {"put", "sit"} & set(kind_of(*nouns).purposes):
        on_it = Constraint("on-top-of", (query.subject,))  # An empty table has nothing on it.
        return Query(Intent.WHAT, Reference(constraints=(on_it,)), query.words)
    if kind is Intent.WHAT:
        return replace(
            query, kind=Intent.MORE if nouns and not forms.SOMETHING_ELSE.search(text) else Intent.OVERVIEW
        )
    if room and not nouns and kind in (Intent.GO, Intent.WAY, Intent.WHERE):
        return replace(query, room=forms.room_named(room[1]), subject=Reference())
    return query


def loose_query(kind: Intent, words: Sequence[str], lexicon: Lexicon) -> Query:
    phrase, mentions, text = read_phrase(words, lexicon), spot_mentions(words, lexicon), " ".join(words)
    own = next((one for one in mentions if one.noun == phrase.noun), None)
    unknown = forms.UNKNOWN_THING.search(text) if kind in _SEEKING else None
    if own and (kind is Intent.FIND or not _PRONOUN_FIRST.match(text)):
        colors = {phrases.ADJECTIVES.get(word, "") for word in own.modifiers}.intersection(phrases.COLORS)
        other = kind is not Intent.FIND and ("other" in own.modifiers or own.determiner == "another")
        nouns = _listed_with(own, mentions, words) if kind is Intent.EXISTS else (own.noun,)
        subject = Reference(nouns, own.plural, tuple(sorted(colors)), other=other)
    elif unknown and (phrases.NEVER_IN_NOUNS | phrases.FUNCTION_WORDS).isdisjoint(unknown[1].split()):
        subject = Reference((unknown[1],))
    else:
        subject = Reference(
            pronoun=bool(_PRONOUN.search(text)), other=not {"other", "another"}.isdisjoint(words)
        )
    about_it = subject.nouns == (phrase.noun,) or not mentions
    return Query(kind, subject, tuple(words), phrase=phrase if about_it else None)


def inner_question(kind: Intent, words: Sequence[str], parser: Parser, lexicon: Lexicon) -> Query | None:
    """A question that the grammar knows, after a preamble or with idle words left out."""
    text = " ".join(words)
    starts = [
        match.start()
        for match in forms.INTERROGATIVE.finditer(text)
        if kind is Intent.WHAT or match[0] != "which"
    ]
    readings = [text[start:].split() for start in starts if start]
    if kind is Intent.WHAT and not forms.SOMETHING_ELSE.search(text):
        known = [
            word
            for word in words
            if word in phrases.FUNCTION_WORDS or word.replace("_", " ") in lexicon.forms
        ]
        plain = " ".join(word for word in known if word not in phrases.ARTICLES)
        link = phrases.LINK.search(plain)
        readings += [known, ["what", "is", *plain[link.start() :].split()]] if link else [known]
    for query in map(parser.parse, readings):
        if query.literal and query.kind not in (Intent.PHRASE, Intent.AGAIN):
            phrase = read_phrase(words, lexicon)
            return replace(
                query, literal=False, phrase=phrase if phrase.noun in query.subject.nouns else None
            )
    return None


def _listed_with(first: Mention, mentions: Sequence[Mention], words: Sequence[str]) -> tuple[str, ...]:
    """The nouns of "a plate and a fork"."""
    listed = [first]
    for one in mentions[mentions.index(first) + 1 :]:
        if set(words[listed[-1].end : one.start]) - phrases.ARTICLES in ({"and"}, {"or"}):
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
