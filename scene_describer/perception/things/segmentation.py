"""From a frame to the things on its supports, as masks with confidences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.supports import Support, find_supports
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.model_files import assembled, load_arrays
from scene_describer.perception.things.evidence import thing_evidence
from scene_describer.perception.things.merging import merge
from scene_describer.perception.things.relief import Relief, measure_relief
from scene_describer.perception.things.segments import Segments, measure_segments
from scene_describer.perception.things.superpixels import superpixels
from scene_describer.perception.vocabulary import Category

THINGS_FILE = "things.safetensors"

_SURELY_ROOM = 0.93
"""Where the parser is this sure of wall, floor or furniture, there is no loose thing to look for."""


@dataclass(frozen=True, eq=False)
class ThingModels:
    joining: Classifier
    """Whether two segments are of one thing."""
    wholeness: Classifier
    """Whether a segment is one whole loose thing."""


@dataclass(frozen=True, eq=False)
class Oversegmentation:
    supports: list[Support]
    relief: Relief
    labels: Array
    """For each pixel of the relief its superpixel, or -1."""
    segments: Segments


def load_thing_models(path: Path) -> ThingModels:
    try:
        return assembled(ThingModels, load_arrays(path)[0])
    except KeyError as error:
        raise InputError(f"{path} is damaged at {error}; run `train things` again") from error


def class_groups(categories: Sequence[Category]) -> Array:
    """(classes, 4): which are the room's shell, furnishings, people and loose things."""

    def group(category: Category) -> int:
        kind = kind_of(category.name, category.label)
        if not category.name:
            return {"otherprop": 3, "otherfurniture": 1}.get(category.label, 0)
        return 2 if kind.is_person else 1 if kind.has(Trait.FURNISHING) or kind.is_a("rug") else 3

    return np.eye(4, dtype=np.float32)[[group(category) for category in categories]]


def oversegment(frame: Frame, cells: Cells, tokens: Array, groups: Array) -> Oversegmentation | None:
    """`groups` is each cell's probability of each of the `class_groups`. None if nothing is on a support."""
    if not (supports := find_supports(cells)):
        return None
    relief = measure_relief(frame, cells.rotation[2], supports)
    groups = groups.reshape(*cells.shape, -1)
    room = cv2.resize(groups[..., 0] + groups[..., 1], relief.shape[::-1]).ravel() > _SURELY_ROOM
    labels = superpixels(relief, relief.raised & ~room)
    if labels.max() < 0:
        return None
    return Oversegmentation(supports, relief, labels, measure_segments(labels, relief, tokens, groups))


def find_things(pieces: Oversegmentation, models: ThingModels) -> tuple[Array, Array]:
    """For each pixel the number of its thing or -1, and each thing's confidence."""
    *_, result = merge(pieces.segments, models.joining.probability)
    evidence = thing_evidence(result.segments, result.pairs, result.probabilities)
    return np.append(result.owners, -1)[pieces.labels], models.wholeness.probability(evidence)
