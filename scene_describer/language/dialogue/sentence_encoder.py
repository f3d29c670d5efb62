"""A small BERT in NumPy, so that understanding needs neither torch nor a download."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import erf, softmax
from tokenizers.models import WordPiece

from scene_describer.core.arrays import Array

_HEAD_WIDTH = 32
MAX_PIECES = 96


class Pieces:
    """Splits lower-case words into the encoder's word pieces."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = list(vocabulary)
        self._rows = {piece: row for row, piece in enumerate(vocabulary)}
        self._model = WordPiece(self._rows, unk_token="[UNK]")

    def split(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The pieces' rows, and the index of each one's word: -1 for the marks at both ends."""
        pairs = [
            (token.id, index)
            for index, word in enumerate(words)
            for part in word.split("_")
            for token in self._model.tokenize(part)
        ]
        rows, owners = zip(
            (self._rows["[CLS]"], -1), *pairs[:MAX_PIECES], (self._rows["[SEP]"], -1), strict=True
        )
        return list(rows), list(owners)


def encode(weights: Mapping[str, Array], rows: Sequence[int]) -> Array:
    """(pieces, width). The weights have the names of transformers' BertModel."""

    def dense(name: str, values: Array) -> Array:
        return (weights[f"{name}.weight"] @ values.T).T + weights[f"{name}.bias"]

    def normed(name: str, values: Array) -> Array:
        values = values - values.mean(axis=1, keepdims=True)
        values /= np.sqrt(np.square(values).mean(axis=1, keepdims=True) + 1e-12)
        return values * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    state = weights["embeddings.word_embeddings.weight"][rows]
    state = state + weights["embeddings.position_embeddings.weight"][: len(rows)]
    state = normed("embeddings", state + weights["embeddings.token_type_embeddings.weight"][0])
    for depth in range(sum(name.endswith("query.bias") for name in weights)):
        layer = f"encoder.layer.{depth}"
        query, key, value = (
            dense(f"{layer}.attention.self.{name}", state).reshape(len(rows), -1, _HEAD_WIDTH).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        attention = softmax(query @ key.swapaxes(1, 2) * _HEAD_WIDTH**-0.5, axis=-1)
        mixed = (attention @ value).swapaxes(0, 1).reshape(state.shape)
        state = normed(f"{layer}.attention.output", state + dense(f"{layer}.attention.output.dense", mixed))
        inner = dense(f"{layer}.intermediate.dense", state)
        inner *= 0.5 + 0.5 * erf(inner * 0.5**0.5)
        state = normed(f"{layer}.output", state + dense(f"{layer}.output.dense", inner))
    return state
