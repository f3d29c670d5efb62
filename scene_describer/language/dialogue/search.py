"""Answers that look for an object: "what is on the table?", "which chair is nearest?"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait, key_of, kind_of
from scene_describer.core.scene import SceneObject
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.discourse import Statement, overstating_words
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.absence import not_seen, unseen_place
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.clarifying import distinguished
from scene_describer.language.dialogue.facts import dominant, nearest_of, whereabouts
from scene_describer.language.dialogue.lexicon import NAMELESS, is_vague, parser_name, synonyms
from scene_describer.language.dialogue.measures import located
from scene_describer.language.dialogue.phrases import ORDINALS
from scene_describer.language.dialogue.pointing import bearing_most, best_fit, on_one_side
from scene_describer.language.dialogue.query import Constraint, Query, Reference
from scene_describer.language.dialogue.ranker import Ranker
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.situation import Grounding, color_of
from scene_describer.language.grouping import by_name, is_counted
from scene_describer.language.tree import Node, Word, node

_MOST_KINDS, _KINDS_ON_A_SIDE = 9, 3
_SHORT_LIST = 2
"""More kinds come after the place, so that a listener knows what the list is of."""
_CLOSE_METRES = 1.25
_LISTED = ("on-top-of", "in", "inside", "under", "on-wall", "around")
"""Whoever asks what is on something wants all of it; for "left of", the first thing will do."""
_BY_SIZE = ("largest", "smallest", "tallest")
_BY_CONTACT = ("on-top-of", "under")
"""What the rules find here is measured, and no looser reading may overrule it."""


def search(query: Query, grounding: Grounding, ranker: Ranker) -> Reply | Ambiguity:
    """The rules say which objects fit, and the ranker says which of them a person would name."""
    subject, situation = query.subject, grounding.situation
    constraints = grounding.constraints_of(subject)
    if any(_is_closed(one, grounding) for one in constraints) and (
        unseen := unseen_place(subject, grounding)
    ):
        return Reply([unseen], status=Status.NOT_SEEN)
    if on_a_side := on_one_side(query, grounding):
        return on_a_side
    strict = loose = grounding.described(subject) & ~_beside_the_point(subject, grounding)
    for constraint in constraints:
        link = grounding.link(constraint)
        strict, loose = strict & link.strictly, loose & link.loosely
        if constraint.relation == "under":  # However thin its box, what lies on a table is not under it.
            loose = loose & ~grounding.link(replace(constraint, relation="on-top-of")).strictly
    if not loose.any() and (likeliest := best_fit(subject, grounding)):
        return likeliest
    at_the_back = [one.relation for one in constraints] == ["far-away-from-camera"]
    if not loose.any() and at_the_back and grounding.named(subject).sum() > 1:
        return _singled_out(replace(subject, constraints=(), extreme="farthest"), grounding)
    if not loose.any():
        return (
            _shown(subject, grounding) or _without_support(subject, grounding) or not_seen(subject, grounding)
        )
    if ambiguity := _ambiguity(constraints, strict, grounding):
        return ambiguity
    if subject.extreme or not constraints:
        return _singled_out(subject, grounding)

    scores = ranker.rank(query, grounding)
    chances = np.zeros(len(loose))
    chances[scores.indices] = scores.options
    touching = constraints[0].relation in _BY_CONTACT and strict.any()
    groups = by_name(situation.members(strict if touching else loose))
    groups.sort(key=lambda group: -sum(chances[situation.index(one)] for one in group))
    best = [one for one in groups[0] if strict[situation.index(one)]] or groups[0][:1]
    word = _likeliest_word(best[0], scores.answers)
    chance = min(scores.answers.get(word, 1.0), sum(chances[situation.index(one)] for one in groups[0]))
    others = [group for group in by_name(situation.members(strict)) if group[0].name != best[0].name]
    others.sort(key=lambda group: group[0].name == NAMELESS)
    listing = subject.plural or bool(subject.without) or constraints[0].relation in _LISTED
    named = [*best, *(one for group in others[: _MOST_KINDS - 1] if listing for one in group)]
    answered = [wording.answer_word(group[0]) for group in by_name(named)[1:4] if subject.plural]
    if not listing:
        named = _with_the_nearest(named, strict, constraints[0], grounding)
    statement = _statement(named, constraints[0], grounding)
    if listing and len(others) >= _MOST_KINDS:
        statement = replace(statement, tree=node("among-others", statement.tree))
    words = [word, *answered]
    chance *= not is_vague(best[0])
    if len(words) > 1:
        chance = scores.answers.get(",".join(sorted(words)), chance ** len(words))
    statements: list[Node | Statement] = [statement]
    if constraints[0].relation == "front-of-camera":
        statements.append(located(noun_phrases.definite(named[:1]), named[0], situation))
    measured = all(strict[situation.index(one)] for one in named)
    threshold = (
        0 if grounding.settled and touching else ranker.threshold
    )  # It knows nothing of conversations.
    first = constraints[0]
    about_it = first.targets and first.relation in (*_LISTED, "next-to", "near")
    landmarks = situation.members(grounding.find(first.targets[0])) if about_it else []
    return Reply(statements, words, named, mentioned=landmarks).weighed(chance, threshold, measured=measured)


def _beside_the_point(subject: Reference, grounding: Grounding) -> Array:
    """The other windows are not what is near the window, nor is the table under all of it on my left."""
    situation, first = grounding.situation, subject.constraints[0] if subject.constraints else None
    if first and not subject.nouns and first.relation in ("left-of-room", "right-of-room"):
        return bearing_most(situation)
    if first and not subject.nouns and first.targets and _is_outside(first):
        landmarks = grounding.find(first.targets[0])
        return landmarks & (landmarks.sum() > 1)
    return situation.having(())


def _is_outside(place: Constraint) -> bool:
    """Whether it is a place beside all of its landmarks, and so none of them."""
    return place.relation in ("near", "next-to") or (place.targets[0].plural and place.relation != "between")


def _is_closed(constraint: Constraint, grounding: Grounding) -> bool:
    """Whatever overlaps the box of a cupboard, it was not seen inside it."""
    if constraint.relation not in ("in", "inside") or not constraint.targets:
        return False
    holders = grounding.situation.members(grounding.find(constraint.targets[0]))
    return any(one.kind.is_a("cabinet", "dresser", "drawer", "appliance") for one in holders[:1])


def _with_the_nearest(
    named: list[SceneObject], fitting: Array, constraint: Constraint, grounding: Grounding
) -> list[SceneObject]:
    """The ranker picks what stands out in a picture, but a listener also needs what comes first."""
    situation = grounding.situation
    landmarks = grounding.find(constraint.targets[0]) if constraint.targets else None
    distances = (
        situation.ranges
        if landmarks is None
        else situation.pairs.apart[:, landmarks].min(axis=1, initial=np.inf)
    )
    if not fitting.any():
        return named
    ordered = [situation.objects[row] for row in np.argsort(distances, kind="stable") if fitting[row]]
    first = [group[0] for group in by_name(ordered)[: 1 if constraint.targets else _KINDS_ON_A_SIDE]]
    if [one.name for one in first] == [named[0].name]:
        return named
    return list(dict.fromkeys([*first, *(one for one in named if fitting[situation.index(one)])]))


def _shown(subject: Reference, grounding: Grounding) -> Reply | None:
    """What is "on" a screen or a poster is what it shows."""
    first = subject.constraints[0] if subject.constraints else None
    if not first or first.relation not in ("on-top-of", "in") or subject.nouns:
        return None
    found = grounding.situation.members(grounding.find(first.targets[0]))
    if not (found and found[0].kind.is_a("screen", "picture", "board", "paper")):
        return None
    return Reply([node("cannot-read")], status=Status.NOT_UNDERSTOOD)


def _without_support(subject: Reference, grounding: Grounding) -> Reply | None:
    """From close up, the things on a table are often recognised when the table is not."""
    situation = grounding.situation
    table = next(
        (one.targets[0] for one in subject.constraints if one.relation == "on-top-of" and one.targets), None
    )
    if not table or not kind_of(*table.nouns).has(Trait.TABLETOP) or grounding.described(table).any():
        return None
    loose = situation.mask(
        not (one.kind.has(Trait.FURNISHING) or one.kind.moves) for one in situation.objects
    )
    close = situation.members(
        grounding.described(subject) & loose & situation.visible & (situation.ranges < _CLOSE_METRES)
    )
    named = [one for group in by_name(close)[:_MOST_KINDS] for one in group]
    if not named:
        return None
    tree = node("no-support", wording.echoed(Reference(table.nouns)), wording.introduced(named))
    return Reply([tree], status=Status.NOT_SEEN, mentioned=named)


def _likeliest_word(one: SceneObject, chances: Mapping[str, float]) -> str:
    """Of the words that mean just this object's name, the one that a person would give here."""
    alike = [word for word in chances if key_of(word) in synonyms(parser_name(one))]
    return max([wording.answer_word(one), *alike], key=lambda word: chances.get(word, 1.0))


