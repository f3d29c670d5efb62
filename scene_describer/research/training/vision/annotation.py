"""One training frame's objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Kind, kind_of
from scene_describer.geometry.room_layout import Cells, RoomLayout
from scene_describer.perception.vocabulary import Category
from scene_describer.research.datasets.nyu import LabelledFrame

UNLABELLED = 255


@dataclass(frozen=True, eq=False)
class Annotation:
    """One frame's objects. `instances` is an image of their 1-based numbers, with 0 where there is none."""

    source: LabelledFrame
    classes: Array
    instances: Array
    categories: Array
    cells: Cells
    layout: RoomLayout
    floor_seen: bool
    boxes: Boxes
    vocabulary: Sequence[Category]

    @property
    def kinds(self) -> list[Kind]:
        return [kind_of(self.vocabulary[row].name, self.vocabulary[row].label) for row in self.categories]

    @property
    def screens(self) -> Array:
        return np.array([kind.is_a("screen") for kind in self.kinds], bool)

    @property
    def masks(self) -> Array:
        return on_cells(self.instances, self.cells.shape) == np.arange(1, len(self.categories) + 1)[:, None]


def on_cells(image: Array, shape: tuple[int, int]) -> Array:
    return cv2.resize(image, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).ravel()
