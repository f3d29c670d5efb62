"""The trained networks' forward pass in NumPy, so that the language node needs no torch.

It mirrors `research.training.captioner.network`, and a test holds the two equal.
"""

from typing import TypeAlias

import numpy as np
from scipy.special import expit, log_softmax

from scene_describer.core.arrays import Array
from scene_describer.language.captions.inputs import image_inputs, layout_inputs
from scene_describer.language.captions.object_layout import Layout
from scene_describer.language.captions.weights import Weights

_Cells: TypeAlias = tuple[Array, Array]
"""An LSTM's hidden and cell states, with one row for each sentence under way."""
DecoderState: TypeAlias = tuple[Array, Array, Array]
"""The decoder's cells, and the summary that it began with."""


class LanguageModel:
    def __init__(self, weights: Weights) -> None:
        self.architecture = weights.architecture
        self.vocabulary = weights.vocabulary
        self._tensors = weights.tensors

    def start(self, layout: Layout, image_vector: Array | None = None) -> DecoderState:
        """Encode, and feed the result to the decoder as its first input (equation 8)."""
        rest = np.zeros((1, self.architecture.width), dtype=np.float32)
        cells = (rest, rest)
        for embedded in self._embed(layout) if self.architecture.layout else ():
            cells = self._lstm("encoder", embedded[None], cells)
        summary = cells[0]
        if self.architecture.image and image_vector is not None:
            summary = summary + self._linear("image", image_inputs(image_vector)[None])
        return *self._lstm("decoder", summary, (rest, rest)), summary

    def advance(self, state: DecoderState, rows: list[int], words: list[int]) -> DecoderState:
        """Continue the sentences `rows` by one word each (equation 7)."""
        hidden, cell, summary = state
        inputs = self._tensors["words.weight"][words] + self.architecture.ranked * summary
        return *self._lstm("decoder", inputs, (hidden[rows], cell[rows])), summary

    def next_words(self, state: DecoderState) -> Array:
        """Each sentence's log probabilities over the vocabulary (equation 6)."""
        return log_softmax(self._linear("output", state[0]), axis=1)

    def _embed(self, layout: Layout) -> Array:
        """Equation 3."""
        categories, boxes = layout_inputs(layout, self.architecture)
        embedded = self._tensors["categories.weight"][categories]
        return embedded + self._linear("boxes", boxes) if self.architecture.locations else embedded

    def _linear(self, name: str, inputs: Array) -> Array:
        return _times(inputs, self._tensors[f"{name}.weight"]) + self._tensors[f"{name}.bias"]

    def _lstm(self, name: str, inputs: Array, cells: _Cells) -> _Cells:
        gates = _times(inputs, self._tensors[f"{name}.weight_ih_l0"]) + self._tensors[f"{name}.bias_ih_l0"]
        gates += _times(cells[0], self._tensors[f"{name}.weight_hh_l0"]) + self._tensors[f"{name}.bias_hh_l0"]
        admit, keep, candidate, show = gates.reshape(len(gates), 4, -1).swapaxes(0, 1)
        cell = expit(keep) * cells[1] + expit(admit) * np.tanh(candidate)
        return expit(show) * np.tanh(cell), cell


def _times(rows: Array, weight: Array) -> Array:
    # For a beam's few rows, BLAS's matrix product spends most of its time repacking the weights.
    if 0 < len(rows) <= 4:
        return np.stack([weight @ row for row in rows])
    return rows @ weight.T
