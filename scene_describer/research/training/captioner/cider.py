"""CIDEr-D on tensors of word numbers: fast enough to be a reward, and equal to pycocoevalcap's by test."""

import math

import torch
from torch import Tensor

from scene_describer.research.training.captioner.network import PADDING

_ORDERS = 4
_SIGMA = 6.0
# N-grams of up to 50,000 distinct words get distinct 64-bit keys.
_BASE = 50_021


class Cider:
    def __init__(self, references: Tensor) -> None:
        """`references` is (images, captions, words), padded; it also gives the document frequencies."""
        self._references = references
        keys = _ngrams(references).flatten(1).sort(dim=1).values
        first_in_image = keys != torch.nn.functional.pad(keys[:, :-1], (1, 0))
        self._keys, images = keys[first_in_image].unique(return_counts=True)
        self._unseen_rarity = math.log(len(references))
        self._rarities = self._unseen_rarity - images.log()

    def score(self, images: Tensor, sentences: Tensor) -> Tensor:
        """The (images, sentences) scores of padded (images, sentences, words)."""
        references = self._references[images]
        keys, reference_keys = _ngrams(sentences), _ngrams(references)
        counts, weights, norms = self._weigh(keys)
        reference_norms = self._weigh(reference_keys)[2]
        matches = (keys[:, :, None, :, :, None] == reference_keys[:, None, :, :, None, :]).sum(dim=-1)
        # An n-gram is met once per occurrence, hence the division by its count.
        products = torch.minimum(counts[:, :, None], matches) * matches * (weights / counts)[:, :, None]
        cosines = products.sum(dim=-1) / (norms[:, :, None] * reference_norms[:, None]).clamp(min=1e-9)
        lengths, reference_lengths = (sentences != PADDING).sum(dim=-1), (references != PADDING).sum(dim=-1)
        penalty = torch.exp(-((lengths[:, :, None] - reference_lengths[:, None]) ** 2) / (2 * _SIGMA**2))
        return (
            10 * (cosines.mean(dim=-1) * penalty).sum(dim=-1) / (reference_lengths > 0).sum(dim=-1)[:, None]
        )

    def _weigh(self, keys: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each n-gram's count and squared rarity, and each order's tf-idf norm."""
        counts = (keys[..., None] == keys[..., None, :]).sum(dim=-1)
        places = torch.searchsorted(self._keys, keys).clamp(max=len(self._keys) - 1)
        rarities = torch.where(self._keys[places] == keys, self._rarities[places], self._unseen_rarity)
        weights = rarities**2 * (keys != 0)
        return counts, weights, (counts * weights).sum(dim=-1).sqrt()


def _ngrams(sentences: Tensor) -> Tensor:
    """(..., orders, words) keys of the n-grams that start at each word; zero where one runs past the end."""
    length = sentences.shape[-1]
    digits = torch.nn.functional.pad(sentences - PADDING, (0, _ORDERS))
    keys = [digits[..., :length]]
    for order in range(1, _ORDERS):
        last = digits[..., order : order + length]
        keys.append((keys[-1] * _BASE + last) * (last != 0))
    return torch.stack(keys, dim=-2)
