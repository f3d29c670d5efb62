"""Answers that list things: in a row from left to right, or by their kinds."""

from dataclasses import replace
from itertools import groupby

from scene_describer.core.ontology import Trait, key_of, kind_of
from scene_describer.core.scene import SceneObject
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.content import bulk
from scene_describer.language.dialogue import measures, wording
from scene_describer.language.dialogue.absence import not_seen
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.facts import whereabouts
from scene_describer.language.dialogue.lexicon import NAMELESS
from scene_describer.language.dialogue.pointing import bearing_most
from scene_describer.language.dialogue.query import OUT_OF_VIEW, Constraint, Query, Reference
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Grounding
from scene_describer.language.grouping import by_name
from scene_describer.language.tree import Tree, Word, node

_LONGEST_ROW, _MOST_KINDS = 10, 8


def row(query: Query, grounding: Grounding) -> Reply:
    """What is on the thing that it names, else what is in view."""
    situation, subject = grounding.situation, query.subject
    in_view = grounding.pool & situation.visible
    found = in_view if in_view.any() else grounding.pool
    on_it = grounding.find(Reference(constraints=(Constraint("on-top-of", (subject,)),)))
    if subject.nouns and on_it.any():
        found = on_it
    elif subject.plural and subject.nouns and grounding.named(subject).any():
        found = grounding.named(subject)
    else:
        carrying = situation.relations["on-top-of"].strictly[found].sum(axis=0) > found.sum() / 2
        found = found & ~carrying  # The table under them all has no place in the row.
    things = sorted(situation.members(found), key=lambda one: bool(situation.vague[situation.index(one)]))
    if not things:
        return Reply([node("nothing")], status=Status.NOT_SEEN)
    leftwards = "right to left" in " ".join(query.words)
    chosen = sorted(
        things[:_LONGEST_ROW], key=lambda one: situation.bearings[situation.index(one)], reverse=leftwards
    )
    runs: list[Tree] = []
    heard = set()
    for name, alike in groupby(chosen, key=lambda one: one.name):
        run = list(alike)
        again = name in heard and name != NAMELESS
        runs.append(noun_phrases.indefinite(run, further=True) if again else wording.introduced(run))
        heard.add(name)
    seen = node(wording.verb(chosen), noun_phrases.conjoined(runs))
    tree = node("in-order", seen, Word("right to left" if leftwards else "left to right"))
    tree = node("among-others", tree) if len(things) > len(chosen) else tree
    return Reply([tree], [wording.answer_word(one) for one in chosen], chosen)


def kinds(query: Query, grounding: Grounding) -> Reply:
    """ "What furniture is there?", "what is blue?", and what else there is."""
    situation, subject = grounding.situation, query.subject
    if subject.count and subject.extreme:
        return _top_few(subject, grounding)
    found = grounding.find(subject, exactly=True)
    if query.topic == OUT_OF_VIEW and not (found := found & ~situation.visible & ~situation.vague).any():
        return Reply([node("nothing-else" if subject.without else "all-in-view")], status=Status.NOT_SEEN)
    if not (subject.nouns or subject.adjectives or subject.pronoun):
        found = found & ~situation.vague
    things = situation.members(found)
    if not things:
        return not_seen(subject, grounding)
    asked_sort = {"kind", "sort", "type", "kinds", "sorts", "types"}.intersection(query.words)
    no_finer = (key_of(one.name) in subject.nouns or one.kind is kind_of(*subject.nouns) for one in things)
    if asked_sort and (subject.pronoun or (subject.nouns and all(no_finer))):
        return replace(measures.cannot_tell(things, "what kind"), status=Status.NOT_SEEN)
    if not subject.adjectives:
        things.sort(key=lambda one: (one.kind.has(Trait.CLUTTER), -bulk(one)))
    groups = by_name(things)
    named = [one for group in groups[:_MOST_KINDS] for one in group]
    tree = node(wording.verb(named), wording.introduced(named, subject.adjectives))
    tree = node("among-others", tree) if len(groups) > _MOST_KINDS else tree
    where = whereabouts(named, situation, again=True) if len(named) == 1 else []
    return Reply([tree, *where], [wording.answer_word(group[0]) for group in groups[:_MOST_KINDS]], named)


def _top_few(subject: Reference, grounding: Grounding) -> Reply:
    """ "The three nearest", in order, each with where it is."""
    situation = grounding.situation
    things: list[SceneObject] = []
    left = grounding.described(subject, exactly=True)
    if not subject.nouns:
        left = left & ~situation.vague & ~(bearing_most(situation) & (subject.extreme == "nearest"))
    while left.any() and len(things) < subject.count:
        first = grounding.extreme(subject, left)
        things += situation.members(first)
        left = left & ~first
    if not things:
        return not_seen(replace(subject, count=0, extreme=""), grounding)
    statements = []
    for at, one in enumerate(things):
        again = any(other.name == one.name for other in things[:at])
        statements.append(measures.located(noun_phrases.indefinite([one], further=again), one, situation))
    statements += [node("nothing-else")] * (len(things) < subject.count)
    return Reply(statements, [wording.answer_word(one) for one in things], things)
