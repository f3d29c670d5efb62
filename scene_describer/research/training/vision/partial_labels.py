"""Frames whose labels only narrow down each pixel's class. Those that come from boxes are model labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import Trait
from scene_describer.language.captions.object_layout import Layout, LayoutObject
from scene_describer.perception.vocabulary import Category, flags, having
from scene_describer.research.datasets.table_tops import TableTop
from scene_describer.research.datasets.up_vectors import table_normal
from scene_describer.research.training.vision.mask_teacher import MaskTeacher

_ALWAYS_BOXED = {
    "person": ("person",),
    "chair": ("chair",),
    "couch": ("sofa",),
    "bed": ("bed",),
    "toilet": ("toilet",),
    "tv": ("television", "monitor"),
    "laptop": ("laptop",),
    "keyboard": ("keyboard",),
    "microwave": ("microwave",),
    "sink": ("sink",),
    "refrigerator": ("refridgerator",),
}
"""COCO's categories that hold every object of these labels, so that a photograph without one has none."""
_TOPS = ("table", "desk", "coffee table", "counter")
_FURTHER_LABELS = {
    "chair": ("stool", "sofa"),
    "couch": ("chair", "pillow"),
    "bed": ("pillow", "headboard"),
    "microwave": ("toaster oven",),
    "sink": ("faucet",),
    "potted plant": ("plant", "plant pot", "flower", "vase"),
    "oven": ("oven", "stove", "toaster oven"),
    "backpack": ("bag",),
    "handbag": ("bag",),
    "bottle": ("bottle", "jar"),
    "cup": ("cup",),
    "bowl": ("bowl",),
    "book": ("book", "books", "magazine"),
    "vase": ("vase", "plant pot"),
    "clock": ("clock",),
    "remote": ("remote control",),
    "teddy bear": ("stuffed animal",),
    "mouse": ("otherprop",),
    "cell phone": ("telephone", "otherprop"),
}
"""There is no dining table, since the mask in its box takes in all that stands on it."""
_INDOORS = ("couch", "bed", "toilet", "tv", "laptop", "keyboard", "microwave", "oven", "sink", "refrigerator")
_MIN_AREA = 0.002  # Of the image: six cells.
_MAX_PROMPTS = 16
_MAX_DOUBLE_SHARE = 0.8  # Of a keyboard's box in a laptop's, beyond which it is the laptop's own.


@dataclass(frozen=True, eq=False)
class PartialLabels:
    frame: Frame
    up: Array | None
    """None for a photograph, which has no depth."""
    objects: Array
    """An image of their 1-based numbers, with 0 for the rest."""
    allowed: Array
    """(1 + objects, classes): what the rest and each object may be."""


def indoor_worth(objects: Layout) -> int:
    """How many large enough kinds a photograph would teach; none unless one of them proves a room."""
    names = {one.category for one in objects if one.area >= _MIN_AREA and _labels(one.category)}
    return len(names) if names & set(_INDOORS) else 0


def from_boxes(
    frame: Frame,
    up: Array | None,
    objects: Layout,
    categories: Sequence[Category],
    teacher: MaskTeacher,
    complete: bool,
) -> PartialLabels:
    """`complete` says that no object of COCO's categories lacks its box."""
    names = {one.category for one in objects}
    absent = [label for name in _ALWAYS_BOXED.keys() - names for label in _ALWAYS_BOXED[name]]
    allowed = [~flags(categories, absent if complete else ())]
    asked = [one for one in objects if one.area >= _MIN_AREA and not _is_laptop_keyboard(one, objects)]
    asked = sorted(asked, key=lambda one: -one.area)[:_MAX_PROMPTS]
    numbers = np.zeros(frame.depth.shape, np.uint8)
    masks = (
        teacher.masks_in(frame.color, np.array([one.box for one in asked])) if asked else np.zeros((0, 0, 0))
    )
    # The smaller comes later, since it mostly stands on the larger or before it.
    for one, mask in zip(asked, masks, strict=True):
        at_computer = one.category == "tv" and {"keyboard", "mouse"} & names
        own = flags(categories, ("monitor",) if at_computer else _labels(one.category))
        numbers[cv2.resize(np.asarray(mask, np.float32), numbers.shape[::-1]) > 0] = len(allowed) * own.any()
        allowed += [own] * bool(own.any())
    return PartialLabels(frame, up, numbers, np.array(allowed))


def from_table_top(top: TableTop, categories: Sequence[Category]) -> PartialLabels:
    """Its things have no names, but they are neither furniture nor the room's shell."""
    assert top.instances is not None
    large = having(categories, Trait.FURNISHING) | flags(categories, ("wall", "floor", "ceiling", "person"))
    allowed = np.tile(~large, (max(int(top.instances.max()), 1) + 1, 1))
    allowed[0], allowed[1] = True, flags(categories, _TOPS)
    allowed[~allowed.any(axis=1)] = True
    return PartialLabels(top.frame, table_normal(top.frame, top.instances == 1), top.instances, allowed)


def _labels(category: str) -> tuple[str, ...]:
    return _ALWAYS_BOXED.get(category, ()) + _FURTHER_LABELS.get(category, ())


def shared_area(one: LayoutObject, other: LayoutObject) -> float:
    corners, sides = np.array([one.box, other.box]).reshape(2, 2, 2).swapaxes(0, 1)
    return float(((corners + sides).min(axis=0) - corners.max(axis=0)).clip(0).prod())


def _is_laptop_keyboard(one: LayoutObject, objects: Layout) -> bool:
    return one.category == "keyboard" and any(
        other.category == "laptop" and shared_area(one, other) > _MAX_DOUBLE_SHARE * one.area
        for other in objects
    )
