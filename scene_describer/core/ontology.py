"""What kinds of thing there are, from the table `kinds.csv`. docs/extending.md explains its columns."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property, lru_cache
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.tables import read_table
from scene_describer.core.text_files import errors_prefixed_with

KINDS_TABLE = Path(__file__).with_name("kinds.csv")
ROOT = "object"

_PLACES = frozenset({"floor", "wall", "ceiling", "surface", "seat"})
_INHERITED = ("size", "stands_on", "purposes", "moves", "family", "part_of", "prominence")
_BEFORE_HEAD = re.compile(r"^.*\b(?:pair|piece|pile|set|stack) of ")
_AFTER_HEAD = re.compile(r" (?:of|for|with|on|in) .*")


class Trait(str, Enum):
    FURNISHING = "furnishing"  # Furniture, a fixture or a large appliance, as against a loose thing.
    OPEN = "open"  # Things can be seen inside it.
    BACKED = "backed"  # Things rest well below the top of its cuboid, which a back or headboard sets.
    TABLETOP = "tabletop"  # Chairs stand around it, and things fit under it.
    BEARS_NOTHING = "bears-nothing"  # A thing "on top of" it would be an error of the cuboids.
    FRONTED = "fronted"  # Its long side is its front.
    BUILT_IN = "built-in"  # Seen only by its front, which is flush with the counter over it.
    LONG = "long"  # It is long and wide, where other things are wide and deep.
    CLUTTER = "clutter"  # A heap of them has a large cuboid, but nobody finds the sofa by it.
    UNCOUNTED = "uncounted"  # They come in runs, which the parser and a person would divide differently.
    ONE_PIECE = "one-piece"  # Several cuboids are parts of one thing.
    TAKES_SOME = "takes-some"  # "Some books", rather than "books".
    COLOR_UNSAID = "color-unsaid"  # Descriptions leave its colour out: it goes without saying.
    USUALLY_WHITE = "usually-white"
    MAY_BE_TALL = "may-be-tall"
    MAY_BE_WIDE = "may-be-wide"
    MAY_BE_BRIGHT = "may-be-bright"
    LIGHT_SOURCE = "light-source"  # Glare on it is brightness, and not the colour white.
    SEE_THROUGH = "see-through"  # The depth measured on it is that of something else.
    COLORLESS = "colorless"  # It is never given a colour: it shows other things, or is a person.
    SIZELESS = "sizeless"  # It is never large or small: it has no usual size, or is a person.


@dataclass(frozen=True, eq=False)
class Kind:
    """One row of the table, with all that it inherits."""

    name: str
    parent: "Kind | None" = field(repr=False)
    label: str
    """Its own released label, else its nearest ancestor's (but not the root's), else its name."""
    words: tuple[str, ...]
    """Its name, its own label and its synonyms, each as a `key_of`."""
    size: tuple[float, ...] | None
    """The usual length, width and height in metres; None for the root."""
    stands_on: frozenset[str]
    """Of floor, wall, ceiling, surface (such as a table's) and seat."""
    purposes: tuple[str, ...]
    moves: bool
    """Whether it moves by itself."""
    traits: frozenset[Trait]
    stand_ins: tuple[str, ...]
    """The kinds that a person may mean by its words when there is none of this kind."""
    family: str
    """Kinds of one family are so alike that a second adds little to a description."""
    part_of: str
    """The kind whose mention makes it needless to mention this one."""
    prominence: float
    """How well it opens the description of a room: 1 is usual, and more marks a centrepiece."""
    mass: bool
    """Whether its name is a mass noun, as "bread" is."""
    prompt: str
    """What to call it for an image-text model, which "mouse" would mislead."""

    @cached_property
    def lineage(self) -> tuple[str, ...]:
        """Its name, then those of its ancestors up to the root."""
        return (self.name, *(self.parent.lineage if self.parent else ()))

    def is_a(self, *names: str) -> bool:
        """Whether it is one of the kinds with these names, or a finer kind of one."""
        return any(name in self.lineage for name in names)

    def has(self, trait: Trait) -> bool:
        return trait in self.traits

    @property
    def is_root(self) -> bool:
        return self.parent is None

    @cached_property
    def is_person(self) -> bool:
        return self.is_a("person")

    @property
    def on_wall(self) -> bool:
        return "wall" in self.stands_on

    @property
    def overhead(self) -> bool:
        return "ceiling" in self.stands_on


@cache
def kinds() -> Mapping[str, Kind]:
    """Every kind by its name, parents first."""
    return read_kinds(KINDS_TABLE)


@lru_cache(maxsize=4096)
def kind_named(text: str) -> Kind | None:
    """By name, label or synonym in any case, else by the head noun: "my red mugs" are mugs."""
    whole = key_of(text)
    words = _AFTER_HEAD.sub("", _BEFORE_HEAD.sub("", whole)).split()
    for phrase in (whole, *(" ".join(words[start:]) for start in range(len(words)))):
        for form in (phrase, phrase.removesuffix("s"), re.sub(r"(?<=[sxho])es$", "", phrase)):
            if kind := _by_word().get(form):
                return kind
    return None


@lru_cache(maxsize=4096)
def kind_of(*texts: str) -> Kind:
    """The first kind that one of these names, else the root."""
    named = (kind for kind in map(kind_named, texts) if kind and not kind.is_root)
    return next(named, kinds()[ROOT])


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """In lower case, with no accents or punctuation."""
    plain = "".join(one for one in unicodedata.normalize("NFKD", text) if not unicodedata.combining(one))
    return " ".join(re.findall(r"[^\W_]+", plain.casefold()))


def read_kinds(path: Path) -> dict[str, Kind]:
    """A blank cell is inherited and "-" is empty. Traits add to the parent's, and "-trait" drops one."""
    found: dict[str, Kind] = {}
    rows: dict[str, dict[str, str]] = {}
    for own in read_table(path, "name", "parent", "label", "words", "traits", "stand_ins", *_INHERITED):
        name, parent = own["name"], found.get(own["parent"])
        with errors_prefixed_with(f"{path}: {name}"):
            if name in found or (parent is None and name != ROOT):
                raise InputError("a kind needs a name of its own, and a parent in an earlier row")
            above = rows.get(own["parent"], {})
            row = rows[name] = own | {column: own[column] or above.get(column, "") for column in _INHERITED}
            if parent and not parent.is_root:
                row["label"] = own["label"] or above["label"]
            words = dict.fromkeys(map(key_of, [name, *_listed(own["label"]), *_listed(own["words"])]))
            try:
                found[name] = _kind(row, parent, words)
            except ValueError as error:
                raise InputError(str(error)) from None
    return found


def _kind(row: Mapping[str, str], parent: Kind | None, words: Iterable[str]) -> Kind:
    row = {column: "" if cell == "-" else cell for column, cell in row.items()}
    traits = set(parent.traits if parent else ())
    for word in _listed(row["traits"]):
        (traits.discard if word.startswith("-") else traits.add)(Trait(word.removeprefix("-")))
    size = tuple(map(float, row["size"].split("x"))) if row["size"] else None
    if size and (len(size) != 3 or not all(side > 0 for side in size)):
        raise ValueError("a size is three lengths in metres, such as 0.4x0.3x0.2")
    if not _PLACES.issuperset(_listed(row["stands_on"])):
        raise ValueError(f"stands_on takes {', '.join(sorted(_PLACES))}")
    label = row["label"] or row["name"]
    return Kind(
        name=row["name"],
        parent=parent,
        label=label,
        words=tuple(words),
        size=size,
        stands_on=frozenset(_listed(row["stands_on"])),
        purposes=_listed(row["purposes"]),
        moves=row["moves"].lower() == "yes",
        traits=frozenset(traits),
        stand_ins=_listed(row["stand_ins"]),
        family=row["family"] or label,
        part_of=row["part_of"],
        prominence=float(row["prominence"] or 1),
        mass=row.get("mass", "").lower() == "yes",
        prompt=row.get("prompt") or row["name"],
    )


def _listed(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|"))))


@cache
def _by_word() -> dict[str, Kind]:
    """A name outranks a synonym, and an earlier row a later one."""
    table = list(kinds().values())
    synonyms = {word: kind for kind in reversed(table) for word in kind.words}
    return synonyms | {kind.words[0]: kind for kind in table}
