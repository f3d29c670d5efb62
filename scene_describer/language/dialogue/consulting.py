"""Hands a complete query to the rules for its intent."""

from collections.abc import Callable
from dataclasses import replace

from scene_describer.core.scene import View, Visibility
from scene_describer.language import noun_phrases
from scene_describer.language.dialogue import comparisons, facts, listings, overviews, requests, wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.finding.finder import Finder
from scene_describer.language.dialogue.lexicon import is_vague, parser_name
from scene_describer.language.dialogue.needs import meet_need
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.ranker import Ranker
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.search import search
from scene_describer.language.dialogue.situation import Grounding
from scene_describer.language.grouping import is_counted
from scene_describer.language.tree import node

RANKED = (Intent.WHAT, Intent.COUNT, Intent.COLOR)

_HANDLERS: dict[Intent, Callable[[Query, Grounding], Reply | Ambiguity]] = {
    Intent.EXISTS: facts.exists,
    Intent.COUNT: facts.count,
    Intent.NEED: meet_need,
    Intent.APART: comparisons.apart,
    Intent.RELATE: comparisons.relate,
    Intent.EDGE: comparisons.edge,
    Intent.ROW: listings.row,
    Intent.KINDS: listings.kinds,
    Intent.SURE: requests.certainty,
    Intent.COMMAND: requests.command,
    Intent.GO: requests.command,
    Intent.WAY: requests.command,
}
_USUAL_COUNTS = {"1": 0.15, "2": 0.30, "3": 0.20, "4": 0.12, "5": 0.05, "6": 0.06}
"""Their shares in DAQUAR's training questions. A guess weighs them equally with the ranker, which learned on
the parser's own training frames and so trusts what it counts too much."""
_SIDEWAYS = ("to-left-of", "to-right-of", "in-front-of", "behind", "next-to", "near")
"""People stretch these over any distance, so they are never denied: the answer says how it is instead."""


def consult(
    query: Query, grounding: Grounding, ranker: Ranker, finder: Finder, seed: int, guess: bool = False
) -> Reply | Ambiguity:
    situation, kind, subject = grounding.situation, query.kind, query.subject
    to_the_room = kind is Intent.WHERE and subject == Reference()
    if situation.elsewhere and (to_the_room or kind in (Intent.GO, Intent.WAY)):
        return requests.other_room(query, grounding)
    if kind is Intent.OVERVIEW or (situation.scene.view is not View.CLEAR and not grounding.pool.any()):
        return overviews.overview(situation, query.topic or "brief", seed)
    if kind is Intent.SURROUNDINGS:
        return overviews.surroundings(situation)
    if kind is Intent.ROOM:
        return overviews.room(query, situation.whole)
    if kind is Intent.WALL:
        return overviews.wall(query, situation)
    if kind is Intent.EXTENT:
        return overviews.extent(situation)
    if kind is Intent.MORE and query.topic and not grounding.find(subject).any():
        return Reply([node(query.topic)], status=Status.NOT_UNDERSTOOD)  # Its noun was only a guess.
    if kind is Intent.FIND:
        return requests.find(query, grounding, finder, guess)
    if to_the_room and query.room:
        return requests.command(replace(query, kind=Intent.WAY), grounding)
    if kind is Intent.WHAT:
        listing = subject.plural and not (subject.constraints or subject.extreme or subject.pronoun)
        return listings.kinds(query, grounding) if listing else search(query, grounding, ranker)
    if placed := _as_pair(query, grounding):
        return _HANDLERS[placed.kind](placed, grounding)
    outcome = _HANDLERS.get(kind, facts.about)(query, grounding)
    if isinstance(outcome, Reply) and outcome.answers and _is_rankable(query, grounding, outcome):
        chance = ranker.rank(query, grounding).answers.get(",".join(sorted(outcome.answers)), 0)
        return outcome.weighed(chance, ranker.threshold, measured=kind is Intent.COUNT)
    return outcome


def guessed(query: Query, grounding: Grounding, seen: Reply, ranker: Ranker) -> Reply:
    """`seen` itself if it has the likeliest answer."""
    chances = ranker.rank(query, grounding).answers
    best = max(
        chances, key=lambda word: chances[word] + _USUAL_COUNTS.get(word, 0) * (query.kind is Intent.COUNT)
    )
    words = best.split(",")
    # The ranker knows nothing of remembered objects, of "it", or of names that users give.
    unranked = query.subject.has_pronoun or any(
        one.visibility is not Visibility.VISIBLE for one in seen.objects
    )
    unranked |= bool(seen.answers) and seen.answers[0] not in chances and not any(map(is_vague, seen.objects))
    if seen.answers and (set(seen.answers) == set(words) or unranked):
        return seen
    said = noun_phrases.conjoined([wording.guessed(word) for word in words])
    return Reply([node("guess", said)], words, confidence=chances[best])


def _as_pair(query: Query, grounding: Grounding) -> Query | None:
    """The question about two objects that the grammar has read as one about its subject."""
    subject = query.subject
    first = subject.constraints[0] if len(subject.constraints) == 1 else None
    alone = replace(subject, constraints=())
    if query.kind is Intent.DISTANCE and len(subject.nouns) == 2:
        one, other = (replace(subject, nouns=(noun,), joined=False) for noun in subject.nouns)
        return replace(query, kind=Intent.APART, subject=one, landmark=other)
    if query.kind is Intent.DISTANCE and first and first.relation == "from":
        return replace(query, kind=Intent.APART, subject=alone, landmark=first.targets[0])
    seen_from = "from" in query.words and not subject.extreme and (alone.nouns or alone.pronoun)
    if query.kind is Intent.WHERE and first and first.relation == "from" and seen_from:
        return replace(query, kind=Intent.RELATE, subject=alone, landmark=first.targets[0])
    if (
        query.kind is Intent.EXISTS
        and first
        and first.relation in _SIDEWAYS
        and (alone.nouns or alone.pronoun)
    ):
        holds = grounding.find(alone, exactly=True) & grounding.link(first).strictly
        if not holds.any() and grounding.find(alone, exactly=True).sum() == 1:
            kind = Intent.APART if first.relation == "near" else Intent.RELATE
            return replace(query, kind=kind, subject=alone, landmark=first.targets[0])
    return None


def _is_rankable(query: Query, grounding: Grounding, reply: Reply) -> bool:
    """The ranker has learned nothing of conversations, of free speech, or of names that the parser lacks."""
    alone = query.literal and not grounding.settled and not query.subject.has_pronoun
    alone &= query.kind is not Intent.COUNT or is_counted(reply.objects)
    return query.kind in RANKED and alone and all(map(parser_name, reply.objects))
