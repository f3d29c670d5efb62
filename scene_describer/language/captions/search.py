"""Beam search over the decoder, within what a wording permits."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.language.captions.language_model import DecoderState, LanguageModel
from scene_describer.language.captions.weights import END, UNKNOWN

Words = tuple[str, ...]

_MOST_WORDS = 20


class Wording(Protocol):
    def following(self, words: Words) -> tuple[Sequence[str], Array]:
        """The words that may come next, and their places in the vocabulary. END must come in the end."""


class FreeWording:
    """Any known word, as in the paper."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        numbers = np.array([END, *range(UNKNOWN + 1, len(vocabulary))])
        words = [vocabulary[number] for number in numbers]
        self._any, self._first, self._last = (
            (words[part], numbers[part]) for part in (slice(None), slice(1, None), slice(1))
        )

    def following(self, words: Words) -> tuple[Sequence[str], Array]:
        if len(words) >= _MOST_WORDS:
            return self._last
        return self._any if words else self._first


def beam_search(network: LanguageModel, state: DecoderState, wording: Wording, beam_size: int) -> Words:
    """The likeliest sentence found."""
    beam: list[tuple[float, Words]] = [(0.0, ())]
    best: tuple[float, Words] = (-np.inf, ())
    while True:
        candidates = []
        for row, ((score, words), likelihoods) in enumerate(
            zip(beam, network.next_words(state), strict=True)
        ):
            choices, numbers = wording.following(words)
            scores = score + likelihoods[numbers]
            for choice in np.argpartition(-scores, min(beam_size, len(scores)) - 1)[:beam_size]:
                candidates.append(
                    (float(scores[choice]), (*words, choices[choice]), row, int(numbers[choice]))
                )
        candidates = sorted(candidates, reverse=True)[:beam_size]
        best = max([best, *((score, words[:-1]) for score, words, _, number in candidates if number == END)])
        # Every word lowers a score, so a sentence that trails a finished one is lost.
        candidates = [candidate for candidate in candidates if candidate[0] > best[0]]
        if not candidates:
            return best[1]
        beam = [(score, words) for score, words, _, _ in candidates]
        state = network.advance(state, [each[2] for each in candidates], [each[3] for each in candidates])
