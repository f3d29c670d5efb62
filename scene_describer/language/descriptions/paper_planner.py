"""The planner of Lin et al. 2015, section 5.3, as published."""

from random import Random

from scene_describer.core.scene import SceneObject
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.grammar import Grammar
from scene_describer.language.noun_phrases import modified, shared_attributes
from scene_describer.language.tree import Node, Tree, Word, node, objects_of

LEVELS = range(6)
_DIVERSITY, _SALIENCY, _SCENE, _ATTRIBUTES, _COREFERENCE = LEVELS[1:]

_PAIRWISE = ("next-to", "near", "on-top-of", "above", "in-front-of", "behind", "to-left-of", "to-right-of")
_STOPPING_WEIGHT = 0.002
"""The paper's tau, beside weights scaled to at most 1 for objects and to a sum of 1 for relations."""
_MAX_SENTENCES = 5


def plan_as_published(
    graph: SceneGraph, objects: list[SceneObject], level: int, grammar: Grammar, random: Random
) -> list[Node]:
    """Level k turns on the first k of diversity, saliency, scene, attributes and coreference."""
    by_id = {one.id: one for one in objects}
    weights = {
        one.id: one.confidence * (max(one.saliency, 1e-3) if level >= _SALIENCY else 1) for one in objects
    }
    heaviest = max(weights.values())
    as_source = {key: weight / heaviest for key, weight in weights.items()}
    as_target = dict(as_source)
    total = sum(map(grammar.weight, _PAIRWISE))
    prior = {relation: grammar.weight(relation) / total for relation in _PAIRWISE}
    edges = [
        one for one in graph.relations if one.relation in prior and {one.source, one.target} <= by_id.keys()
    ]
    trees: list[Node] = []

    def make_tree(key: int, may_be_pronoun: bool = False) -> Tree:
        one = by_id[key]
        if may_be_pronoun:
            return Word("it", (key,))
        if level >= _DIVERSITY and any(key in objects_of(tree) for tree in trees):
            return node("det", Word(one.name, (key,)))
        attributes = shared_attributes([one])[:1] if level >= _ATTRIBUTES else []
        return node("indet", modified(Word(one.name, (key,)), attributes))

    if level >= _SCENE or not edges:
        leading = random.choices(list(as_source), list(as_source.values()))[0]
        room = node("det", Word(graph.scene.room.label if level >= _SCENE else "room"))
        trees.append(node("in", make_tree(leading), room))
        as_source[leading] = 0

    while len(trees) < _MAX_SENTENCES:
        odds = [as_source[one.source] * as_target[one.target] * prior[one.relation] for one in edges]
        edge = random.choices([*edges, None], [*odds, _STOPPING_WEIGHT if trees else 0])[0]
        if edge is None:
            break
        previous = objects_of(trees[-1]) if trees and level >= _COREFERENCE else ()
        source = make_tree(edge.source, edge.source in previous and edge.target not in previous)
        trees.append(node(edge.relation, source, make_tree(edge.target, edge.target in previous)))
        if level >= _DIVERSITY:
            as_source[edge.source] = as_target[edge.target] = prior[edge.relation] = 0
    return trees
