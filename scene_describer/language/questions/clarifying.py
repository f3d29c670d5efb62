"""The question back when a reference is ambiguous, and the understanding of its reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scene_describer.arrays import Array
from scene_describer.language import noun_phrases
from scene_describer.language.questions import wording
from scene_describer.language.questions.answer import Status
from scene_describer.language.questions.lexicon import key_of
from scene_describer.language.questions.phrases import COLORS, ORDINALS
from scene_describer.language.questions.query import Constraint, Reference
from scene_describer.language.questions.reply import Reply
from scene_describer.language.questions.situation import Grounding, Situation, color_of
from scene_describer.language.tree import Node, Word, node
from scene_describer.scene import SceneObject

_MOST_OFFERED = 3
_SIDES = {"left-of-room": "leftmost", "right-of-room": "rightmost"}


@dataclass(frozen=True)
class Offer:
    """Words that fit one candidate and none of the others."""

    object: SceneObject
    reference: Reference
    tree: Node


def make_offers(candidates: Sequence[SceneObject], situation: Situation) -> list[Offer]:
    among = Grounding(situation, situation.sure)
    rivals = situation.having(one.id for one in candidates)
    offers = []
    for one in candidates:
        own = situation.having([one.id])
        for reference, tree in _descriptions(one, candidates, situation):
            if (_fitting(reference, rivals, among) == own).all():
                offers.append(Offer(one, reference, tree))
                break
        if len(offers) == _MOST_OFFERED:
            break
    return offers


def question_back(candidates: Sequence[SceneObject], offers: Sequence[Offer], situation: Situation) -> Reply:
    statements = [node("which-one")]
    if len(offers) > 1:
        listed = offers[0].tree
        for offer in offers[1:-1]:
            listed = node("list", listed, offer.tree)
        statements = [node("choice", listed, offers[-1].tree)]
    if len(offers) < len(candidates):
        in_view = all(situation.visible[situation.index(one)] for one in candidates)
        statements.insert(0, node("seen" if in_view else "known", wording.counted(candidates)))
    return Reply(statements, objects=candidates, confidence=0.0, status=Status.AMBIGUOUS)


def chosen(
    reply: Reference, candidates: Sequence[SceneObject], offers: Sequence[Offer], grounding: Grounding
) -> list[SceneObject]:
    """The candidates that a reply such as "the left one", "by the door" or "the second" leaves."""
    if reply.extreme in ORDINALS:
        return [offer.object for offer in offers[ORDINALS.index(reply.extreme) :][:1]]
    rivals = grounding.situation.having(one.id for one in candidates)
    return grounding.situation.members(_fitting(reply, rivals, grounding))


def _fitting(reference: Reference, rivals: Array, grounding: Grounding) -> Array:
    """Among rivals, "on the left" means further left than the others."""
    sides = [_SIDES[one.relation] for one in reference.constraints if one.relation in _SIDES]
    constraints = tuple(one for one in reference.constraints if one.relation not in _SIDES)
    reference = replace(
        reference, constraints=constraints, extreme=next(iter(sides), reference.extreme), pronoun=False
    )
    return grounding.find(reference, among=rivals)


def _descriptions(
    one: SceneObject, candidates: Sequence[SceneObject], situation: Situation
) -> list[tuple[Reference, Node]]:
    """In order of how readily a person would use them."""
    head = Word("one", (one.id,))
    options = []
    if len({other.name for other in candidates}) > 1:
        options.append((Reference(nouns=(key_of(one.name),)), noun_phrases.definite([one])))
    for relation, target in wording.places_of(one, situation):
        if target and situation.names.count(key_of(target.name)) == 1:
            noun = situation.lexicon.forms.get(key_of(target.name), "")
            reference = Reference(constraints=(Constraint(relation, (Reference(nouns=(noun,)),)),))
            where = noun_phrases.placed(relation, noun_phrases.definite([target]))
            options.append((reference, node("which", node("det", head), where)))
    if (color := color_of(one)) in one.attributes and color in COLORS and one.label != "person":
        options.append((Reference(adjectives=(color,)), node("det", noun_phrases.modified(head, [color]))))
    options += [(Reference(extreme=side), node(side, node("det", head))) for side in _SIDES.values()]
    options += [
        (Reference(extreme=extreme), node("det", node("size", head, Word(extreme))))
        for extreme in ("nearest", "farthest")
    ]
    return options
