"""What a question asks, once it is understood."""

from dataclasses import dataclass
from enum import Enum


class Intent(str, Enum):
    WHAT = "what"
    WHERE = "where"
    EXISTS = "exists"
    COUNT = "count"
    COLOR = "color"
    SIZE = "size"
    DISTANCE = "distance"
    MORE = "more"
    ROOM = "room"
    CHANGES = "changes"
    OVERVIEW = "overview"
    AGAIN = "again"
    """The last question about something else: "and the bed?"."""
    PHRASE = "phrase"
    """No question at all, but perhaps the reply to one: "the one by the door"."""


@dataclass(frozen=True)
class Constraint:
    """A relation to the targets, or a place in the room if there are none. Only `between` has two."""

    relation: str
    targets: tuple["Reference", ...] = ()


@dataclass(frozen=True)
class Reference:
    """Words that pick out objects. With no noun, any object will do."""

    nouns: tuple[str, ...] = ()
    """Any of these, each in the singular."""
    plural: bool = False
    adjectives: tuple[str, ...] = ()
    extreme: str = ""
    """Such as `largest`, `nearest` or `leftmost`."""
    constraints: tuple[Constraint, ...] = ()
    pronoun: bool = False
    unchecked: tuple[str, ...] = ()
    """Words before the noun that cannot be verified: the "pool" of "pool table"."""
    count: int = 0
    """The "two" of "two beds"."""
    joined: bool = False
    """Whether "and" stands between the nouns."""

    def with_targets(self) -> list["Reference"]:
        """Itself, and every reference inside it."""
        inner = (target for one in self.constraints for target in one.targets)
        return [self, *(part for target in inner for part in target.with_targets())]


@dataclass(frozen=True)
class Query:
    kind: Intent
    subject: Reference
    words: tuple[str, ...]
    """The whole question, with its typos mended."""
    understood: bool = True
    """False if words were left over that may change the meaning. Only a guess can then be given."""
