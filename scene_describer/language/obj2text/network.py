"""The trained networks' forward pass in NumPy, so that the language node needs no torch.

It mirrors `learning.captioner.network`, and a test holds the two equal.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from scene_describer.arrays import Array
from scene_describer.language.obj2text.inputs import ATTENTION_HEADS, image_inputs, layout_inputs
from scene_describer.language.obj2text.layout import Layout
from scene_describer.language.obj2text.weights import Weights

_Cells: TypeAlias = tuple[Array, Array]
"""An LSTM's hidden and cell states."""


@dataclass(frozen=True)
class DecoderState:
    """One row of `cells` for each sentence under way."""

    cells: _Cells
    summary: Array
    memory: tuple[Array, Array] | None
    """The objects' keys and values, if the network attends to them."""


class Network:
    def __init__(self, weights: Weights) -> None:
        self.architecture = weights.architecture
        self.vocabulary = weights.vocabulary
        self._tensors = weights.tensors

    def start(self, layout: Layout, image_vector: Array | None = None) -> DecoderState:
        """Encode, and feed the result to the decoder as its first input (equation 8)."""
        summary, memory = np.zeros((1, self.architecture.width), dtype=np.float32), None
        if self.architecture.attention_layers:
            objects = self._attend_among(self._embed(layout))
            summary, memory = objects[:1], self._keys_and_values("reader.attention", objects)
        elif self.architecture.layout:
            cells = (summary, summary)
            for embedded in self._embed(layout):
                cells = self._lstm("encoder", embedded[None], cells)
            summary = cells[0]
        if self.architecture.image and image_vector is not None:
            summary = summary + self._linear("image", image_inputs(image_vector)[None])
        rest = np.zeros_like(summary)
        return DecoderState(self._lstm("decoder", summary, (rest, rest)), summary, memory)

    def advance(self, state: DecoderState, rows: list[int], words: list[int]) -> DecoderState:
        """Continue the sentences `rows` by one word each (equation 7)."""
        inputs = self._tensors["words.weight"][words]
        if state.memory:
            inputs = inputs * self.architecture.width**0.5 + state.summary
        cells = self._lstm("decoder", inputs, (state.cells[0][rows], state.cells[1][rows]))
        return DecoderState(cells, state.summary, state.memory)

    def next_words(self, state: DecoderState) -> Array:
        """Each sentence's log probabilities over the vocabulary (equation 6)."""
        hidden = state.cells[0]
        if state.memory:
            hidden = hidden + self._attention(
                "reader.attention", self._norm("reader.norm1", hidden), *state.memory
            )
            hidden = self._norm("reader.norm3", self._feed_forward("reader", hidden))
            logits = _times(hidden, self._tensors["words.weight"]) + self._tensors["word_bias"]
        else:
            logits = self._linear("output", hidden)
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def _embed(self, layout: Layout) -> Array:
        """Equation 3."""
        categories, boxes = layout_inputs(layout, self.architecture)
        embedded = self._tensors["categories.weight"][categories]
        return embedded + self._linear("boxes", boxes) if self.architecture.locations else embedded

    def _attend_among(self, embedded: Array) -> Array:
        objects = np.vstack([self._tensors["summary_token"], embedded])
        for layer in range(self.architecture.attention_layers):
            name = f"encoder.{layer}"
            normed = self._norm(f"{name}.norm1", objects)
            memory = self._keys_and_values(f"{name}.self_attn", normed)
            objects = self._feed_forward(
                name, objects + self._attention(f"{name}.self_attn", normed, *memory)
            )
        return self._norm("encoder_norm", objects)

    def _linear(self, name: str, inputs: Array) -> Array:
        return _times(inputs, self._tensors[f"{name}.weight"]) + self._tensors[f"{name}.bias"]

    def _norm(self, name: str, inputs: Array) -> Array:
        centered = inputs - inputs.mean(axis=1, keepdims=True)
        scaled = centered / np.sqrt((centered**2).mean(axis=1, keepdims=True) + 1e-5)
        return scaled * self._tensors[f"{name}.weight"] + self._tensors[f"{name}.bias"]

    def _feed_forward(self, name: str, inputs: Array) -> Array:
        widened = self._linear(f"{name}.linear1", self._norm(f"{name}.norm2", inputs))
        return inputs + self._linear(f"{name}.linear2", np.maximum(widened, 0))

    def _lstm(self, name: str, inputs: Array, cells: _Cells) -> _Cells:
        gates = _times(inputs, self._tensors[f"{name}.weight_ih_l0"]) + self._tensors[f"{name}.bias_ih_l0"]
        gates += _times(cells[0], self._tensors[f"{name}.weight_hh_l0"]) + self._tensors[f"{name}.bias_hh_l0"]
        admit, keep, candidate, show = gates.reshape(len(gates), 4, -1).swapaxes(0, 1)
        cell = _sigmoid(keep) * cells[1] + _sigmoid(admit) * np.tanh(candidate)
        return _sigmoid(show) * np.tanh(cell), cell

    def _heads(self, name: str, inputs: Array, part: int) -> Array:
        """Queries, keys or values (`part` 0, 1 or 2) as (heads, rows, width / heads)."""
        rows = slice(part * self.architecture.width, (part + 1) * self.architecture.width)
        weight, bias = (
            self._tensors[f"{name}.in_proj_weight"][rows],
            self._tensors[f"{name}.in_proj_bias"][rows],
        )
        return (_times(inputs, weight) + bias).reshape(len(inputs), ATTENTION_HEADS, -1).swapaxes(0, 1)

    def _keys_and_values(self, name: str, inputs: Array) -> tuple[Array, Array]:
        return self._heads(name, inputs, 1), self._heads(name, inputs, 2)

    def _attention(self, name: str, inputs: Array, keys: Array, values: Array) -> Array:
        affinity = self._heads(name, inputs, 0) @ keys.swapaxes(1, 2) / keys.shape[2] ** 0.5
        shares = np.exp(affinity - affinity.max(axis=2, keepdims=True))
        mixed = shares / shares.sum(axis=2, keepdims=True) @ values
        return self._linear(f"{name}.out_proj", mixed.swapaxes(0, 1).reshape(len(inputs), -1))


def _times(rows: Array, weight: Array) -> Array:
    # For a beam's few rows, BLAS's matrix product spends most of its time repacking the weights.
    if 0 < len(rows) <= 4:
        return np.stack([weight @ row for row in rows])
    return rows @ weight.T


def _sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * values)
