"""Answers about the scene as a whole: what is here and all around, which room it is, what changed."""

from collections.abc import Iterable
from random import Random

import numpy as np

from scene_describer.core.scene import Room, Scene
from scene_describer.graph.positions import BEHIND_DEGREES
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.content import bulk
from scene_describer.language.descriptions.describer import plan_paragraph
from scene_describer.language.descriptions.discourse import Statement, room_name
from scene_describer.language.dialogue import measures, wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Query
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Situation
from scene_describer.language.grammar import Grammar
from scene_describer.language.tree import Node, Word, node, objects_of

_AHEAD_DEGREES = 15
_KINDS_PER_SECTOR = 3


def overview(situation: Situation, style: str, seed: int) -> Reply:
    """The description of what is in view, or of what is remembered if nothing is."""
    if situation.sure.any() and not (situation.sure & situation.visible).any():
        return surroundings(situation)
    statements = plan_paragraph(situation.source, style, Random(seed), situation.listener)
    by_id = {one.id: one for one in situation.objects}
    named = list({id_: by_id[id_] for one in statements for id_ in objects_of(one.tree)}.values())
    words = list(dict.fromkeys(map(wording.answer_word, named)))
    return Reply(statements, words, named, status=Status.ANSWERED if named else Status.NOT_SEEN)


def surroundings(situation: Situation) -> Reply:
    """The largest things on each side, remembered ones too, and then the nearest of them."""
    bearings, whose = situation.bearings, "your" if situation.listener.facing_robot else "my"
    aside = (np.abs(bearings) >= _AHEAD_DEGREES) & (np.abs(bearings) <= BEHIND_DEGREES)
    sectors = {
        "ahead of me": np.abs(bearings) < _AHEAD_DEGREES,
        f"on {whose} left": aside & (bearings < 0),
        f"on {whose} right": aside & (bearings > 0),
        "behind me": np.abs(bearings) > BEHIND_DEGREES,
    }
    statements: list[Node | Statement] = []
    named = []
    for words, sector in sectors.items():
        groups = wording.by_name(
            sorted(situation.members(sector & situation.sure), key=lambda one: -bulk(one))
        )
        if there := [one for group in groups[:_KINDS_PER_SECTOR] for one in group]:
            statements.append(node("sector", wording.introduced(there), Word(words)))
            named += there
    if not named:
        return Reply([node("nothing")], status=Status.NOT_SEEN)
    nearest = min(named, key=lambda one: situation.ranges[situation.index(one)])
    statements.append(
        measures.located(Word(f"the nearest, the {nearest.name},", (nearest.id,)), nearest, situation)
    )
    if not situation.visible[situation.having(one.id for one in named)].all():
        statements.append(node("from-memory"))
    return Reply(statements, list(dict.fromkeys(map(wording.answer_word, named))), named, tells_age=True)


def room(query: Query, seen: Room) -> Reply:
    """Which room this is, or whether it is the one that the question names."""
    tree = node("room-unsure" if seen.doubtful else "scene", node("indet", Word(room_name(seen))))
    asked = query.subject.nouns[0] if query.subject.nouns and query.literal else ""
    answers = [] if asked else [seen.label.replace(" ", "_")]
    if asked and not seen.doubtful:
        answers = ["yes" if is_room(asked, seen) else "no"]
        tree = node(answers[0], tree)
    return Reply([Statement(tree, avoid=("it", "there"))], answers, confidence=seen.confidence)


def is_room(name: str, seen: Room) -> bool:
    """A home office is an office."""
    return set(name.split()) <= {*room_name(seen).split(), *seen.label.split()}


def changes(reports: Iterable[SceneGraph], now: Scene, grammar: Grammar, seed: int) -> Reply:
    statements, subjects = [], []
    for graph in reports:
        if text := describe_changes(graph, seed=seed, grammar=grammar).text:
            age = wording.spoken_age((now.stamp or 0) - graph.scene.changes[0].stamp)
            statements.append(node("when", Word(text), Word(age)))
            subjects += [
                one.subject for one in graph.scene.changes if one.subject and not one.subject.doubtful
            ]
    if not statements:
        return Reply([node("unchanged")], status=Status.NOT_SEEN)
    return Reply(statements, list(dict.fromkeys(map(wording.answer_word, subjects))), subjects)
