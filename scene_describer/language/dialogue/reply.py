"""An answer before it is put into words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scene_describer.core.scene import SceneObject, Visibility
from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Reference
from scene_describer.language.dialogue.situation import Grounding
from scene_describer.language.dialogue.wording import echoed
from scene_describer.language.tree import Node, node


@dataclass(frozen=True)
class Reply:
    statements: Sequence[Node | Statement]
    answers: Sequence[str] = ()
    objects: Sequence[SceneObject] = ()
    confidence: float | None = None
    """If None, that of the least certain object."""
    status: Status = Status.ANSWERED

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


def not_seen(reference: Reference, grounding: Grounding) -> Reply:
    return Reply([missing(reference, grounding)], status=Status.NOT_SEEN)


def missing(reference: Reference, grounding: Grounding) -> Node:
    """Names the innermost thing that is missing: with no bed, there is no lamp beside it to look for."""
    for constraint in reference.constraints:
        for target in constraint.targets:
            if not grounding.described(target).any():
                return missing(replace(target, constraints=()), grounding)
    lexicon = grounding.situation.lexicon
    unlearned = reference.nouns and not any(lexicon.meaning(noun) for noun in reference.nouns)
    return node("unlearned" if unlearned else "not-seen", echoed(reference))
