"""The nouns that questions may use, and the objects that each one means."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cache, lru_cache

from scene_describer.core.ontology import key_of, kind_of, kinds
from scene_describer.core.scene import SceneObject
from scene_describer.language.dialogue.phrases import FUNCTION_WORDS
from scene_describer.language.dialogue.spelling import sound_of
from scene_describer.language.english import plural
from scene_describer.perception.vocabulary import read_categories

NAMELESS = "thing"
"""What an object of no known kind is called."""

_LONGEST_NOUN = 6
"""In words."""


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
        self.forms = dict(_ontology_forms())
        """Each singular and plural form, and its noun."""
        for name in filter(None, names):
            # A user's "flux capacitor" is also "the capacitor".
            for noun in (name, name.split()[-1]):
                self._meanings[noun] = self._meanings.get(noun, Meaning()) | Meaning(frozenset({name}))
                self.forms |= {plural(noun): self.forms.get(plural(noun), noun), noun: noun}
        self.words = frozenset(" ".join(self.forms).split())

    def meaning(self, noun: str) -> Meaning | None:
        return self._meanings.get(noun)

    def names(self, nouns: Iterable[str], *, loosely: bool = False) -> set[str]:
        """Of the kinds and objects that any of the nouns means."""
        meanings = filter(None, map(self.meaning, nouns))
        return {name for meaning in meanings for name in (meaning.loose_names if loosely else meaning.names)}

    def coarser_names(self, nouns: Sequence[str]) -> set[str]:
        """Those of the loose names that are true of the thing itself: a monitor is a screen."""
        lineages = {key_of(name) for noun in nouns for name in kind_of(noun).lineage}
        return self.names(nouns, loosely=True) & lineages

    def joined(self, words: Sequence[str]) -> list[str]:
        """Makes one word of each noun that has several, as in "coffee_table", or that was split in two."""
        result, start = [], 0
        while start < len(words):
            ends = range(min(start + _LONGEST_NOUN, len(words)), start + 1, -1)
            end = next((end for end in ends if " ".join(words[start:end]) in self.forms), start + 1)
            pair = words[start : start + 2]
            if (
                end == start + 1
                and len(pair) == 2
                and len(pair[1]) > 2
                and pair[0] not in FUNCTION_WORDS
                and "".join(pair) in self.forms
            ):
                result.append("".join(pair))
                end += 1
            else:
                result.append(_run_together().get(word := "_".join(words[start:end]), word))
            start = end
        return result


def lexicon_for(names: Iterable[str]) -> Lexicon:
    return _lexicon(frozenset(map(key_of, names)) - _kind_names() - {NAMELESS})


def parser_name(one: SceneObject) -> str:
    """What the parser would call it: a mug is a cup. Empty if it has no such class, or a user's own name."""
    lineage = one.kind.lineage if one.label == one.kind.label or key_of(one.name) in _kind_names() else ()
    return next((name for name in map(key_of, lineage) if name in parser_names()), "")


def is_called(one: SceneObject, names: Set[str]) -> bool:
    return one.kind.words[0] in names or key_of(one.name) in names


def is_vague(one: SceneObject) -> bool:
    """Whether it is nameless, or has a name such as "container" that nobody would give as an answer."""
    return one.name == NAMELESS or (one.name in _groups() and not parser_name(one))


@cache
def _groups() -> frozenset[str]:
    """The kinds just under the root that have finer kinds."""
    return frozenset(kind.lineage[-2] for kind in kinds().values() if len(kind.lineage) > 2)


@cache
def parser_names() -> frozenset[str]:
    return frozenset(key_of(category.name) for category in read_categories() if category.name)


@cache
def synonyms(name: str) -> frozenset[str]:
    """The forms that mean one of the parser's names, and no other of them."""
    meanings = _ontology_meanings()
    return frozenset(
        form for form, noun in _ontology_forms().items() if meanings[noun].names & parser_names() == {name}
    )


@lru_cache(maxsize=8)
def _lexicon(own_names: frozenset[str]) -> Lexicon:
    return Lexicon(sorted(own_names))


@cache
def _kind_names() -> frozenset[str]:
    return frozenset(map(key_of, kinds()))


@cache
def _ontology_forms() -> dict[str, str]:
    nouns = _ontology_meanings()
    return {plural(noun): noun for noun in nouns} | {noun: noun for noun in nouns}


@cache
def nouns_by_sound() -> dict[str, str]:
    return {sound_of(form.replace(" ", ""), roughly=True): form for form in _ontology_forms()}


@cache
def _run_together() -> dict[str, str]:
    """From "waterbottle" to "water_bottle"."""
    forms = _ontology_forms()
    return {solid: form.replace(" ", "_") for form in forms if (solid := form.replace(" ", "")) not in forms}


@cache
def _ontology_meanings() -> dict[str, Meaning]:
    """A word means its kind and the finer ones. Loosely it means its stand-ins and the coarser ones."""
    finer: dict[str, set[str]] = {}
    for kind in kinds().values():
        for name in kind.lineage:
            finer.setdefault(name, set()).add(kind.words[0])
    meanings: dict[str, Meaning] = {}
    for kind in kinds().values():
        # A screen may well be the monitor, but a mere device could be anything.
        coarser = list(map(key_of, kind.lineage[1:]))
        loose = {*coarser[:-2], *parser_names().intersection(coarser)}
        meaning = Meaning(
            frozenset(finer[kind.name]), frozenset(loose.union(*map(finer.__getitem__, kind.stand_ins)))
        )
        for word in () if kind.is_root else kind.words:
            if word in kinds() or word != plural(kind.name):  # "Shelves" is a label, but no noun of its own.
                meanings[word] = meanings.get(word, Meaning()) | meaning
    meanings["glasses"] |= meanings["glass"]
    return meanings
