"""From an utterance to a Query: by the grammar if it accounts for every word, and else by a learned guess."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, pairwise

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kind_of
from scene_describer.core.stopping import is_stop
from scene_describer.language.dialogue import forms, phrases
from scene_describer.language.dialogue.cleaning import corrected, without_courtesies, words_of
from scene_describer.language.dialogue.finding.clauses import WORDS
from scene_describer.language.dialogue.gist import asks_by_parts, gist_of, with_nouns
from scene_describer.language.dialogue.intents import Guess, load_intents
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.loose_reading import guessed_query, loose_query, without_idle_words
from scene_describer.language.dialogue.mentions import qualified_by, spot_mentions, topical_mention
from scene_describer.language.dialogue.parsing import MAX_LINKS, Parser
from scene_describer.language.dialogue.query import OUT_OF_VIEW, Intent, Query, Reference
from scene_describer.language.dialogue.spelling import english

MAX_CHARACTERS = 300

_LEAST_PROBABILITY = 0.25
"""Below this, the intent model's guess is dropped."""
_LEAST_PROBABILITIES = {
    "silence": 0.5,
    "stop": 0.5,
    "emergency": 0.5,
    "need": 0.35,
    "repeat": 0.4,
    "way": 0.45,
}
"""To stay silent by mistake, or to offer the wrong thing, is worse than to ask again."""
_OVERRULES_UNKNOWN_NOUN, _OVERRULES_GRAMMAR = 0.4, 0.9
"""The probabilities at which the guess beats the grammar's reading, without and with all words known."""
_SURELY_TOPICAL, _SEEKING, _SOCIAL = 0.7, 0.4, 0.35
_FOLLOWS_ON = 0.65
"""Below this probability, an utterance with unread words may well not be about what was spoken of before."""
_MOST_REQUESTS = 3
_SHORT_QUESTION = 4  # Words.
_NO_REQUESTS = (Intent.SILENCE, Intent.PHRASE, Intent.AGAIN, Intent.DETAIL, Intent.SETTING, Intent.STOP)
_ASKED_OF_EACH = (Intent.WHERE, Intent.COLOR, Intent.SIZE, Intent.HEIGHT)
_IN_THE_GRAMMAR = {Intent.HEIGHT, *(kind for kind, _ in phrases.OPENINGS)} - {Intent.AGAIN}
_READ_WHOLE = (
    Intent.GO,
    Intent.COMMAND,
    Intent.NEED,
    Intent.REMARK,
    Intent.DETAIL,
    Intent.SILENCE,
    Intent.STOP,
)
"""A remark may be the need itself, or take back an order."""
_CHOOSING = (Intent.NEED, Intent.INSTEAD, Intent.REST, Intent.WHERE, Intent.EXISTS)
_LISTS = ("kinds", "what", "overview", "surroundings", "rest")
_NEEDED: dict[tuple[str, ...], str] = {("food",): "eat", ("snack",): "eat", ("drink",): "drink"}
"""Nouns that go by use: a box of cereal is food, though its kind is a box."""
_INTENTS = {one.value: one for one in Intent}


@lru_cache(maxsize=8)
def interpreter_for(lexicon: Lexicon) -> "Interpreter":
    return Interpreter(lexicon)


