"""Simplifies a parse: prepositional phrases become single links, and noun phrases single nodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scene_describer.research.training.grammar.lexicon import ADJECTIVES, DETERMINERS, LINKS, LOOSE_LINKS
from scene_describer.research.training.grammar.parsing import Token

_PATTERNS = [
    (relation, re.compile(rf"(?:{words})(?= |$)"))
    for relation, words in (*LINKS.items(), *LOOSE_LINKS.items())
]
_INSIDE_NOUN_PHRASE = frozenset({"det", "amod", "compound", "nummod", "nmod", "poss", "case"})
_PRONOUNS = frozenset({"it", "they", "them"})


@dataclass(frozen=True)
class Span:
    """A node of a semantic tree with the tokens `start:end` that express it. A terminal has no relation."""

    start: int
    end: int
    relation: str = ""
    children: tuple["Span", ...] = ()

    def covers(self, index: int) -> bool:
        return self.start <= index < self.end


def find_links(tokens: Sequence[Token]) -> list[Span]:
    """The longest wording wins, so "on the left of" is not read as "on the left" or "on"."""
    links = []
    words = [token.text for token in tokens]
    index = 0
    while index < len(words):
        rest = " ".join(words[index : index + 9])
        found = [
            (match[0].count(" ") + 1, name) for name, pattern in _PATTERNS if (match := pattern.match(rest))
        ]
        found = [(length, name) for length, name in found if not _is_cut_short(tokens, index + length, name)]
        length, relation = max(found, key=lambda one: one[0], default=(1, ""))
        if relation:
            links.append(Span(index, index + length, relation))
        index += length
    return links


def find_nouns(tokens: Sequence[Token], links: Sequence[Span]) -> list[Span]:
    """Noun phrases in order, with "a vase of flowers" and "a lamp and a clock" each as one."""
    free = [not any(link.covers(index) for link in links) for index in range(len(tokens))]
    extents: list[tuple[int, int]] = []
    for index in reversed(range(len(tokens))):
        token = tokens[index]
        is_head = token.pos in ("NOUN", "PROPN") or token.text in _PRONOUNS
        if not is_head or not free[index] or (extents and index >= extents[0][0]):
            continue
        start = index
        while start and free[start - 1] and _modifies(tokens, start - 1, index):
            start -= 1
        if extents and extents[0][0] == index + 2 and tokens[index + 1].text == "of":
            extents[0] = (start, extents[0][1])
        else:
            extents.insert(0, (start, index + 1))
    nouns: list[Span] = []
    for start, end in extents:
        noun = _noun_phrase(tokens, start, end)
        between = [token.text for token in tokens[nouns[-1].end : start]] if nouns else []
        if between in (["and"], [",", "and"], [","]) and any(one.dep == "conj" for one in tokens[start:end]):
            noun = Span(nouns[-1].start, end, "list" if between == [","] else "and", (nouns.pop(), noun))
        nouns.append(noun)
    return nouns


def _is_cut_short(tokens: Sequence[Token], end: int, relation: str) -> bool:
    """As in "on the left wall" or "in the corner of the desk", which are not positions in the room."""
    is_position = relation.endswith(("-room", "-camera"))
    return is_position and end < len(tokens) and (tokens[end].pos == "NOUN" or tokens[end].text == "of")


def _modifies(tokens: Sequence[Token], index: int, head: int) -> bool:
    for _ in tokens:
        if tokens[index].head == head:
            return tokens[index].dep in _INSIDE_NOUN_PHRASE or tokens[index].text == "-"
        index = tokens[index].head
        if index > head:
            break
    return False


def _noun_phrase(tokens: Sequence[Token], start: int, end: int) -> Span:
    """Peels determiners and known adjectives off the front. What remains is the terminal."""
    if end - start == 1:
        return Span(start, end)
    first, word = Span(start, start + 1), tokens[start].text
    rest = _noun_phrase(tokens, start + 1, end)
    if word in DETERMINERS:
        return Span(start, end, DETERMINERS[word], (rest,))
    if tokens[start].pos == "NUM":
        return Span(start, end, "count", (rest, first))
    if word in ADJECTIVES and tokens[start + 1].text not in ("and", ",", "-"):
        return Span(start, end, ADJECTIVES[word], (rest, first))
    return Span(start, end)
