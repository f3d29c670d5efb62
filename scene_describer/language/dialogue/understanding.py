"""From an utterance to a Query: by the grammar if it accounts for every word, and else by a learned guess."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from scene_describer.language.dialogue import forms, phrases
from scene_describer.language.dialogue.cleaning import corrected, without_courtesies, words_of
from scene_describer.language.dialogue.finding.clauses import WORDS
from scene_describer.language.dialogue.intents import load_intents
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.loose_reading import guessed_query, inner_question, loose_query
from scene_describer.language.dialogue.mentions import spot_mentions
from scene_describer.language.dialogue.parsing import MAX_LINKS, Parser
from scene_describer.language.dialogue.query import Intent, Query

MAX_CHARACTERS = 300

_LEAST_PROBABILITY = 0.25
"""Below this, the intent model's guess is dropped."""
_LEAST_PROBABILITIES = {Intent.SILENCE: 0.5, Intent.STOP: 0.5, Intent.NEED: 0.4}
"""To stay silent by mistake, or to offer the wrong thing, is worse than to ask again."""
_OVERRULES_UNKNOWN_NOUN, _OVERRULES_GRAMMAR = 0.4, 0.97
"""The probabilities at which the guess beats the grammar's reading, without and with all words known."""
_IN_THE_GRAMMAR = {
    Intent.WHAT,
    Intent.WHERE,
    Intent.EXISTS,
    Intent.COUNT,
    Intent.COLOR,
    Intent.SIZE,
    Intent.MORE,
}
_IN_THE_GRAMMAR |= {
    Intent.DISTANCE,
    Intent.HEIGHT,
    Intent.OVERVIEW,
    Intent.SURROUNDINGS,
    Intent.ROOM,
    Intent.CHANGES,
}
_INTENTS = {one.value: one for one in Intent}


@lru_cache(maxsize=8)
def interpreter_for(lexicon: Lexicon) -> "Interpreter":
    return Interpreter(lexicon)


class Interpreter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._parser, self._model = lexicon, Parser(lexicon), load_intents()

    def read(self, utterance: str) -> Query:
        if len(utterance) > MAX_CHARACTERS:
            return Query(Intent.REMARK, topic="too-long")
        words = without_courtesies(corrected(words_of(utterance, self._lexicon, WORDS), self._lexicon))
        if not words:
            return Query(Intent.SILENCE)
        text, preferences = forms.without_preferences(" ".join(words))
        asks_too = spot_mentions(text.split(), self._lexicon) or text.startswith(("how far", "what is"))
        if preferences and not asks_too:
            return Query(Intent.SETTING, preferences=preferences)
        if forms.UNFINISHED.search(text):
            return Query(Intent.REMARK, topic="unfinished")
        text, room = forms.without_room(forms.paraphrased(text))
        query = self._read(text.split())
        return replace(query, preferences=preferences, room=query.room or room)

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

    def _read(self, words: Sequence[str]) -> Query:
        parsed, text = self._parser.parse(words), " ".join(words)
        if parsed.kind in _IN_THE_GRAMMAR and len(phrases.LINK.findall(text)) > MAX_LINKS:
            return Query(Intent.REMARK, topic="too-many-relations")
        label, probability = self._model.classify(words, self._lexicon, forms.allowed_labels(text))
        name, _, need = label.partition(" ")
        kind, topic = (_INTENTS[name], need) if name in _INTENTS else (Intent.REMARK, name)
        if parsed.understood and self._stands(parsed, kind, probability):
            return parsed
        if probability < _LEAST_PROBABILITIES.get(kind, _LEAST_PROBABILITY) or not self._model.knows_any(
            words
        ):
            return replace(loose_query(Intent.PHRASE, words, self._lexicon), understood=False)
        inner = inner_question(kind, words, self._parser, self._lexicon) if kind in _IN_THE_GRAMMAR else None
        return inner or guessed_query(kind, topic, words, self._lexicon)

    def _stands(self, parsed: Query, guessed: Intent, probability: float) -> bool:
        """Whether the grammar's reading holds against the model's guess."""
        rival = probability * (guessed not in _IN_THE_GRAMMAR)
        if parsed.kind is Intent.PHRASE:
            verb = parsed.words[0] in ("put", "close", "find", "point")
            return parsed.literal and not verb and (parsed.words[0] == "the" or rival <= _OVERRULES_GRAMMAR)
        if not parsed.literal:
            asked = parsed.kind is not Intent.EXISTS or guessed in (Intent.EXISTS, Intent.WHERE, Intent.WHAT)
            return asked and rival <= _OVERRULES_UNKNOWN_NOUN and self._may_be_nouns(parsed)
        placed = parsed.kind is not Intent.EXISTS and any(
            one.nouns for one in parsed.subject.with_targets()[1:]
        )
        return (
            rival <= _OVERRULES_GRAMMAR
            or (guessed is Intent.REMARK and placed)
            or bool(forms.WHO_IS_HERE.fullmatch(" ".join(parsed.words)))
        )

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
            or (unknown in phrases.ROOMS and parsed.kind is not Intent.ROOM)
            or spot_mentions(unknown.split(), self._lexicon)
        )
