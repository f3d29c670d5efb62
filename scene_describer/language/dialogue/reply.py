"""An answer before it is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scene_describer.core.scene import SceneObject, Visibility
from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Reference
from scene_describer.language.tree import Node, node

_RESEMBLANCE = 0.5
"""The confidence of an answer that rests on looks alone."""


@dataclass(frozen=True)
class Reply:
    statements: Sequence[Node | Statement]
    answers: Sequence[str] = ()
    objects: Sequence[SceneObject] = ()
    confidence: float | None = None
    """If None, that of the least certain object."""
    status: Status = Status.ANSWERED

    def hedged(self) -> "Reply":
        """For objects that only look like what was asked for: "I think I see ...", and neither yes nor no."""
        first, *rest = (one if isinstance(one, Statement) else Statement(one) for one in self.statements)
        tree, answers = first.tree, self.answers
        if tree.relation in ("yes", "no") and isinstance(tree.children[0], Node):
            tree, answers = tree.children[0], ()
        if tree.relation not in ("seems", "unsure", "choice", "which-one"):
            tree = node("think", tree)
        statements = [replace(first, tree=tree), *rest]
        return replace(self, statements=statements, answers=answers, confidence=_RESEMBLANCE)

    def weighed(self, chance: float, threshold: float) -> "Reply":
        """Hedged, and without its short answer, if a person would probably give another."""
        # The chance is of a single view, so it says nothing of remembered objects.
        if any(one.visibility is not Visibility.VISIBLE for one in self.objects):
            return self
        if chance >= threshold:
            return replace(self, confidence=chance)
        first, *rest = (one if isinstance(one, Statement) else Statement(one) for one in self.statements)
        tree = first.tree if first.tree.relation == "seems" else node("unsure", first.tree)
        return replace(self, statements=[replace(first, tree=tree), *rest], answers=(), confidence=chance)


@dataclass(frozen=True)
class Ambiguity:
    """The answer depends on which of these the reference means."""

    reference: Reference
    candidates: Sequence[SceneObject]
