"""Answers about the scene as a whole: what is here and all around, which room it is, what changed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from scene_describer.core.scene import SURE_ROOM, Room, Scene, Visibility
from scene_describer.graph.build import DeferredGraph
from scene_describer.graph.measurements import inward_normals
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.describer import plan_paragraph
from scene_describer.language.descriptions.discourse import Statement, room_name
from scene_describer.language.descriptions.whole_room import plan_room, room_by_furniture, room_size
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Query
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Situation
from scene_describer.language.grammar import Grammar
from scene_describer.language.tree import Word, node, objects_of

_FACING = 0.7
"""The cosine of the angle within which a wall is ahead."""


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


def room(query: Query, scene: Scene) -> Reply:
    """Which room this is, or whether it is the one that the question names."""
    seen = scene.room
    if seen.doubtful and (likely := room_by_furniture(scene.objects)):
        tree = node("room-seems", node("indet", Word(likely)))
        return Reply([tree], [] if query.subject.nouns else [likely], confidence=SURE_ROOM)
    if not seen.confidence:
        return Reply([node("room-unknown")], status=Status.NOT_SEEN)
    tree = node("room-unsure" if seen.doubtful else "scene", node("indet", Word(room_name(seen))))
    asked = query.subject.nouns[0] if query.subject.nouns and query.literal else ""
    answers = [] if asked else [seen.label.replace(" ", "_")]
    # One room may be a lounge, an office and a dining room, and have a kitchen in its corner.
    distinct = {asked, seen.label} & {"bedroom", "bathroom"} and room_by_furniture(scene.objects) != asked
    if asked and not seen.doubtful and (distinct or is_room(asked, seen)):
        answers = ["yes" if is_room(asked, seen) else "no"]
        tree = node(answers[0], tree)
    return Reply([Statement(tree, avoid=("it", "there"))], answers, confidence=seen.confidence)


def extent(situation: Situation) -> Reply:
    size = room_size(situation.whole, situation.listener)
    return Reply([size]) if size else Reply([node("room-unmeasured")], status=Status.NOT_SEEN)


def wall(query: Query, situation: Situation) -> Reply:
    """The nearest, unless the one ahead is asked for."""
    normals = inward_normals(situation.scene)
    ahead = {"ahead", "front"}.intersection(query.words)
    walls = [
        (one.distance, float(np.degrees(np.angle(-1j / normal))))
        for one, normal in zip(situation.scene.walls, normals, strict=True)
        if not ahead or normal.imag < -_FACING
    ]
    if not walls:
        return Reply([node("wall-unmeasured")], status=Status.NOT_SEEN)
    who = Word("the nearest wall that I know of" if not ahead else "the wall")
    return Reply([situation.listener.located(who, *min(walls))], [f"{min(walls)[0]:.1f}"], confidence=1.0)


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