class Interpreter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._parser, self._model = lexicon, Parser(lexicon), load_intents()

    def read(self, utterance: str) -> Query:
        """As one request."""
        if len(utterance) > MAX_CHARACTERS:
            return Query(Intent.REMARK, topic="too-long")
        if forms.PUZZLED.fullmatch(utterance):
            return Query(Intent.REPEAT)
        return self._request(self._cleaned(utterance))

    def read_all(self, utterance: str) -> list[Query]:
        """Each request in it: "where's the cup and how big is it", "where are the cup and the bowl"."""
        if len(utterance) > MAX_CHARACTERS or forms.PUZZLED.fullmatch(utterance):
            return [self.read(utterance)]
        queries = []
        for query in self._requests(forms.as_two_requests(self._cleaned(utterance)), _MOST_REQUESTS):
            subject = query.subject
            each = query.kind in _ASKED_OF_EACH or (query.kind is Intent.EXISTS and not query.literal)
            queries += [
                replace(query, subject=replace(subject, nouns=(noun,), joined=False), phrase=None)
                for noun in (subject.nouns if each and subject.joined and query.understood else ())
            ] or [query]
        return queries[:_MOST_REQUESTS]

    def parse(self, utterance: str) -> Query:
        """By the grammar alone, whether or not it understands."""
        words = without_courtesies(words_of(utterance[:MAX_CHARACTERS], self._lexicon, WORDS))
        return self._parser.parse(forms.without_room(" ".join(words))[0].split())

    def read_reference(self, text: str) -> Query:
        """A phrase for one object, such as "the chair by the table"."""
        if len(text) > MAX_CHARACTERS:
            return Query(Intent.REMARK, topic="too-long")
        words = words_of(text, self._lexicon, WORDS)
        parsed, loose = (
            self._parser.parse(without_courtesies(words)),
            loose_query(Intent.FIND, words, self._lexicon),
        )
        exact = parsed.kind in (Intent.PHRASE, Intent.WHERE) and parsed.understood
        if (phrase := loose.phrase) and phrase.noun:
            # The grammar knows nothing of viewpoints or of rows.
            exact &= parsed.literal and not (phrase.facing or phrase.seen_from) and phrase.ordinal is None
            if exact and not parsed.subject.nouns and phrases.ANYTHING.intersection(words[:3]):
                return replace(parsed, kind=Intent.FIND)  # "The one under the lamp" is no lamp.
            exact &= parsed.subject.nouns == loose.subject.nouns
        if exact:
            return replace(parsed, kind=Intent.FIND, phrase=phrase)
        return replace(loose, understood=bool(loose.subject.nouns))

    def _cleaned(self, utterance: str) -> str:
        words = corrected(words_of(utterance, self._lexicon, WORDS), self._lexicon)
        return " ".join(without_courtesies(words))

    def _requests(self, text: str, most: int) -> list[Query]:
        joints = forms.SECOND_REQUEST.finditer(text) if most > 1 and not forms.IN_A_ROW.search(text) else ()
        for joint in islice(joints, _MOST_REQUESTS):
            before, after = text[: joint.start()], " ".join(without_courtesies(text[joint.end() :].split()))
            # With no "and", the first must be a whole question, and the second no clause of it.
            if not joint[1]:
                parsed = self._parser.parse(before.split())
                clause = after.startswith(("which", "when")) or len(after.split()) < 3
                clause |= not forms.HAS_VERB.search(before)
                if clause or not parsed.literal or parsed.kind not in _IN_THE_GRAMMAR:
                    continue
            first = self._request(before)
            if _is_request(first) and _is_request((rest := self._requests(after, most - 1))[0]):
                same = (first.kind, first.subject, first.topic) == (
                    rest[0].kind,
                    rest[0].subject,
                    rest[0].topic,
                )
                return rest if same else [replace(first, followed=True), *rest]
        return [self._request(text)]

    def _request(self, text: str) -> Query:
        if not text:
            return Query(Intent.SILENCE)
        if is_stop(text):
            return Query(Intent.STOP)
        if len(words := text.split()) > 2 and all(word in self._lexicon.forms for word in words):
            text = f"where are {' and '.join(words)}"  # "Phone wallet keys."
        query = self._with_preferences(text)
        if query.topic == "low-vision" or forms.LOW_VISION.search(text):
            return replace(query, preferences=(("directions", "clock"), *query.preferences))
        return replace(query, passing=bool(forms.IN_PASSING.search(text)))

    def _with_preferences(self, text: str) -> Query:
        text, preferences = forms.without_preferences(text)
        asks_too = spot_mentions(text.split(), self._lexicon) or forms.MEASURING.search(text)
        if preferences and (not asks_too or forms.CONVERTING.match(text)):
            return Query(Intent.SETTING, preferences=preferences)
        if forms.UNFINISHED.search(text):
            return Query(Intent.REMARK, topic="unfinished")
        if forms.WALL.match(text) and not spot_mentions(text.split(), self._lexicon):
            return Query(Intent.WALL, words=tuple(text.split()), preferences=preferences)
        text, within = forms.without_range(text)
        count, extreme = forms.top_few(text) or (0, "")
        if within or count:
            named = topical_mention(
                words := text.split(), self._lexicon, self._model.guess(words).roles["topical"]
            )
            sought = Reference(
                (named.noun,) if named else (), plural=True, extreme=extreme, count=count, within=within
            )
            return Query(Intent.KINDS, sought, tuple(words), preferences=preferences)
        denied = forms.NOT_THAT_ONE.search(text)
        query = self._within_remarks((denied[1] if denied else text).split())
        if denied:
            unlike = replace(qualified_by([denied[2]]), nouns=query.subject.nouns)
            query = replace(query, subject=replace(query.subject, unlike=unlike), literal=False)
        return replace(query, preferences=preferences)

    def _within_remarks(self, words: list[str]) -> Query:
        """The intent is that of the whole utterance, and the rest is read from the request in it."""
        text, parsed = " ".join(words), self._parser.parse(words)
        if whether := forms.as_existence(text, self._lexicon):
            asked = self._parser.parse(whether.split())
            if asked.literal and asked.subject.nouns:
                return _as_meant(replace(asked, literal=False), whether)
        by_parts = asks_by_parts(words, self._lexicon)
        if _is_plain(parsed) and not by_parts:
            return self._plainly(text)
        named = with_nouns(words, self._model.guess(words).roles, self._lexicon)
        if by_parts:
            parts = {one.noun for one in spot_mentions(words, self._lexicon)}
            nouns = [one.noun for one in spot_mentions(named, self._lexicon)[:1] if named != words]
            if not nouns or any(kind_of(part) is kind_of(*nouns) for part in parts):
                return Query(Intent.REMARK, topic="cannot-pick")
            return Query(Intent.MORE, Reference(tuple(nouns)), tuple(named), topic="cannot-pick")
        guess = self._model.guess(named)
        gist = gist_of(named, guess.roles, self._lexicon)
        whole = _INTENTS.get(guess.label.split()[0], Intent.REMARK) in _READ_WHOLE or parsed.literal
        # In a list, "besides the chairs" is no mere remark.
        whole |= guess.label in _LISTS and bool(forms.without_exceptions(text, self._lexicon)[1])
        if whole or named[gist.span] == named:
            query = self._plainly(" ".join(named))
            if (
                gist.unwanted
                and not (parsed.literal or query.subject.excluded[1:])
                and query.kind in _CHOOSING
            ):
                return replace(gist, antecedent=None).applied_to(query)
            return query if named == words else replace(query, literal=False)
        request = " ".join(without_courtesies(named[gist.span]))
        return gist.applied_to(self._plainly(request, named))

    def _plainly(self, text: str, context: Sequence[str] = ()) -> Query:
        """`context` is the utterance, if the text is only a part of it."""
        said = text
        text, excluded = forms.without_exceptions(text, self._lexicon)
        plainer, room = forms.without_room(forms.paraphrased(text))
        query = _as_meant(self._read(plainer.split(), context if plainer == said else ()), text)
        if excluded:
            kind = Intent.KINDS if query.kind in (Intent.OVERVIEW, Intent.SURROUNDINGS) else query.kind
            query = replace(
                query, kind=kind, subject=replace(query.subject, excluded=excluded), literal=False
            )
        return replace(query, room=query.room or room)

    def _read(self, words: Sequence[str], context: Sequence[str]) -> Query:
        parsed, text = self._parser.parse(words), " ".join(words)
        if parsed.kind in _IN_THE_GRAMMAR and len(phrases.LINK.findall(text)) > MAX_LINKS:
            return Query(Intent.REMARK, topic="too-many-relations")
        in_a_row = forms.IN_A_ROW.search(text)
        if _is_plain(parsed) and not in_a_row:
            return parsed
        guess = self._model.guess(context or words, "row" if in_a_row else forms.allowed_labels(text))
        chances = dict(zip(context or words, guess.roles["topical"], strict=True))
        topical = np.array([chances[word] for word in words]) if context else guess.roles["topical"]
        name, _, need = guess.label.partition(" ")
        if name == "person" and guess.probability > _LEAST_PROBABILITY and not parsed.literal:
            return Query(Intent.EXISTS, Reference(("anyone",)), tuple(words))
        if name == OUT_OF_VIEW and guess.probability > _OVERRULES_UNKNOWN_NOUN and not parsed.literal:
            return Query(Intent.KINDS, Reference(plural=True), tuple(words), topic=name)
        name = "kinds" if name == OUT_OF_VIEW else name
        name = "exists" if name == "person" else name
        kind, topic = (_INTENTS[name], need) if name in _INTENTS else (Intent.REMARK, name)
        if kind is Intent.AGAIN and forms.THE_SHELL.search(text):
            return Query(Intent.REMARK, topic="cannot-shell")
        if parsed.understood and self._stands(parsed, kind, guess, words, topical):
            return parsed
        least = _LEAST_PROBABILITIES.get(name, _LEAST_PROBABILITY)
        named = topical.max() > _SURELY_TOPICAL or spot_mentions(words, self._lexicon)
        if guess.probability < least and named and guess.seeking > _SEEKING:
            kind, topic = Intent.WHERE, ""
        elif guess.probability < least and self._is_small_talk(words, guess):
            kind, topic = Intent.REMARK, "noted"
        elif guess.probability < least or not any(map(self._is_english, words)):
            return replace(loose_query(Intent.PHRASE, words, self._lexicon), understood=False)
        inner = without_idle_words(words, self._parser, self._lexicon) if kind is Intent.WHAT else None
        query = inner or guessed_query(kind, topic, words, self._lexicon, topical)
        if kind is Intent.NEED and (asking := forms.INTERROGATIVE.search(text, 1)):
            asked = self._parser.parse(text[asking.start() :].split())  # "I want to draw, is there a pen?"
            if asked.literal and asked.kind in (Intent.WHERE, Intent.EXISTS) and asked.subject.nouns:
                return replace(query, landmark=asked.subject)
        return replace(query, strange=self._is_strange(words, guess))

    def _is_strange(self, words: Sequence[str], guess: Guess) -> bool:
        """It takes two of three signs: no pronoun, an unsure guess, and a word foreign to that guess."""
        known = phrases.FUNCTION_WORDS | phrases.NEVER_IN_NOUNS | self._lexicon.forms.keys()
        unread = [word for word in words if word not in known and word.isalpha() and not word.endswith("ly")]
        unanchored = phrases.PRONOUNS.isdisjoint(words) and {"one", "ones", "its", "else"}.isdisjoint(words)
        unsure = max(guess.probability, 0 if unanchored else guess.seeking) < _FOLLOWS_ON
        if unanchored == unsure:
            return unsure and bool(unread)
        return any(self._model.is_foreign(word, guess.label) for word in unread)

    def _stands(
        self, parsed: Query, guessed: Intent, guess: Guess, words: Sequence[str], topical: Array
    ) -> bool:
        """Whether the grammar's reading holds against the model's guess."""
        alike = guessed in _IN_THE_GRAMMAR or guessed is Intent.AGAIN
        rival = guess.probability * (
            not alike and not (parsed.literal and guessed in (Intent.APART, Intent.RELATE))
        )
        if parsed.kind is Intent.PHRASE:
            verb = parsed.words[0] in ("put", "close", "find", "point")
            ones = parsed.words[0] == "the" and parsed.words[-1] == "one" and not parsed.subject.nouns
            return (
                (parsed.literal or ones)
                and not verb
                and (parsed.words[0] == "the" or rival <= _OVERRULES_GRAMMAR)
            )
        if not parsed.literal:
            asked = parsed.kind is not Intent.EXISTS or guessed in (Intent.EXISTS, Intent.WHERE, Intent.WHAT)
            own = topical_mention(words, self._lexicon, topical)
            unknown = [noun for noun in parsed.subject.nouns if noun not in self._lexicon.forms]
            plain = parsed.kind is guessed is Intent.WHERE and len(words) <= _SHORT_QUESTION
            asked &= guessed not in (Intent.OVERVIEW, Intent.SURROUNDINGS) or guessed is parsed.kind
            asked &= plain or all(own and own.noun.split()[-1] == noun.split()[-1] for noun in unknown[:1])
            return asked and rival <= _OVERRULES_UNKNOWN_NOUN and self._may_be_nouns(parsed)
        placed = parsed.kind is not Intent.EXISTS and any(
            one.nouns for one in parsed.subject.with_targets()[1:]
        )
        return (
            rival <= _OVERRULES_GRAMMAR
            or (guessed is Intent.REMARK and placed)
            or bool(forms.WHO_IS_HERE.fullmatch(" ".join(parsed.words)))
        )

    def _is_small_talk(self, words: Sequence[str], guess: Guess) -> bool:
        asks = forms.ASKS.search(" ".join(words))
        return not asks and guess.social > _SOCIAL and all(map(self._is_english, words))

    def _is_english(self, word: str) -> bool:
        return word.replace("_", " ") in self._lexicon.forms or (word.isalpha() and word in english())

    def _may_be_nouns(self, parsed: Query) -> bool:
        """Whether the words that the grammar took for nouns, and does not know, may be just that."""
        references = parsed.subject.with_targets()
        unknown = " ".join(
            noun for one in references for noun in one.nouns if noun not in self._lexicon.forms
        )
        words = [*unknown.split(), *(word for one in references for word in one.unchecked)]
        return not (
            phrases.NEVER_IN_NOUNS.intersection(words)
            or unknown.endswith("ly")
            or any(
                before in phrases.BEFORE_NO_NOUN and word in words for before, word in pairwise(parsed.words)
            )
            or (unknown in phrases.ROOMS and parsed.kind is not Intent.ROOM)
            or spot_mentions(unknown.split(), self._lexicon)
        )


