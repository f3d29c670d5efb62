"""The question back when a reference is ambiguous, and the understanding of its reply."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import key_of
from scene_describer.core.scene import SceneObject
from scene_describer.language import noun_phrases
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.phrases import ORDINALS
from scene_describer.language.dialogue.query import Constraint, Intent, Query, Reference
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Grounding, Situation, color_of
from scene_describer.language.tree import Node, Word, node

_MOST_OFFERED = 3
_INDIFFERENT = re.compile(
    r"^(?:either|any|whichever)(?: one| of them| will do| is fine)*$|\bnot (?:mind|care|matter)$"
)
_SIDES = {"left-of-room": "leftmost", "right-of-room": "rightmost"}


@dataclass(frozen=True)
class Offer:
    """Words that fit one candidate and none of the others."""

    object: SceneObject
    tree: Node


def make_offers(candidates: Sequence[SceneObject], situation: Situation) -> list[Offer]:
    alike = len({one.name for one in candidates}) == 1
    heads = (
        Word("one", (one.id,)) if alike and at else noun_phrases.noun([one])
        for at, one in enumerate(candidates)
    )
    trees = (
        (one, distinguished(one, candidates, situation, head))
        for one, head in zip(candidates, heads, strict=True)
    )
    return list(islice((Offer(one, tree) for one, tree in trees if tree), _MOST_OFFERED))


def distinguished(
    one: SceneObject, candidates: Sequence[SceneObject], situation: Situation, head: Word
) -> Node | None:
    """Words that, said back, would be understood as this one of the candidates."""
    grounding, rivals = (
        Grounding(situation, situation.sure),
        situation.having(other.id for other in candidates),
    )
    own = situation.having([one.id])
    options = _descriptions(one, candidates, situation, head)
    return next(
        (tree for reference, tree in options if (_fitting(reference, rivals, grounding) == own).all()), None
    )


def question_back(candidates: Sequence[SceneObject], offers: Sequence[Offer]) -> Reply:
    statements = [node("which-one")]
    if len(offers) > 1:
        listed = offers[0].tree
        for offer in offers[1:-1]:
            listed = node("list", listed, offer.tree)
        statements = [node("choice", listed, offers[-1].tree)]
    if len(offers) < len(candidates):
        statements.insert(0, node(wording.verb(candidates), wording.counted(candidates)))
    return Reply(statements, objects=candidates, confidence=0.0, status=Status.AMBIGUOUS)


def chosen(
    reply: Query, candidates: Sequence[SceneObject], offers: Sequence[Offer], grounding: Grounding
) -> list[SceneObject]:
    """The candidates that a reply such as "the left one", "by the door", "the second" or "either" leaves."""
    subject, situation = reply.subject, grounding.situation
    rivals = situation.having(one.id for one in candidates) & grounding.pool
    if _INDIFFERENT.search(" ".join(reply.words)):
        return situation.members(grounding.extreme(Reference(extreme="nearest"), rivals))
    if not reply.understood:
        return []
    if reply.kind is Intent.FIND and subject.nouns:
        return []  # A whole phrase is a new search.
    if subject.other and not (
        subject.constraints or subject.excluded
    ):  # Any but the one that was offered first.
        subject = Reference(extreme=ORDINALS[1])
    if subject.extreme in ORDINALS:
        return [
            offer.object
            for offer in offers[ORDINALS.index(subject.extreme) :][:1]
            if rivals[situation.having([offer.object.id])].any()
        ]
    return situation.members(_fitting(subject, rivals, grounding))


def _fitting(reference: Reference, rivals: Array, grounding: Grounding) -> Array:
    """Among rivals, "on the left" means further left than the others."""
    sides = [_SIDES[one.relation] for one in reference.constraints if one.relation in _SIDES]
    constraints = tuple(one for one in reference.constraints if one.relation not in _SIDES)
    reference = replace(
        reference,
        constraints=constraints,
        extreme=next(iter(sides), reference.extreme),
        pronoun=False,
        other=False,
    )
    return grounding.find(reference, among=rivals)


def _descriptions(
    one: SceneObject, candidates: Sequence[SceneObject], situation: Situation, head: Word
) -> list[tuple[Reference, Node]]:
    """In order of how readily a person would use them."""
    the_one = node("det", head)
    options = [(Reference(nouns=(key_of(one.name),)), noun_phrases.definite([one]))]
    sideways: list[tuple[Reference, Node]] = []
    names = Counter(other.name for other in situation.members(situation.sure))
    rivals = {other.id for other in candidates}
    for relation, target in wording.places_of(one, situation):
        if target and names[target.name] == 1 and target.id not in rivals:
            constraint = Constraint(relation, (Reference(nouns=(key_of(target.name),)),))
            option = (
                Reference(constraints=(constraint,)),
                node("which", the_one, wording.placed((relation, target), situation)),
            )
            (sideways if relation in ("to-left-of", "to-right-of") else options).append(option)
    if (color := color_of(one)) in one.attributes:
        options.append((Reference(adjectives=(color,)), node("det", noun_phrases.modified(head, [color]))))
    sides = [(Reference(extreme=side), node(side, the_one)) for side in _SIDES.values()]
    ranges = [
        (Reference(extreme=word), node("det", node("size", head, Word(word))))
        for word in ("nearest", "farthest")
    ]
    return [*options, *sides, *sideways, *ranges]