def _ambiguity(constraints: Sequence[Constraint], fitting: Array, grounding: Grounding) -> Ambiguity | None:
    """ "What is on the table?" is ambiguous only if two tables hold different things."""
    situation = grounding.situation
    for constraint in constraints:
        target = constraint.targets[0] if constraint.relation in situation.relations else None
        if target is None or target.plural or target.pronoun or len(target.nouns) != 1:
            continue
        holds = situation.relations[constraint.relation].strictly
        contents = {
            one: frozenset(
                other.name for other in situation.members(fitting & holds[:, situation.index(one)])
            )
            for one in dominant(situation.members(grounding.find(target)), situation)
        }
        candidates = [one for one, names in contents.items() if names]
        rivals = len(candidates) > 1 and is_counted(candidates)
        rivals &= constraint.relation != "near" or len(contents) <= _KINDS_ON_A_SIDE  # "By the windows".
        if rivals and not frozenset.intersection(*(contents[one] for one in candidates)):
            return Ambiguity(target, candidates)
    return None


def _singled_out(subject: Reference, grounding: Grounding) -> Reply:
    situation = grounding.situation
    named = grounding.pool & ~situation.mask(
        one.name == NAMELESS or one.kind.is_a("rug") for one in situation.objects
    )
    if subject.extreme in ("nearest", "leftmost", "rightmost") and not (subject.nouns or subject.ids):
        named = named & ~bearing_most(situation)
        if subject.extreme != "nearest" and (named & situation.visible).any():
            named = named & situation.visible
    among = named if subject.extreme and grounding.find(subject, among=named).any() else None
    found = situation.members(grounding.find(subject, among=among))
    for noun in subject.nouns if subject.extreme else ():  # One of two that is not seen cannot lose.
        if not grounding.named(alone := Reference((noun,))).any():
            return not_seen(alone, grounding)
    # A sofa may stand in for a chair in a landmark, but is never "the nearest chair".
    if not found or not grounding.named(subject).any():
        return not_seen(subject, grounding)
    if subject.pronoun:
        tree = node("is", noun_phrases.pronoun(found, subject=True), wording.introduced(found))
        tree = node("unnamed", tree) if found[0].name == NAMELESS else tree
    elif not subject.extreme:
        if not subject.plural:  # "The blue thing" may be any of those in view.
            in_view = [one for one in found if wording.verb([one]) == "seen" and one.name != NAMELESS]
            groups = by_name(in_view)[:_KINDS_ON_A_SIDE] if subject.adjectives else []
            found = [one for group in groups or by_name(found)[:1] for one in group]
        tree = node(wording.verb(found), wording.introduced(found, subject.adjectives))
        if found[0].name == NAMELESS:
            tree = node("unnamed", tree)
    else:
        of_two = len(subject.nouns) == 2 or len(subject.ids) == 2
        kind = subject.nouns[0] if len(subject.nouns) == 1 else "one" if subject.nouns or of_two else "thing"
        kind = "piece of furniture" if kind == "furniture" else kind
        degree = re.sub("est$", "er", subject.extreme) if of_two else subject.extreme
        extreme = f"{degree} {kind}" + " from the left" * (subject.extreme in ORDINALS)
        tree = node("is", node("det", Word(extreme)), _identified(found[0], kind, grounding))
    statements: Sequence[Node | Statement] = [tree]
    namesakes = situation.members(grounding.named(subject))
    if not subject.extreme and not subject.pronoun:
        statements = [tree, *nearest_of(found, situation)]
    if subject.extreme in _BY_SIZE and subject.nouns == (key_of(found[0].name),) and len(namesakes) > 2:
        who = Word(f"the {subject.extreme} one", (found[0].id,))
        statements = [located(who, found[0], situation)]  # Its name alone would tell nothing.
    if subject.extreme in ("leftmost", "rightmost") and subject.ids and len(by_name(namesakes)) == 1:
        statements = [located(Word("that one", (found[0].id,)), found[0], situation)]
    by_landmark = any(one.targets for one in subject.constraints)
    if subject.extreme and by_landmark and subject.nouns == (key_of(found[0].name),) and len(namesakes) > 2:
        statements = [located(Word("that one", (found[0].id,)), found[0], situation)]
    if subject.extreme in ("nearest", "farthest") and not by_landmark:
        where = whereabouts(found, situation, again=True)
        if key_of(found[0].name) == "".join(subject.nouns):
            where = [
                located(Word(f"the {subject.extreme} one", (found[0].id,)), found[0], situation),
                *where[:-1],
            ]
        statements = where if key_of(found[0].name) == "".join(subject.nouns) else [tree, where[-1]]
    if subject.extreme and len(namesakes) == 2 == len({color_of(one) for one in namesakes} - {""}):
        it = noun_phrases.pronoun(found, subject=True)  # Of two cups, the colour tells which.
        if len(by_name(namesakes)) == 1:
            statements = [*statements, node("seems", it, Word(color_of(found[0])))]
    return Reply(statements, [wording.answer_word(group[0]) for group in by_name(found)], found)


