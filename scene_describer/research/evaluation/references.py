"""Measures `find` on phrases that people wrote."""

from collections.abc import Iterator, Sequence

import numpy as np

from scene_describer.language.dialogue.answer import Answer, Status
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.finding.finder import Finder
from scene_describer.research.datasets.references import ReferringPhrase
from scene_describer.research.evaluation.answers import interval
from scene_describer.research.evaluation.reporting import markdown_table

Outcome = tuple[ReferringPhrase, Answer, Answer]
"""With its answers by default, and with `guess`."""


def find_all(phrases: Sequence[ReferringPhrase], finder: Finder) -> Iterator[Outcome]:
    careful, forced = Answerer(finder=finder), Answerer(finder=finder)
    for phrase in phrases:
        yield (
            phrase,
            careful.find(phrase.graph, phrase.text),
            forced.find(phrase.graph, phrase.text, guess=True),
        )


def report(outcomes: Sequence[Outcome]) -> str:
    rows = []
    for source in sorted({phrase.source for phrase, _, _ in outcomes}):
        own = [outcome for outcome in outcomes if outcome[0].source == source]
        rooms = np.unique([phrase.room for phrase, _, _ in own], return_inverse=True)[1]
        right = np.array([answer.objects[:1] == (phrase.target,) for phrase, answer, _ in own])
        forced = np.array([answer.objects[:1] == (phrase.target,) for phrase, _, answer in own])
        committed = np.array([answer.status is Status.ANSWERED for _, answer, _ in own])
        every = np.ones(len(own), bool)
        shares = ((forced, every), (committed, every), (right, committed))
        rows.append((source, len(own), rooms.max() + 1, *(interval(*share, rooms) for share in shares)))
    return markdown_table(("File", "Phrases", "Rooms", "Right, forced", "Committed", "Right, of those"), rows)
