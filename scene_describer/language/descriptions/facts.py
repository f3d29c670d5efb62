"""Reads back what a description states."""

from scene_describer.graph.scene_graph import Relation, SceneGraph
from scene_describer.language.description import Description


def spoken_relations(graph: SceneGraph, description: Description) -> list[Relation]:
    """The graph's edges that the sentences state, in the order of the sentences.

    A sentence states the relation at the root of its tree, from each of its objects to the last.
    """
    edges = set(graph.relations)
    stated = (
        Relation(source, sentence.tree.partition("(")[0], sentence.objects[-1])
        for sentence in description.sentences
        for source in sentence.objects[:-1]
    )
    return [relation for relation in dict.fromkeys(stated) if relation in edges]
