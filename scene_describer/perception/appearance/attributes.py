"""Colour, material and size words, given only when they are sure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.extents import Extents
from scene_describer.geometry.room_layout import Cells, cell_counts
from scene_describer.perception.appearance.colors import COLORS, GLARE, balanced_lab, color_features
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.vocabulary import Category, flags, having

SURE_COLOR = 0.55  # The probability from which a colour is said.
SURE_WOOD = 0.8  # Higher, since only a model labelled wood for training.

_WHOLE = 0.12  # The share of an outline that may be cut off, as by what stands before its foot.
_MIN_CELLS = 6  # In a smaller region, the background tints most cells.


@dataclass(frozen=True, eq=False)
class AttributeModels:
    color: Classifier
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

    def color_evidence(self, class_count: int) -> Array:
        return np.hstack([self.colors, np.eye(class_count)[self.classes]])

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
    lab = balanced_lab(color, cells.shape, output.probabilities @ flags(categories, ("wall", "ceiling")))
    # Sizes are of the seen part, since the hidden part is only the class's prior.
    width = (extents.high - extents.low)[:, :2].max(axis=1)
    height = np.maximum(extents.high[:, 2] - np.where(priors.stands[classes], floor, extents.low[:, 2]), 0.01)
    sizes = np.log(np.column_stack([width, height, width * height]))
    tokens = _pooled(output.tokens, masks, cells.shape)
    return Appearance(classes, cell_counts(masks), color_features(lab, masks), tokens, sizes, cut_off)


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
) -> list[tuple[tuple[str, ...], str]]:
    """Each object's sure attributes and its likeliest colour."""
    classes, evidence = appearance.classes, appearance.color_evidence(len(categories))
    colors = np.exp(models.color.log_probabilities(evidence))[:, : len(COLORS)]
    clear = appearance.cell_counts >= _MIN_CELLS
    colored = clear & (colors.max(axis=1) >= SURE_COLOR) & ~having(categories, Trait.COLORLESS)[classes]
    wooden = clear & (models.wood.probability(appearance.wood_evidence()) >= SURE_WOOD)
    # Glare has no colour of its own: the camera's pixels are simply full.
    bright = having(categories, Trait.LIGHT_SOURCE)[classes] & (appearance.colors[:, GLARE] ** 2 > 0.5)
    sizes = np.where(
        clear & ~having(categories, Trait.SIZELESS)[classes], _size_words(appearance, models), ""
    )
    judged = []
    for row, color in enumerate(COLORS[index] for index in colors.argmax(axis=1)):
        words = (
            str(sizes[row]),
            color * bool(colored[row] & ~bright[row]),
            "wooden" * bool(wooden[row]),
            "bright" * bool(bright[row]),
        )
        judged.append((tuple(filter(None, words)), color))
    return judged


def _size_words(appearance: Appearance, models: AttributeModels) -> Array:
    low, high = np.moveaxis(models.size_levels[appearance.classes], 2, 0)
    wide, tall, large = (appearance.sizes > high).T
    # A part that is hidden or out of view may be any size, so only a whole object can be called small.
    small = (appearance.sizes[:, 2] < low[:, 2]) & (appearance.cut_off < _WHOLE)
    return np.select([large, tall, wide, small], ["large", "tall", "wide", "small"], "")