def _as_meant(query: Query, text: str) -> Query:
    subject = query.subject
    if query.kind is Intent.EXISTS and subject.pronoun and not subject.constraints and subject.adjectives:
        sized = {"large", "small", "tall", "wide"}.issuperset(subject.adjectives)
        return replace(query, kind=Intent.SIZE, subject=replace(subject, adjectives=())) if sized else query
    if query.kind is Intent.WHAT and subject.pronoun and subject.adjectives:
        return replace(query, subject=replace(subject, pronoun=False))  # "That white blob."
    by_use = _NEEDED.get(subject.nouns) if not subject.narrowed else None
    if by_use and query.kind in (Intent.KINDS, Intent.EXISTS, Intent.WHERE):
        return Query(Intent.NEED, words=query.words, topic=by_use)
    if query.kind is Intent.EXISTS and not subject.nouns and phrases.LINK.match(text.partition(" ")[2]):
        return replace(query, subject=replace(subject, pronoun=True), literal=False)  # "Is near the screen?"
    if query.kind is Intent.PHRASE and subject.extreme and phrases.IN_GENERAL.intersection(query.words):
        return replace(query, kind=Intent.WHAT)  # "Closest object."
    if query.kind is Intent.WHERE and subject.adjectives and not subject.nouns and "something" in query.words:
        return replace(query, kind=Intent.WHAT)
    if query.kind is Intent.EXISTS and forms.SOMETHING_ELSE.search(text):
        return replace(query, literal=False)  # To a negative question, "yes" may mean either.
    if query.kind is Intent.WHAT and subject.nouns and text.startswith(("what is that", "what is this")):
        return replace(query, kind=Intent.MORE)
    by_side = subject.constraints and not any(one.targets for one in subject.constraints)
    if query.kind is Intent.WHAT and subject.nouns and by_side and text.startswith("which"):
        return replace(query, kind=Intent.WHERE)
    return query


def _is_plain(parsed: Query) -> bool:
    """Whether the grammar's reading is beyond doubt, so that the intent model need not run."""
    subject = parsed.subject
    placed = parsed.kind is Intent.WHAT and any(one.nouns for one in subject.with_targets()[1:])
    named = parsed.kind in (Intent.WHERE, Intent.COUNT, Intent.COLOR, Intent.DISTANCE) and bool(subject.nouns)
    there = parsed.words[:2] in (("is", "there"), ("are", "there")) and bool(subject.nouns)
    there &= any(one.targets and one.relation not in ("in", "inside") for one in subject.constraints)
    named &= not set(subject.nouns).intersection(phrases.PARTS)
    return parsed.literal and (placed or named or there)


def _is_request(query: Query) -> bool:
    if query.kind is Intent.REMARK:
        return query.topic.startswith("cannot")
    return query.understood and query.kind not in _NO_REQUESTS
