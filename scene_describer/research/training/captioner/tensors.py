"""A split's examples as padded tensors that stay on the training device."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from scene_describer.language.captions.inputs import (
    MOST_OBJECTS,
    Architecture,
    image_inputs,
    layout_inputs,
)
from scene_describer.language.captions.object_layout import Layout
from scene_describer.language.captions.weights import END
from scene_describer.research.datasets.coco import Example, words_of
from scene_describer.research.training.captioner.network import PADDING

_MOST_CAPTIONS = 5
_MOST_WORDS = 30


def build_vocabulary(examples: Sequence[Example], least_count: int) -> tuple[str, ...]:
    counts = Counter(
        word for example in examples for caption in example.captions for word in words_of(caption)
    )
    return ("<end>", "<unknown>", *(word for word, count in counts.most_common() if count >= least_count))


@dataclass(frozen=True)
class SplitTensors:
    categories: Tensor
    """(images, objects)"""
    boxes: Tensor
    """(2, images, objects, features): as given, and mirrored."""
    images: Tensor | None
    captions: Tensor
    """(images, captions, words), each closed by END. Rare words are numbered past the vocabulary."""

    def inputs(self, rows: Tensor, mirror_some: bool = False) -> tuple[Tensor, Tensor, Tensor | None]:
        sides = torch.randint_like(rows, 2) if mirror_some else torch.zeros_like(rows)
        # On a GPU, waiting for this number costs more than the padding does.
        longest = None if rows.is_cuda else max(int((self.categories[rows] != PADDING).sum(dim=1).max()), 1)
        return (
            self.categories[rows, :longest],
            self.boxes[sides, rows, :longest],
            None if self.images is None else self.images[rows],
        )


def split_tensors(
    examples: Sequence[Example], architecture: Architecture, vocabulary: Sequence[str], device: torch.device
) -> SplitTensors:
    categories = np.full((len(examples), MOST_OBJECTS), PADDING)
    boxes = np.zeros((2, len(examples), MOST_OBJECTS, architecture.box_size), dtype=np.float32)
    captions = np.full((len(examples), _MOST_CAPTIONS, _MOST_WORDS), PADDING)
    numbers = {word: number for number, word in enumerate(vocabulary)}
    for row, example in enumerate(examples):
        for side, layout in enumerate((example.layout, _mirrored(example.layout))):
            indices, features = layout_inputs(layout, architecture)
            categories[row, : len(indices)], boxes[side, row, : len(indices)] = indices, features
        for place, caption in enumerate(example.captions[:_MOST_CAPTIONS]):
            words = [*(numbers.setdefault(word, len(numbers)) for word in words_of(caption)), END][
                :_MOST_WORDS
            ]
            captions[row, place, : len(words)] = words
    vectors = [image_inputs(example.image_vector) for example in examples if example.image_vector is not None]
    return SplitTensors(
        torch.from_numpy(categories).to(device),
        torch.from_numpy(boxes).to(device),
        torch.from_numpy(np.stack(vectors)).to(device) if vectors else None,
        torch.from_numpy(captions).to(device),
    )


def _mirrored(layout: Layout) -> Layout:
    return tuple(replace(thing, box=(1 - thing.box[0] - thing.box[2], *thing.box[1:])) for thing in layout)
