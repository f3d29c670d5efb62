"""The nouns that questions may use, and the object names that each one means."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from scene_describer.language.english import plural
from scene_describer.perception.vocabulary import read_categories


@dataclass(frozen=True)
class Meaning:
    names: frozenset[str]
    loose_names: frozenset[str] = frozenset()
    """What a person might call by this word when there is nothing that it properly names."""


def words_of(text: str) -> list[str]:
    """Lower case, with no accents or punctuation."""
    plain = "".join(
        letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter)
    )
    return re.findall(r"[^\W_]+", plain.casefold())


@lru_cache(maxsize=1024)
def key_of(name: str) -> str:
    return " ".join(words_of(name))


class Lexicon:
    """The shipped nouns, and any further names that objects carry."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._meanings = dict(_shipped())
        for name in filter(None, map(key_of, names)):
            # A user's "fire extinguisher" is also "the extinguisher".
            for noun in {name, name.split()[-1]} if name not in _shipped_names() else {name}:
                known = self._meanings.get(noun, Meaning(frozenset()))
                self._meanings[noun] = Meaning(known.names | {name}, known.loose_names)
        self.forms = {plural(noun): noun for noun in self._meanings} | {noun: noun for noun in self._meanings}
        """Each singular and plural form, and its noun."""
        self._synonyms: dict[frozenset[str], set[str]] = {}
        for form, noun in self.forms.items():
            self._synonyms.setdefault(self._meanings[noun].names, set()).add(form)

    def meaning(self, noun: str) -> Meaning | None:
        return self._meanings.get(noun)

    def synonyms(self, name: str) -> set[str]:
        """The forms that mean this name and no other."""
        return self._synonyms.get(frozenset({name}), set())


@lru_cache(maxsize=8)
def _lexicon(own_names: frozenset[str]) -> Lexicon:
    return Lexicon(sorted(_shipped_names() | own_names))


def lexicon_for(names: Iterable[str]) -> Lexicon:
    return _lexicon(frozenset(map(key_of, names)) - _shipped_names())


def is_shipped(name: str) -> bool:
    return key_of(name) in _shipped_names()


@cache
def _shipped_names() -> frozenset[str]:
    return frozenset(key_of(category.name) for category in read_categories() if category.name)


@cache
def _shipped() -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {}
    for line in Path(__file__).with_name("nouns.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            nouns, _, meant = line.partition("=")
            names, _, loose = meant.partition("~")
            meanings |= dict.fromkeys(sorted(_keys(nouns)), Meaning(_keys(names), _keys(loose)))
    return meanings


def _keys(listed: str) -> frozenset[str]:
    return frozenset(filter(None, map(key_of, listed.split(","))))
