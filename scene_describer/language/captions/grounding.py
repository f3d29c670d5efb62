"""A wording that can only say what is in the layout.

A list of banned words would miss most of what the network likes to add (flowers, a shower, a colour), so
this lists what is permitted: noun phrases for the layout's objects and the room, and links between them.
The network chooses among them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.language.captions.search import Words
from scene_describer.language.captions.weights import END, UNKNOWN
from scene_describer.language.description import Mention, Sentence
from scene_describer.language.english import article, number_of, plural, spell
from scene_describer.language.tree import Number

_MOST_KINDS = 4
_MOST_COUNTED = 4
_LINKS = {"on-top-of": ("on", "sitting on", "sitting on top of"), "next-to": ("next to",)}
_ENDING = "<end>"


@dataclass(frozen=True)
class NounGroup:
    """The objects that one noun names."""

    noun: str
    objects: tuple[int, ...]
    """Their ids. The singular stands for the first."""


@dataclass(frozen=True)
class Facts:
    kinds: tuple[NounGroup, ...]
    room: str = ""
    relations: frozenset[tuple[int, str, int]] = frozenset()


@dataclass(frozen=True)
class _Phrase:
    link: str
    text: str
    kind: NounGroup | None = None
    """None for the room."""
    objects: tuple[int, ...] = ()

    @property
    def words(self) -> Words:
        return tuple(f"{self.link} {self.text}".split())


_Said = tuple[_Phrase, ...]


class GroundedWording:
    def __init__(self, facts: Facts, numbers: Mapping[str, int]) -> None:
        self._facts, self._numbers = facts, numbers
        # For each start of a sentence, the phrases that it may lead to, with the words that they still lack.
        self._readings: dict[Words, list[tuple[_Said, Words]]] = {(): [((), ())]}

    def following(self, words: Words) -> tuple[Sequence[str], Array]:
        readings: dict[str, list[tuple[_Said, Words]]] = {}
        choices = {}
        for said, lacking in self._readings[words]:
            ways = [(said, lacking)]
            if not lacking:
                ways = [((*said, phrase), phrase.words) for phrase in self._phrases_after(said)]
                if any(phrase.kind for phrase in said):
                    choices[_ENDING] = END
            for phrases, (word, *rest) in ways:
                readings.setdefault(word, []).append((phrases, tuple(rest)))
                choices[word] = self._numbers.get(word, UNKNOWN)
        self._readings.update({(*words, word): ways for word, ways in readings.items()})
        return list(choices), np.array(list(choices.values()))

    def sentence(self, words: Words) -> Sentence:
        """The finished `words` in writing, with the objects that each phrase means."""
        said = next(said for said, lacking in self._readings[words] if not lacking)
        text, mentions = "", []
        for phrase, later in zip(said, (*said[1:], None), strict=True):
            if phrase.link:
                text += ", " if phrase.link == "and" and later and later.link == "and" else f" {phrase.link} "
            if phrase.objects:
                mentions.append(Mention(len(text), len(text) + len(phrase.text), phrase.objects))
            text += phrase.text
        objects = tuple(each for mention in mentions for each in mention.objects)
        return Sentence(written(text), "caption", objects, tuple(mentions))

    def _phrases_after(self, said: _Said) -> Iterator[_Phrase]:
        room, named = self._facts.room, [phrase.kind for phrase in said]
        if room and None not in named:
            yield _Phrase("in" if said else "", f"{article(room)} {room}")
        if sum(kind is not None for kind in named) < _MOST_KINDS:
            for kind in self._facts.kinds:
                if kind not in named:
                    for text, objects in _noun_phrases(kind):
                        for link in self._links(said, objects):
                            yield _Phrase(link, text, kind, objects)

    def _links(self, said: _Said, objects: tuple[int, ...]) -> Iterator[str]:
        if not said or not said[-1].kind:
            yield "with" if said else ""
            return
        # "A laptop on a desk and a chair" would put the laptop on the chair too.
        if said[-1].link in ("", "with", "and"):
            yield "and"
        if said[-1].link not in ("", "with"):
            return
        before, holds = said[-1].objects, self._facts.relations
        for relation, links in _LINKS.items():
            if all((source, relation, target) in holds for source in before for target in objects):
                yield from links
        if len(said) == 1 and all((source, "on-top-of", before[0]) in holds for source in objects):
            yield "with"


def written(text: str) -> str:
    """The network's lower-case words as a sentence, with every character in its place."""
    text = " ".join("TV" + word[2:] if word.rstrip(",") in ("tv", "tvs") else word for word in text.split())
    return f"{text[0].upper()}{text[1:]}."


def _noun_phrases(kind: NounGroup) -> Iterator[tuple[str, tuple[int, ...]]]:
    if number_of(kind.noun) is not Number.SINGULAR:
        yield kind.noun, kind.objects
        return
    yield f"{article(kind.noun)} {kind.noun}", kind.objects[:1]
    if len(kind.objects) > 1:
        yield plural(kind.noun), kind.objects
    if 1 < len(kind.objects) <= _MOST_COUNTED:
        yield f"{spell(len(kind.objects))} {plural(kind.noun)}", kind.objects
