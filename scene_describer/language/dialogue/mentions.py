"""Spots the nouns in a sentence that no grammar has read, each with the words that modify it."""

from collections.abc import Sequence
from dataclasses import dataclass

from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.english import number_of
from scene_describer.language.tree import Number

_DETERMINERS = phrases.ARTICLES | {
    "this",
    "that",
    "these",
    "those",
    "another",
    "other",
    "both",
    "which",
    "no",
}
_ALSO_VERBS = frozenset(
    {
        "can",
        "watch",
        "saw",
        "ring",
        "tie",
        "iron",
        "light",
        "phone",
        "switch",
        "exit",
        "shower",
        "bath",
        "note",
    }
    | {
        "lock",
        "handle",
        "dress",
        "sign",
        "block",
        "board",
        "store",
        "cap",
        "till",
        "brush",
        "clip",
        "tap",
        "seat",
    }
    | {
        "steps",
        "display",
        "pet",
        "rock",
        "case",
        "toast",
        "cooler",
        "cleaner",
        "lighter",
        "safe",
        "wood",
        "drape",
    }
)
"""Nouns only after a determiner, an adjective or a preposition."""
_PREPOSITIONS = frozenset(
    {
        "of",
        "on",
        "in",
        "at",
        "by",
        "from",
        "with",
        "near",
        "under",
        "above",
        "over",
        "behind",
        "beside",
        "for",
    }
)
_QUALITIES = {
    *phrases.ADJECTIVES,
    *phrases.EXTREMES,
    *phrases.ORDINALS,
    *phrases.COUNTS,
    "top",
    "middle",
    "many",
}
_NO_MODIFIERS = _PREPOSITIONS | {
    "to",
    "is",
    "are",
    "has",
    "have",
    "and",
    "or",
    "not",
    "it",
    "s",
    "facing",
    ",",
    "no",
    "without",
    "between",
    "one",
}
_LONGEST_MODIFIER = 3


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
    for index, word in enumerate(words):
        if nouns[index] and not any(nouns[index + 1 : index + 2]):
            earliest = max(mentions[-1].end if mentions else 0, index - _LONGEST_MODIFIER - 1)
            start = _start(words, index, earliest, nouns)
            form = word.replace("_", " ")
            plural = lexicon.forms[form] != form or number_of(form) is Number.PLURAL
            mentions.append(
                Mention(
                    start,
                    index + 1,
                    lexicon.forms[form],
                    plural,
                    "".join(words[start - 1 : start]),
                    tuple(words[start:index]),
                )
            )
    return mentions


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
