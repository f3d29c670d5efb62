"""The nouns that questions may use, and the object names that each one means."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from scene_describer.core.ontology import key_of, kinds
from scene_describer.language.english import plural
from scene_describer.perception.vocabulary import read_categories


@dataclass(frozen=True)
class Meaning:
    names: frozenset[str] = frozenset()
    """Of kinds, or of objects."""
    loose_names: frozenset[str] = frozenset()
    """What a person might call by this word when there is nothing that it properly names."""

    def __or__(self, other: "Meaning") -> "Meaning":
        return Meaning(self.names | other.names, self.loose_names | other.loose_names)


class Lexicon:
    """The ontology's words, and any further names that objects carry."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._meanings = dict(_ontology_meanings())
        for name in filter(None, names):
            # A user's "fire extinguisher" is also "the extinguisher".
            for noun in (name, name.split()[-1]):
                self._meanings[noun] = self._meanings.get(noun, Meaning()) | Meaning(frozenset({name}))
        self.forms = {plural(noun): noun for noun in self._meanings} | {noun: noun for noun in self._meanings}
        """Each singular and plural form, and its noun."""
        self._synonyms: dict[frozenset[str], set[str]] = {}
        for form, noun in self.forms.items():
            self._synonyms.setdefault(self._meanings[noun].names & _parser_names(), set()).add(form)

    def meaning(self, noun: str) -> Meaning | None:
        return self._meanings.get(noun)

    def synonyms(self, name: str) -> set[str]:
        """The forms that mean this name and no other of the parser's."""
        return self._synonyms.get(frozenset({name}), set())


def lexicon_for(names: Iterable[str]) -> Lexicon:
    return _lexicon(frozenset(map(key_of, names)) - _parser_names())


def is_shipped(name: str) -> bool:
    """Whether it is one of the names that the shipped parser gives."""
    return key_of(name) in _parser_names()


@lru_cache(maxsize=8)
def _lexicon(own_names: frozenset[str]) -> Lexicon:
    return Lexicon(sorted(own_names))


@cache
def _parser_names() -> frozenset[str]:
    return frozenset(key_of(category.name) for category in read_categories() if category.name)


@cache
def _ontology_meanings() -> dict[str, Meaning]:
    """A word means its kind and the finer ones. Loosely it means the coarser ones, and its stand-ins."""
    meanings: dict[str, Meaning] = {}
    for kind in kinds().values():
        names = {key_of(finer.name) for finer in kinds().values() if kind.name in finer.lineage}
        meaning = Meaning(frozenset(names), frozenset(map(key_of, (*kind.stand_ins, *kind.lineage[1:-1]))))
        for word in () if kind.is_root else kind.words:
            if word in kinds() or word != plural(kind.name):  # "Shelves" is a label, but no noun of its own.
                meanings[word] = meanings.get(word, Meaning()) | meaning
    return meanings
