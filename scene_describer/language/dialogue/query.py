"""What a question asks, once it is understood."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

OUT_OF_VIEW = "out-of-view"
"""The topic of a question for the things that are only remembered."""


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
    SURROUNDINGS = "surroundings"
    HEIGHT = "height"
    REACH = "reach"
    LAST_SEEN = "last-seen"
    APART = "apart"
    RELATE = "relate"
    """Where the subject is from the landmark."""
    ROW = "row"
    KINDS = "kinds"
    EXTENT = "extent"
    """The size of the room."""
    WALL = "wall"
    """Where the nearest one is."""
    EDGE = "edge"
    """How near a thing is to the edge of what it stands on."""
    FIND = "find"
    NEED = "need"
    WAY = "way"
    GO = "go"
    COMMAND = "command"
    REMARK = "remark"
    """Anything that has a set reply: thanks, a call for help, or what a camera cannot tell."""
    SETTING = "setting"
    REPEAT = "repeat"
    STOP = "stop"
    SILENCE = "silence"
    AGAIN = "again"
    """The last question about something else: "and the bed?"."""
    DETAIL = "detail"
    """More about what is sought: "it's blue"."""
    REST = "rest"
    INSTEAD = "instead"
    SURE = "sure"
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
    """The "two" of "two beds" and of "the two nearest"."""
    joined: bool = False
    """Whether "and" stands between the nouns."""

    other: bool = False
    """Whether it excludes what was last spoken of."""
    excluded: tuple[str, ...] = ()
    """The nouns and colours of "apart from the chairs" and "not the red one"."""
    unlike: "Reference | None" = None
    """What was turned down: "I'd rather not eat at the long table"."""
    within: float = 0.0
    """If not zero, the metres from the camera beyond which nothing counts."""
    ids: tuple[int, ...] = ()
    """If any, it is among these objects, which the conversation has named. A pronoun gets them when bound."""
    without: tuple[int, ...] = ()
    implied: bool = field(default=False, compare=False)
    """Whether the utterance leaves it unnamed or names others too, so that "one" would be unclear."""

    @property
    def narrowed(self) -> bool:
        return bool(
            self.constraints or self.extreme or self.adjectives or self.pronoun or self.other or self.unlike
        )

    @property
    def has_pronoun(self) -> bool:
        return any(one.pronoun for one in self.with_targets())

    def with_targets(self) -> list["Reference"]:
        """Itself, and every reference inside it."""
        inner = (target for one in self.constraints for target in one.targets)
        return [self, *(part for target in inner for part in target.with_targets())]


@dataclass(frozen=True)
class Query:
    kind: Intent
    subject: Reference = Reference()
    words: tuple[str, ...] = ()
    """The whole question, with its typos mended."""
    understood: bool = True
    """False if words were left over that may change the meaning. Only a guess can then be given."""
    literal: bool = False
    """Whether the grammar accounted for every word, and knew every noun. Only then is there a yes or a no."""
    strange: bool = False
    """Whether it has words that nothing accounts for, so that it may only look like a follow-up."""
    topic: str = ""
    """The need, the template of a remark, the style of an overview, or `OUT_OF_VIEW`."""
    room: str = ""
    """The room that it names, if any."""
    preferences: tuple[tuple[str, str | bool], ...] = ()
    """Fields of `Listener` that it sets."""
    passing: bool = False
    """Whether the preferences hold for this question only."""
    phrase: Any = field(default=None, compare=False)
    """The finder's reading of it: a `finding.clauses.Phrase`."""
    followed: bool = False
    """Whether its utterance goes on to another request."""
    landmark: Reference | None = None
    """The second object of `APART` and `RELATE`, or the very thing that a `NEED` asks for."""

    @property
    def references(self) -> list[Reference]:
        return [*self.subject.with_targets(), *(self.landmark.with_targets() if self.landmark else ())]
