"""A region source for what the heads see as a thing, but of no class that they know."""

from collections.abc import Iterator, Sequence

import numpy as np

from scene_describer.perception.cuboids.regions import connected_pieces
from scene_describer.perception.region_source import EncodedFrame, Region
from scene_describer.perception.vocabulary import Category, flags

_MAX_REGIONS = 8
_MIN_PROBABILITY = 0.4


class UnnamedRegions:
    """They are always doubtful, so they are spoken of only once something else names them."""

    def __init__(self, categories: Sequence[Category]) -> None:
        self._is_other = flags(categories, ("otherprop", "otherfurniture"))

    def __call__(self, encoded: EncodedFrame) -> Iterator[Region]:
        probability = encoded.output.probabilities @ self._is_other
        for mask in connected_pieces(np.where(probability > _MIN_PROBABILITY, 0, -1), encoded.cells)[
            :_MAX_REGIONS
        ]:
            yield Region(mask.reshape(encoded.cells.shape), float(probability[mask].mean()) / 2)
