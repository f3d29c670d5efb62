"""Spots the nouns in a sentence that no grammar has read, each with the words that modify it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.query import Reference
from scene_describer.language.english import number_of
from scene_describer.language.tree import Number

_DETERMINERS = phrases.ARTICLES | {
    "this", "that", "these", "those", "another", "other", "both", "which", "no",
}  # fmt: skip
_ALSO_VERBS = {
    "can", "watch", "saw", "ring", "tie", "iron", "light", "phone", "switch", "exit", "shower", "bath",
    "note", "lock", "handle", "dress", "sign", "block", "board", "store", "cap", "till", "brush",
    "clip", "tap", "seat", "steps", "display", "pet", "rock", "case", "toast", "cooler", "cleaner",
    "lighter", "safe", "wood", "drape", "blind", "lead", "leads", "spray",
}  # fmt: skip
"""Nouns only after a determiner, an adjective or a preposition."""
_PREPOSITIONS = {
    "of", "on", "in", "at", "by", "from", "with", "near", "under", "above", "over", "behind", "beside",
    "for",
}  # fmt: skip
_QUALITIES = {*phrases.ADJECTIVES, *phrases.EXTREMES, *phrases.ORDINALS, *phrases.COUNTS} | {
    "top", "middle", "many",
}  # fmt: skip
_NO_MODIFIERS = _PREPOSITIONS | {
    "to", "is", "are", "has", "have", "and", "or", "not", "it", "s", "facing", ",", "no", "without",
    "between", "one",
}  # fmt: skip
_LONGEST_MODIFIER = 3
_BEFORE_A_PREDICATE = {"how", "is", "are", "it", "they", "too", "as", "or", "very", "quite"}
_TOPICAL = 0.4
_SUPERLATIVES = {word: extreme for word, extreme in phrases.EXTREMES.items() if word not in ("left", "right")}


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    """It is `words[start:end]`, without its determiner."""
    noun: str
    plural: bool
    determiner: str
    modifiers: tuple[str, ...]


def spot_mentions(words: Sequence[str], lexicon: Lexicon) -> list[Mention]:
    """`words` are as `Lexicon.joined` gives them. Of several nouns in a row, the last is the head."""
    nouns = [_is_noun(words, index, lexicon) for index in range(len(words))]
    mentions: list[Mention] = []
    for index in range(len(words)):
        if nouns[index] and not any(nouns[index + 1 : index + 2]):
            earliest = max(mentions[-1].end if mentions else 0, index - _LONGEST_MODIFIER - 1)
            mentions.append(_mention(words, _start(words, index, earliest, nouns), index + 1, lexicon))
    return mentions


def topical_mention(words: Sequence[str], lexicon: Lexicon, topical: Array) -> Mention | None:
    """The one whose words have the highest probabilities in `topical`. Its noun may be an unknown one."""
    idle = (phrases.FUNCTION_WORDS | phrases.NEVER_IN_NOUNS | phrases.NOT_OBJECTS) - lexicon.forms.keys()
    marked = [chance * (word not in idle) for word, chance in zip(words, topical, strict=True)]
    start = end = int(np.argmax(marked)) if marked else 0
    while end < len(words) and marked[end] > _TOPICAL:
        end += 1
    if start == end:
        return None
    while start and marked[start - 1] > _TOPICAL:
        start -= 1
    known = [one for one in spot_mentions(words, lexicon) if one.start < end <= one.end]
    if known or words[end - 1].replace("_", " ") in lexicon.forms:
        return known[0] if known else _mention(words, start, end, lexicon)
    if phrases.BEFORE_NO_NOUN.intersection(words[start - 1 : start]):
        return None
    first = start
    while first and words[first - 1] in _QUALITIES:
        first -= 1
    noun = " ".join(words[max(start, end - _LONGEST_MODIFIER) : end]).replace("_", " ")
    determiner = "".join(words[first - 1 : first])
    return Mention(first, end, noun, number_of(noun) is Number.PLURAL, determiner, tuple(words[first:start]))


def referred_by(mention: Mention) -> Reference:
    other = "other" in mention.modifiers or mention.determiner == "another"
    return replace(qualified_by(mention.modifiers), nouns=(mention.noun,), plural=mention.plural, other=other)


def qualified_by(words: Sequence[str]) -> Reference:
    whole = takewhile(lambda word: word not in ("bit", "with"), words)  # "Dark with a bit of red" is not red.
    colors = [color for word in whole if (color := phrases.ADJECTIVES.get(word)) in phrases.COLORS]
    attributive = (word for before, word in pairwise(("", *words)) if before not in _BEFORE_A_PREDICATE)
    sizes = [
        size for word in attributive if (size := phrases.ADJECTIVES.get(word)) in ("large", "small", "tall")
    ]
    extreme = next((_SUPERLATIVES[word] for word in words if word in _SUPERLATIVES), "")
    return Reference(
        adjectives=tuple(dict.fromkeys(filter(None, colors or sizes[:1]))),
        extreme=extreme,
        other=not {"other", "another"}.isdisjoint(words),
    )


def is_governed(mention: Mention, words: Sequence[str]) -> bool:
    """Whether it follows a preposition, as a landmark does."""
    before = [word for word in words[max(mention.start - 2, 0) : mention.start] if word not in _DETERMINERS]
    return bool(before) and before[-1] in _PREPOSITIONS - {"for"} | {"to", "around"}


def _mention(words: Sequence[str], start: int, end: int, lexicon: Lexicon) -> Mention:
    form = words[end - 1].replace("_", " ")
    plural = lexicon.forms[form] != form or number_of(form) is Number.PLURAL
    determiner = "".join(words[start - 1 : start])
    return Mention(start, end, lexicon.forms[form], plural, determiner, tuple(words[start : end - 1]))


def _is_noun(words: Sequence[str], index: int, lexicon: Lexicon) -> bool:
    word, before, after = (
        words[index],
        "".join(words[index - 1 : index]),
        "".join(words[index + 1 : index + 2]),
    )
    if word.replace("_", " ") not in lexicon.forms:
        return False
    if word in ("light", "orange", "lighter") and (
        after in phrases.ADJECTIVES or after in ("one", "colored")
    ):
        return False
    if word == "orange":
        return before in phrases.ARTICLES
    if word == "closet":  # A common slip for "closest".
        return after != "to"
    if word == "light" and (after in _PREPOSITIONS or after in ("is", "that")):
        return True
    introduced = before in _DETERMINERS or before in _QUALITIES or before in _PREPOSITIONS
    return word not in _ALSO_VERBS or (
        introduced and (word, before) not in (("can", "that"), ("can", "which"))
    )


def _start(words: Sequence[str], head: int, earliest: int, nouns: Sequence[bool]) -> int:
    """After its determiner if it has one, and else at the first of the adjectives before it."""
    for index in range(head - 1, earliest - 1, -1):
        if words[index] in _DETERMINERS - {"other", "no", "which"}:
            return index + 1
        if words[index] in _NO_MODIFIERS:
            break
    start = head
    while start > earliest and (words[start - 1] in _QUALITIES or nouns[start - 1]):
        start -= 1
    return start
