"""Mends typos, and leaves real words alone: whoever asks for the cat does not mean the coat."""

import re
from collections.abc import Iterable, Set
from difflib import get_close_matches
from functools import cache

from spellchecker import SpellChecker

_SHORTEST, _LONG, _LONGEST = 3, 7, 24
_SOUNDS = (
    ("ph", "f"),
    ("ight", "ite"),
    ("wr", "r"),
    ("kn", "n"),
    ("ck|c(?![eih])|q", "k"),
    ("c(?=[ei])", "s"),
    ("y", "i"),
    ("z", "s"),
    ("er$", "a"),
    ("ea|ee", "e"),
    (r"(.)\1", r"\1"),
)
_UNSTRESSED = (
    ("(?<=r)ed$", "d"),
    ("ar$", "a"),
    (r"^([^aeiou]*[aeiou]+)(.*)", lambda parts: parts[1] + re.sub("[aeiou]+", "a", parts[2])),
)


@cache
def english() -> SpellChecker:
    return SpellChecker()


def sounding_alike(word: str, names: Iterable[str]) -> str | None:
    """The name that a speech recogniser may have written as this word: "sink" for "sync"."""
    return next((name for name in names if sound_of(name) == sound_of(word)), None)


def sound_of(word: str, *, roughly: bool = False) -> str:
    """`roughly`, all vowels after the first are alike."""
    for spelling, sound in (*_SOUNDS, *_UNSTRESSED * roughly):
        word = re.sub(spelling, sound, word)
    return word


def mended(word: str, expected: Set[str]) -> str:
    """The expected word that is one slip away, or a little further for a long word."""
    if word in expected or not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()) or word in english():
        return word
    if near := english().edit_distance_1(word) & expected:
        # Swapped letters are the likeliest slip, then a doubled one, then a dropped one.
        return min(
            near,
            key=lambda other: (sorted(other) != sorted(word), set(other) != set(word), -len(other), other),
        )
    return next(iter(get_close_matches(word, sorted(expected), 1, 0.8) if len(word) >= _LONG else ()), word)
