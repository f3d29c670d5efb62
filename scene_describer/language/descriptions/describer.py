"""A paragraph from a scene graph."""

from dataclasses import dataclass
from random import Random

from scene_describer.core.errors import InputError
from scene_describer.core.scene import Room, View
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.description import Description
from scene_describer.language.descriptions.close_view import plan_close_view
from scene_describer.language.descriptions.content import is_furniture, speakable
from scene_describer.language.descriptions.discourse import Discourse, Statement
from scene_describer.language.descriptions.paper_planner import LEVELS, plan_as_published
from scene_describer.language.descriptions.planner import STACKED, Fact, plan_facts
from scene_describer.language.grammar import Grammar, load_grammar
from scene_describer.language.listener import Listener
from scene_describer.language.realiser import Realiser
from scene_describer.language.tree import node


@dataclass(frozen=True)
class _Style:
    topics: int
    facts: int
    adjectives: int
    close_kinds: int
    distances: int = 0


_STYLES = {
    "brief": _Style(topics=4, facts=1, adjectives=0, close_kinds=3),
    "normal": _Style(topics=6, facts=5, adjectives=1, close_kinds=8),
    "detailed": _Style(topics=10, facts=8, adjectives=2, close_kinds=16, distances=5),
}
STYLES = tuple(_STYLES)


def describe(
    graph: SceneGraph,
    *,
    seed: int = 0,
    level: int | None = None,
    style: str = "normal",
    grammar: Grammar | None = None,
    listener: Listener | None = None,
) -> Description:
    """The same arguments give the same words. A `level` selects the paper's generator instead.

    For a `listener` who faces the robot, the graph is that of the scene as they view it.
    """
    if style not in _STYLES:
        raise InputError(f"unknown style {style!r}; choose from {', '.join(STYLES)}")
    if level is not None and level not in LEVELS:
        raise InputError(f"the level must be from {LEVELS[0]} to {LEVELS[-1]}, not {level}")
    grammar = grammar or load_grammar()
    random = Random(seed)
    objects = speakable(graph.scene)
    if level is not None and objects and graph.scene.view is View.CLEAR:
        statements = [Statement(tree) for tree in plan_as_published(graph, objects, level, grammar, random)]
    else:
        statements = plan_paragraph(graph, style, random, listener or Listener())
    realiser = Realiser(grammar, random, polish=level is None)
    return Description(tuple(realiser.sentence(one.tree, one.avoid) for one in statements))


def plan_paragraph(graph: SceneGraph, style: str, random: Random, listener: Listener) -> list[Statement]:
    scene, limits = graph.scene, _STYLES[style]
    if scene.view is not View.CLEAR:
        return [Statement(node(scene.view.value))]
    close = plan_close_view(graph, limits.close_kinds)
    facts = (close[:1] if limits.facts == 1 else close) or plan_facts(
        graph, limits.topics, limits.facts, random
    )
    if not facts:
        return [Statement(node("nothing"))]
    discourse = Discourse(scene, limits.adjectives, listener)
    if close and close[0].target:
        discourse.take_as_known(close[0].target)
    statements: list[Statement] = []
    distances = limits.distances
    for fact in facts:
        opens = not (statements or close or scene.room.doubtful)  # A table top says little of its room.
        located = distances > 0 and fact.relation not in STACKED and not close
        if located and fact.relation == "front-of-camera":
            fact = Fact(fact.sources)  # The bearing will say "straight ahead".
        if not opens:
            statements.append(discourse.state(fact))
        elif _needs_own_sentence(fact, scene.room, random) or _is_added_to(fact, facts[1:]):
            statements += [discourse.opening(None), discourse.state(fact)]
        else:
            statements.append(discourse.opening(fact))
        if located:
            statements.append(discourse.locate(fact.sources[0]))
            distances -= 1
    return statements


def _needs_own_sentence(first: Fact, room: Room, random: Random) -> bool:
    """Nobody says "a bedroom with blinds", and "a bedroom with a bed" says too little."""
    main = first.sources[0][0]
    bare = main.name in room.label and not main.attributes
    return not is_furniture(main) or (bool(first.relation) and (bare or random.random() < 0.4))


def _is_added_to(first: Fact, later: list[Fact]) -> bool:
    """A room "with two sofas" has no third."""
    counted = {group[0].name for group in first.sources if len(group) > 1}
    return any(group[0].name in counted for fact in later for group in fact.sources)
