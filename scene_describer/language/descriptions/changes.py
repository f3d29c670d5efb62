"""Sentences for what appeared, moved or went away."""

from dataclasses import replace
from random import Random

from scene_describer.core.ontology import ROOT
from scene_describer.core.scene import Change, ChangeKind, Scene, SceneObject
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language import noun_phrases as phrases
from scene_describer.language.description import Description
from scene_describer.language.descriptions.content import bulk, landmark_weight, speakable
from scene_describer.language.descriptions.discourse import Statement, overstating_words
from scene_describer.language.descriptions.planner import clarities
from scene_describer.language.grammar import Grammar, load_grammar
from scene_describer.language.realiser import Realiser
from scene_describer.language.tree import Node, Tree, Word, node

_PEOPLE = {ChangeKind.PERSON_CAME: "came", ChangeKind.PERSON_LEFT: "left"}

_MOST_SENTENCES = 4
_LEAST_WEIGHT = 0.02
"""A landmark that weighs less tells less than a position does."""

_Place = tuple[str, SceneObject | None]
"""A relation and its target, a position and None, or "" and None."""


def describe_changes(graph: SceneGraph, *, seed: int = 0, grammar: Grammar | None = None) -> Description:
    """One sentence for each of the scene's changes; like changes in one place share a sentence."""
    scene = graph.scene
    changed = {change.subject.id for change in scene.changes if change.subject}
    landmarks = [one for one in speakable(scene) if one.id not in changed and not one.kind.moves]
    groups: dict[tuple[ChangeKind, str, _Place], list[Change]] = {}
    for change in sorted(scene.changes, key=_urgency):
        subject = change.subject
        if subject is None or change.kind in _PEOPLE:
            groups.setdefault((change.kind, "", ("", None)), []).append(change)
        elif len(groups) <= _MOST_SENTENCES:
            name = "" if subject.doubtful else subject.name
            groups.setdefault((change.kind, name, telling_place(subject, landmarks, scene)), []).append(
                change
            )
    realiser = Realiser(grammar or load_grammar(), Random(seed))
    statements = [_statement(changes, place, landmarks, scene) for (_, _, place), changes in groups.items()]
    if len(statements) > _MOST_SENTENCES:
        statements[_MOST_SENTENCES:] = [Statement(node("more-changes"))]
    return Description(tuple(realiser.sentence(one.tree, one.avoid) for one in statements))


def _urgency(change: Change) -> tuple[bool, bool, float]:
    """A new room comes first, then people, then things by size."""
    size = bulk(change.subject) if change.subject else 0.0
    return change.kind is not ChangeKind.NEW_ROOM, change.kind not in _PEOPLE, -size


def _statement(changes: list[Change], place: _Place, landmarks: list[SceneObject], scene: Scene) -> Statement:
    kind, previous = changes[0].kind, changes[0].previous
    group = [change.subject for change in changes if change.subject]
    if not group:
        return Statement(node(_PEOPLE[kind], Word("someone")) if kind in _PEOPLE else node("new-room"))
    others = [
        one for one in scene.objects if not one.doubtful and one.name == group[0].name and one not in group
    ]
    if kind in _PEOPLE:
        known = kind is ChangeKind.PERSON_LEFT and not others
        further = kind is ChangeKind.PERSON_CAME and bool(others)
        who = phrases.definite(group) if known else phrases.indefinite(group, further=further)
        return Statement(node(_PEOPLE[kind], who))

    where, avoid = place_phrase(place, landmarks, scene), overstating_words(*place)
    # The depth can prove a change to something that the parser cannot name.
    unnamed: Tree | None = Word("something", tuple(one.id for one in group)) if group[0].doubtful else None
    if group[0].name == ROOT and not unnamed:
        unnamed = phrases.some_things(group)
    if kind is ChangeKind.APPEARED:
        colour = [word for word in phrases.shared_attributes(group) if word not in phrases.SIZES][:1]
        new = unnamed or phrases.indefinite(group, colour)
        return Statement(node("appeared", new, where) if where else node("appeared-somewhere", new), avoid)

    subject: Tree = unnamed or (phrases.indefinite(group) if others else phrases.definite(group))
    if kind is ChangeKind.GONE:
        if where is None:
            return Statement(node("gone", subject))
        if not unnamed and not any(telling_place(one, landmarks, scene) == place for one in others):
            subject = phrases.definite(group)
        return Statement(node("gone", node("formerly", subject, where)), avoid)

    before = telling_place(replace(group[0], cuboid=previous), landmarks, scene) if previous else None
    if where is None:
        return Statement(node("moved-somewhere", subject))
    if before == place:
        return Statement(node("moved-somewhere", node("which", subject, where)), avoid)
    return Statement(node("moved", subject, where), avoid)


def telling_place(subject: SceneObject, landmarks: list[SceneObject], scene: Scene) -> _Place:
    """The most telling relation to a landmark, else the position in the room."""
    objects = (subject, *(one for one in landmarks if one.id != subject.id))
    # Its place is measured, however doubtful its name.
    graph = build_graph(replace(scene, objects=objects), even_doubtful=True)
    by_id = {one.id: one for one in landmarks}
    names = [one.name for one in landmarks]
    best: _Place = (next(iter(graph.positions[subject.id]), ""), None)
    best_weight = _LEAST_WEIGHT
    for edge, clarity in zip(graph.relations, clarities(graph.relations), strict=True):
        if edge.source == subject.id:
            target = by_id[edge.target]
            weight = landmark_weight(edge, subject, target) * clarity
            weight /= names.count(target.name) * (3 if target.name == subject.name else 1)
            if weight > best_weight:
                best, best_weight = (edge.relation, target), weight
    return best


def place_phrase(place: _Place, landmarks: list[SceneObject], scene: Scene) -> Node | None:
    relation, target = place
    return (
        phrases.placed(relation, phrases.told_apart(target, landmarks, scene.up) if target else None)
        if relation
        else None
    )
