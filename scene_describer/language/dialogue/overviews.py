"""Answers about the scene as a whole: what is here and all around, which room it is, what changed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from scene_describer.core.scene import Room, Scene, Visibility
from scene_describer.graph.build import DeferredGraph
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.describer import plan_paragraph
from scene_describer.language.descriptions.discourse import Statement, room_name
from scene_describer.language.descriptions.whole_room import plan_room
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Query
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Situation
from scene_describer.language.grammar import Grammar
from scene_describer.language.tree import Word, node, objects_of


def overview(situation: Situation, style: str, seed: int) -> Reply:
    """The description of what is in view, or of what is remembered if nothing is."""
    if situation.sure.any() and not (situation.sure & situation.visible).any():
        return surroundings(situation)
    return _told(plan_paragraph(situation.source, style, Random(seed), situation.listener), situation.scene)


def surroundings(situation: Situation) -> Reply:
    """All that is known of the room."""
    whole = situation.whole
    reply = _told(plan_room(whole, situation.listener) or [Statement(node("nothing"))], whole)
    in_view = {one.visibility is Visibility.VISIBLE for one in reply.objects}
    memory = [node("from-memory" if True in in_view else "all-from-memory")] if False in in_view else []
    return replace(reply, statements=[*reply.statements, *memory * (not situation.elsewhere)], tells_age=True)


def _told(statements: Sequence[Statement], scene: Scene) -> Reply:
    by_id = {one.id: one for one in scene.objects}
    named = list({id_: by_id[id_] for one in statements for id_ in objects_of(one.tree)}.values())
    words = list(dict.fromkeys(map(wording.answer_word, named)))
    return Reply(statements, words, named, status=Status.ANSWERED if named else Status.NOT_SEEN)


def room(query: Query, seen: Room) -> Reply:
    """Which room this is, or whether it is the one that the question names."""
    if not seen.confidence:
        return Reply([node("room-unknown")], status=Status.NOT_SEEN)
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


def changes(reports: Iterable[Scene], now: Scene, grammar: Grammar, seed: int) -> Reply:
    statements, subjects = [], []
    for scene in reports:
        if text := describe_changes(DeferredGraph(scene), seed=seed, grammar=grammar).text:
            age = wording.spoken_age((now.stamp or 0) - scene.changes[0].stamp)
            statements.append(node("when", Word(text), Word(age)))
            subjects += [one.subject for one in scene.changes if one.subject and not one.subject.doubtful]
    if not statements:
        return Reply([node("unchanged")], status=Status.NOT_SEEN)
    return Reply(statements, list(dict.fromkeys(map(wording.answer_word, subjects))), subjects)
