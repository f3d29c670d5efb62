"""The paper's baseline: a caption of the training image with the most similar object counts."""

from collections.abc import Sequence

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.language.captions.object_layout import CATEGORIES, Layout
from scene_describer.research.datasets.coco import Example


class NearestNeighbour:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._captions = [example.captions[0] for example in examples]
        self._counts = np.stack([_counts(example.layout) for example in examples])
        self._squares = (self._counts**2).sum(axis=1)

    def caption(self, layout: Layout) -> str:
        """By Euclidean distance; of equally near images, the first."""
        return self._captions[int(np.argmin(self._squares - 2 * (self._counts @ _counts(layout))))]


def _counts(layout: Layout) -> Array:
    indices = np.array([CATEGORIES.index(thing.category) for thing in layout], dtype=int)
    return np.bincount(indices, minlength=len(CATEGORIES)).astype(np.float32)