def _identified(one: SceneObject, kind: str, grounding: Grounding) -> Node:
    """ "The bed", or "the one next to the door" if its name would tell nothing."""
    situation = grounding.situation
    namesakes = [other for other in situation.members(situation.sure) if other.name == one.name]
    if len(namesakes) > 1 and is_counted(namesakes):
        head = Word("one" if key_of(one.name) == kind else one.name, (one.id,))
        tree = distinguished(one, namesakes, situation, head)
        if tree and not any(isinstance(part, Node) and part.relation == "size" for part in tree.children):
            return tree  # But never "the nearest chair is the nearest one".
        return noun_phrases.indefinite([one])
    return noun_phrases.definite([one])


def _statement(named: Sequence[SceneObject], constraint: Constraint, grounding: Grounding) -> Statement:
    situation, relation = grounding.situation, wording.said_as(constraint.relation)
    unseen = ("see",) * (wording.verb(named) == "known")
    if not constraint.targets:
        return Statement(node(relation, wording.introduced(named)), unseen)
    targets = np.logical_or.reduce([grounding.find(target) for target in constraint.targets])
    if link := situation.relations.get(constraint.relation):
        sources = situation.having(one.id for one in named)
        readings = (targets & holds[sources].any(axis=0) for holds in (link.strictly, link.loosely))
        targets = next((reading for reading in readings if reading.any()), targets)
    members = situation.members(targets)
    if relation == "around" and len(named) == 1:
        relation = "next-to"
    if relation == "on-top-of" and len(by_name(named)) > _SHORT_LIST:
        return Statement(node("bearing", wording.introduced(named), wording.referred(members, situation)))
    tree = node(relation, wording.introduced(named), wording.referred(members, situation))
    return Statement(tree, (*unseen, *overstating_words(relation, members[0]), *["has"] * (relation == "in")))
