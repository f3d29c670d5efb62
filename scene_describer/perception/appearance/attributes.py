"""Material and size words, given only when they are sure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.extents import Extents
from scene_describer.geometry.room_layout import Cells, cell_counts
from scene_describer.perception.appearance.colors import GLARE, balanced_lab, color_features
from scene_describer.perception.appearance.light import Light, cell_colors
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.vocabulary import Category, flags, having

SURE_WOOD = 0.7  # The probability from which a brown thing is called wooden.

_WHOLE = 0.12  # The share of an outline that may be cut off, as by what stands before its foot.
_MIN_CELLS = 6  # In a smaller region, the background tints most cells.


@dataclass(frozen=True, eq=False)
class AttributeModels:
    wood: Classifier
    size_levels: Array
    """(classes, 3, 2): low and high levels of the log width, height and their product; NaN if unknown."""


@dataclass(frozen=True, eq=False)
class Appearance:
    """What the attributes are judged from, with one row per object."""

    classes: Array
    cell_counts: Array
    colors: Array
    tokens: Array
    sizes: Array
    cut_off: Array

    def wood_evidence(self) -> Array:
        return np.hstack([self.colors, self.tokens])


def measure_appearance(
    color: Array,
    output: NetworkOutput,
    cells: Cells,
    masks: Array,
    classes: Array,
    extents: Extents,
    cut_off: Array,
    floor: float,
    categories: Sequence[Category],
    priors: SizePriors,
) -> Appearance:
    """`cut_off` is that of the masks' `Outlines`, and `floor` is the floor's z."""
    rgb = cell_colors(color, cells.shape)
    lab = balanced_lab(rgb, Light.of(rgb, output.probabilities @ flags(categories, ("wall", "ceiling"))))
    # Sizes are of the seen part, since the hidden part is only the class's prior.
    width = (extents.high - extents.low)[:, :2].max(axis=1)
    height = np.maximum(extents.high[:, 2] - np.where(priors.stands[classes], floor, extents.low[:, 2]), 0.01)
    sizes = np.log(np.column_stack([width, height, width * height]))
    tokens = _pooled(output.tokens, masks, cells.shape)
    return Appearance(classes, cell_counts(masks), color_features(lab, masks), tokens, sizes, cut_off)


def wood_probabilities(
    rgb: Array, light: Light, tokens: Array, masks: Array, shape: tuple[int, int], models: AttributeModels
) -> Array:
    """For regions of any source, from each cell's colour. The evidence is as `Appearance` gives it."""
    evidence = np.hstack([color_features(balanced_lab(rgb, light), masks), _pooled(tokens, masks, shape)])
    return models.wood.probability(evidence) * (cell_counts(masks) >= _MIN_CELLS)


def _pooled(tokens: Array, masks: Array, shape: tuple[int, int]) -> Array:
    """Each region's mean token. A patch that it only partly covers counts for little."""
    rows, columns, width = tokens.shape
    down, across = (
        np.eye(patches, dtype=np.float32)[((np.arange(cells) + 0.5) * patches / cells).astype(int)]
        for patches, cells in zip((rows, columns), shape, strict=True)
    )
    weights = (down.T @ (masks.reshape(-1, *shape) @ across)).reshape(-1, rows * columns) ** 2
    return weights @ tokens.reshape(-1, width) / weights.sum(axis=1, keepdims=True)


def judge_attributes(
    appearance: Appearance, models: AttributeModels, categories: Sequence[Category]
) -> list[tuple[str, ...]]:
    """Each object's sure words for its size and brightness."""
    classes, clear = appearance.classes, appearance.cell_counts >= _MIN_CELLS
    # Glare has no colour of its own: the camera's pixels are simply full.
    bright = having(categories, Trait.LIGHT_SOURCE)[classes] & (appearance.colors[:, GLARE] ** 2 > 0.5)
    sizes = np.where(
        clear & ~having(categories, Trait.SIZELESS)[classes], _size_words(appearance, models), ""
    )
    return [
        tuple(filter(None, (str(size), "bright" * bool(glares))))
        for size, glares in zip(sizes, bright, strict=True)
    ]


def _size_words(appearance: Appearance, models: AttributeModels) -> Array:
    low, high = np.moveaxis(models.size_levels[appearance.classes], 2, 0)
    wide, tall, large = (appearance.sizes > high).T
    # A part that is hidden or out of view may be any size, so only a whole object can be called small.
    small = (appearance.sizes[:, 2] < low[:, 2]) & (appearance.cut_off < _WHOLE)
    return np.select([large, tall, wide, small], ["large", "tall", "wide", "small"], "")
