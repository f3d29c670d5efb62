"""Finds the request within an utterance, by the roles that the intent model gives its words."""

# ruff: noqa: E501 (one pattern to a line reads better than a wrapped one)

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.circumlocutions import kind_described
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.mentions import referred_by, spot_mentions, topical_mention
from scene_describer.language.dialogue.query import Intent, Query, Reference

_HAS_ROLE = 0.5
_HINTED = 0.1
"""Enough to be what a pronoun means, if nothing else is marked."""
_ASKED = 0.35
"""Lower, since a word too many does less harm to a request than a word too few."""
_CIRCUMLOCUTION = re.compile(
    r"\b(?:the|that|this|those|my|an?) ((?:(?!the |is |other )\w+ ){0,3}(?:thing[sy]?|machine|gadget|contraption|whatsit)\b"
    r"(?: (?:for|with|you|i|people|that|which)(?: (?!(?:is|are|where|what|how|near|next|by)\b)\w+)+)?)"
)  # fmt: skip
"""The model marks these unreliably, since any word may describe."""
_BY_PARTS = re.compile(r"what (?:is|was) (?:the|that|this) (?:thingy?|machine|gadget|contraption) with (?!.* (?:it|them)$)")  # fmt: skip
_WITHOUT_SUBJECT = (Intent.WHAT, Intent.OVERVIEW, Intent.SURROUNDINGS, Intent.ROOM, Intent.REST)


@dataclass(frozen=True)
class Gist:
    """Of "I've got the plants to water, how many are there?", the question and the plants."""

    span: slice
    antecedent: Reference | None
    """What it is about, if only the remark names that."""
    unwanted: Reference | None

    def applied_to(self, query: Query) -> Query:
        subject = query.subject
        if self.antecedent:
            subject = _with_antecedent(subject, self.antecedent, query.kind)
        if self.unwanted and subject.nouns == self.unwanted.nouns and not self.unwanted.narrowed:
            subject = replace(subject, other=subject.other or not subject.narrowed)
        elif self.unwanted and (
            not subject.nouns or subject.nouns == self.unwanted.nouns or query.kind is Intent.NEED
        ):
            subject = replace(subject, unlike=self.unwanted, excluded=())
        return replace(query, subject=subject, literal=False)


def gist_of(words: Sequence[str], roles: Mapping[str, Array], lexicon: Lexicon) -> Gist:
    sums = np.concatenate([[0], np.cumsum(roles["asked"] - _ASKED)])
    start, end = np.unravel_index(np.triu(sums - sums[:, None]).argmax(), (len(sums),) * 2)
    span = slice(int(start), int(end)) if end > start else slice(0, len(words))
    refused = (one for one in spot_mentions(words, lexicon) if roles["unwanted"][one.end - 1] > _HAS_ROLE)
    unwanted, topic = next(refused, None), topical_mention(words, lexicon, roles["topical"])
    named_first = [one for one in spot_mentions(words[: span.start], lexicon) if one != unwanted]
    hinted = [one for one in named_first if roles["topical"][one.end - 1] > _HINTED]
    topic = topic or next(reversed(hinted), None)
    outside = topic and topic != unwanted and not span.start < topic.end <= span.stop
    return Gist(
        span, referred_by(topic) if topic and outside else None, referred_by(unwanted) if unwanted else None
    )


def asks_by_parts(words: Sequence[str], lexicon: Lexicon) -> bool:
    """The wires of "what is that thing with the wires?" are a part of it, and no landmark."""
    landmarks = (kind_of(one.noun) for one in spot_mentions(words, lexicon))
    return bool(_BY_PARTS.match(" ".join(words))) and not any(one.has(Trait.FURNISHING) for one in landmarks)


def with_nouns(words: Sequence[str], roles: Mapping[str, Array], lexicon: Lexicon) -> list[str]:
    """ "That big bushy thing" as "that big plant"."""
    marked = [int(at) for at in np.flatnonzero(roles["described"] > _HAS_ROLE)]
    text = " ".join(words)
    if vague := _CIRCUMLOCUTION.search(text):
        marked += [text[: vague.start(1)].count(" "), text[: vague.end(1)].count(" ")]
    if not marked:
        return list(words)
    start, end = min(marked), max(marked) + 1
    own = words[start:end]
    named = not vague and any(one.start == 0 and one.end == len(own) for one in spot_mentions(own, lexicon))
    if named or not (kind := kind_described(own)):
        return list(words)
    kept = takewhile(lambda word: word in phrases.ADJECTIVES or word in phrases.ARTICLES, own)
    return [*words[:start], *kept, kind.replace(" ", "_"), *words[end:]]


def _with_antecedent(subject: Reference, antecedent: Reference, kind: Intent) -> Reference:
    for index, constraint in enumerate(subject.constraints):
        if not subject.pronoun and any(one.pronoun for one in constraint.targets):
            constraints = list(subject.constraints)
            constraints[index] = replace(constraint, targets=(antecedent,))
            return replace(subject, constraints=tuple(constraints))
    if subject.nouns or (kind in _WITHOUT_SUBJECT and not (subject.pronoun or subject.extreme)):
        return subject
    return replace(
        subject,
        nouns=antecedent.nouns,
        plural=antecedent.plural and not subject.extreme,
        adjectives=subject.adjectives or antecedent.adjectives,
        pronoun=False,
    )
