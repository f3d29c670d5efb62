"""An answer before it is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scene_describer.core.scene import SceneObject, Visibility
from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Reference
from scene_describer.language.tree import Node, Word, node

_RESEMBLANCE = 0.5
"""The confidence of an answer that rests on looks alone."""
_UNASSERTED = ("think", "seems", "unsure", "choice", "which-one", "not-seen", "may-mean")


@dataclass(frozen=True)
class Reply:
    statements: Sequence[Node | Statement]
    answers: Sequence[str] = ()
    objects: Sequence[SceneObject] = ()
    confidence: float | None = None
    """If None, that of the least certain object."""
    status: Status = Status.ANSWERED
    tells_age: bool = False
    """Whether it already says that its objects are remembered."""
    mentioned: Sequence[SceneObject] = ()
    """What "it" may mean next: a stand-in for what was asked for, or the landmark of several objects."""
    go: bool = False

    def without_verdict(self) -> "Reply":
        """What it has seen, but no "yes" or "no" before that."""
        first = self._first() if self.statements else None
        if (
            first
            and first.tree.relation in ("yes", "no")
            and isinstance(inner := first.tree.children[0], Node)
        ):
            return replace(self, statements=[replace(first, tree=inner), *self.statements[1:]], answers=())
        return self

    def hedged(self) -> "Reply":
        """For objects that only look like what was asked for: "I think I see ..."."""
        plain = self.without_verdict()
        statements = [one if isinstance(one, Statement) else Statement(one) for one in plain.statements]
        at = int(statements[0].tree.relation in ("cannot-handle", "cannot-move"))
        if statements[at].tree.relation not in _UNASSERTED:
            statements[at] = replace(statements[at], tree=node("think", statements[at].tree))
        return replace(plain, statements=statements, confidence=_RESEMBLANCE)

    def within(self, room: Word) -> "Reply":
        """For what is known of another room: "In the kitchen, ..."."""
        statements = [one if isinstance(one, Statement) else Statement(one) for one in self.statements]
        at = next(
            (at for at, one in enumerate(statements) if not one.tree.relation.startswith("cannot-")), None
        )
        if at is not None and statements[at].tree.relation not in ("scene", "other-room-lies"):
            statements[at] = replace(statements[at], tree=node("in-room", statements[at].tree, room))
        elif at is not None and statements[at].tree.relation == "scene":
            statements[at] = Statement(node("recalling", room))
        return replace(self, statements=statements)

    def weighed(self, chance: float, threshold: float, *, measured: bool = False) -> "Reply":
        """Hedged, and without its short answer, if a person would probably give another.

        What is `measured` is true whichever answer a person would pick, so it needs no hedge.
        """
        # The chance is of a single view, so it says nothing of remembered objects.
        if any(one.visibility is not Visibility.VISIBLE for one in self.objects):
            return self
        if chance >= threshold:
            return replace(self, confidence=chance)
        first = self._first()
        tree = first.tree if measured or first.tree.relation == "seems" else node("unsure", first.tree)
        return replace(
            self, statements=[replace(first, tree=tree), *self.statements[1:]], answers=(), confidence=chance
        )

    def _first(self) -> Statement:
        first = self.statements[0]
        return first if isinstance(first, Statement) else Statement(first)


@dataclass(frozen=True)
class Ambiguity:
    """The answer depends on which of these the reference means."""

    reference: Reference
    candidates: Sequence[SceneObject]
