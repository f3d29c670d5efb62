"""What a question asks, once it is understood."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any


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

    other: bool = False
    """Whether it excludes what was last spoken of."""

    @property
    def narrowed(self) -> bool:
        return bool(self.constraints or self.extreme or self.adjectives or self.pronoun or self.other)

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
    topic: str = ""
    """The need, the template of a remark, or the style of an overview."""
    room: str = ""
    """The room that it names, if any."""
    preferences: tuple[tuple[str, str | bool], ...] = ()
    """Fields of `Listener` that it sets."""
    phrase: Any = field(default=None, compare=False)
    """The finder's reading of it: a `finding.clauses.Phrase`."""

    def continuing(self, last: "Query | None", focus: tuple[int, ...], nouns: tuple[str, ...]) -> "Query":
        """Fills in what was left unsaid, from the last question, its answer's ids, and the last nouns."""
        subject, bare = self.subject, not self.subject.nouns
        if not self.understood or self.kind in _WITHOUT_SUBJECT:
            return self
        stands_in = subject.other or re.search(r"\b(?:the|which) (?:\w+ )?ones?\b", " ".join(self.words))
        if bare and nouns and stands_in:  # "The white one", after a question about a mug.
            phrase = self.phrase and replace(self.phrase, noun=nouns[0])
            subject = replace(subject, nouns=nouns, pronoun=False)
            return replace(self, subject=subject, phrase=phrase).continuing(last, focus, ())
        if self.kind in (Intent.AGAIN, Intent.PHRASE):
            if last and last.kind is Intent.WHAT and not (last.subject.constraints or subject.extreme):
                return replace(self, kind=Intent.WHERE)
            if last and last.kind not in _WITHOUT_SUBJECT:
                return replace(last._about(subject), literal=last.literal and self.literal, phrase=None)
            return replace(self, kind=Intent.WHERE, understood=not bare or subject.pronoun)
        if bare and self.kind in (Intent.WAY, Intent.GO, Intent.COMMAND):
            # The "it" of "is it safe?" is no object, and "the way" leads to one only if one was just sought.
            words = " ".join(self.words)
            sought = (
                last is not None and last.kind in _SEEKING and re.search(r"\bthe (?:way|path|route)\b", words)
            )
            pointed = subject.pronoun and (
                self.kind is not Intent.WAY or re.search(r"\b(?:to|for|of) (?:it|them)\b", words)
            )
            meant = sought or pointed or re.search(r"\b(?:get|go|me|walk) there\b", words)
            return replace(self, subject=Reference(pronoun=bool(focus and meant and not self.room)))
        if (
            bare
            and self.kind is Intent.MORE
            and last
            and last.kind in (Intent.MORE, Intent.OVERVIEW)
            and "it" not in self.words
        ):
            return Query(Intent.SURROUNDINGS)
        if bare and self.kind is Intent.MORE and not focus:
            return Query(Intent.OVERVIEW, topic="normal")
        comparing = (
            self.kind is Intent.WHAT and subject.extreme and not subject.constraints and len(focus) > 1
        )
        counting = self.kind is Intent.COUNT and not self.literal and subject.pronoun
        if bare and nouns and (comparing or counting):
            return replace(self, subject=replace(subject, nouns=nouns, pronoun=False))
        if subject == Reference() and self.kind not in (Intent.COUNT, Intent.WHAT) and not self.room:
            return replace(self, subject=Reference(pronoun=True))
        return self

    def _about(self, subject: Reference) -> "Query":
        """After "what is on the desk?", "and the bed?" asks what is on the bed."""
        first = self.subject.constraints[0] if self.subject.constraints else None
        if self.kind is Intent.WHAT and first and first.targets and subject.nouns:
            subject = replace(self.subject, constraints=(replace(first, targets=(subject,)),))
        elif not subject.nouns and not subject.pronoun:
            subject = replace(
                subject, nouns=self.subject.nouns, plural=self.subject.plural and not subject.other
            )
        return replace(self, subject=subject)


_SEEKING = (Intent.NEED, Intent.GO, Intent.WAY, Intent.WHERE, Intent.FIND, Intent.DISTANCE)
_WITHOUT_SUBJECT = (
    Intent.ROOM,
    Intent.CHANGES,
    Intent.OVERVIEW,
    Intent.SURROUNDINGS,
    Intent.REMARK,
    Intent.NEED,
)
