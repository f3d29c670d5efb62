"""Finds, by their looks, the objects that a question calls by a word which none of them has for a name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from scene_describer.core.ontology import kind_of
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.absence import could_be
from scene_describer.language.dialogue.lexicon import NAMELESS
from scene_describer.language.dialogue.query import Constraint, Intent, Query, Reference
from scene_describer.language.dialogue.situation import Grounding
from scene_describer.language.dialogue.spelling import sounding_alike

LookUp = Callable[[str], Sequence[int] | None]
"""From a noun phrase to the ids of the objects that look like it; None if it cannot be looked up."""
_EVERYDAY_WORDS = {"mug": "cup", "teacup": "cup", "cardboard box": "box", "dining chair": "chair"}
"""People use these kinds' words for any of the coarser kind, so the finer name need not be confirmed."""


def looked_up(
    query: Query, grounding: Grounding, look_up: LookUp | None, aliases: Mapping[int, str]
) -> tuple[Grounding, Query]:
    """For this one question, the objects that look like one of its nouns bear that noun as their name.

    A pronoun's objects keep their `aliases`, which they got in this way.
    """
    situation, subject = grounding.situation, query.subject
    if len(subject.nouns) == 1 and not situation.lexicon.meaning(subject.nouns[0]):
        present = [noun for noun in situation.names if noun != NAMELESS]
        if misheard := sounding_alike(subject.nouns[0], present):
            return grounding, replace(query, subject=replace(subject, nouns=(misheard,)))
        longer = [name for name in present if name.startswith(f"{subject.nouns[0]} ")]
        if longer and query.kind in (Intent.WHERE, Intent.DISTANCE, Intent.WAY) and "my" not in query.words:
            # "The coffee" is where the coffee machine is.
            return grounding, replace(query, subject=replace(subject, nouns=(longer[0],)), phrase=None)
    if (plainer := _in_everyday_words(query, grounding)) != query:
        query = replace(plainer, literal=False, phrase=None)
    if look_up is None:
        return grounding, query
    meant = (id_ for one in query.references if one.pronoun for id_ in one.ids)
    names = {id_: aliases[id_] for id_ in meant if id_ in aliases}
    ruled_out = set()
    for reference in query.references:
        for noun in reference.nouns:
            alone = replace(reference, nouns=(noun,), pronoun=False)
            if grounding.named(alone).any() or (
                situation.lexicon.meaning(noun) and not could_be(alone, grounding)
            ):
                continue
            several = reference.other or reference.plural or reference.adjectives
            if several and len(situation.members(grounding.named(alone, loosely=True))) > 1:
                continue  # After one cup was taken for the mug, "the other mug" is the other cup.
            ids = look_up(" ".join((*reference.unchecked, noun)))
            found = situation.members(situation.having(ids or ()) & grounding.pool)
            names |= {one.id: noun for one in found}
            if ids is not None and not found:
                ruled_out.add(noun)
    if names:
        objects = tuple(
            replace(one, name=names[one.id], label=names[one.id], parent=one.kind.name)
            if one.id in names
            else one
            for one in situation.source.scene.objects
        )
        situation = situation.showing(build_graph(replace(situation.source.scene, objects=objects)))
    return replace(grounding, situation=situation, ruled_out=frozenset(ruled_out), resembling=names), query


def _in_everyday_words(query: Query, grounding: Grounding) -> Query:
    """With "cup" for "mug", where it knows of cups and of no mug."""
    situation = grounding.situation
    known = {one.kind.name for one in situation.members(grounding.pool)}

    def word_for(noun: str) -> str:
        plain = _EVERYDAY_WORDS.get(name := kind_of(noun).name, "")
        return plain if plain in known and name not in known else noun

    def reworded(one: Reference) -> Reference:
        links = (Constraint(link.relation, tuple(map(reworded, link.targets))) for link in one.constraints)
        return replace(one, nouns=tuple(dict.fromkeys(map(word_for, one.nouns))), constraints=tuple(links))

    return replace(
        query, subject=reworded(query.subject), landmark=query.landmark and reworded(query.landmark)
    )
