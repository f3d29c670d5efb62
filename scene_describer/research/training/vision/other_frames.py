"""Frames from outside the labelled folder: photographs, table tops, and walks that a detector labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.language.captions.object_layout import Layout, LayoutObject
from scene_describer.perception.levelling import MAX_SLANT
from scene_describer.perception.region_source import EncodedFrame
from scene_describer.perception.vocabulary import Category
from scene_describer.research.datasets.photographs import Photograph
from scene_describer.research.datasets.table_tops import read_table_tops
from scene_describer.research.training.vision.mask_teacher import MaskTeacher
from scene_describer.research.training.vision.partial_labels import (
    PartialLabels,
    from_boxes,
    from_table_top,
    indoor_worth,
    shared_area,
)
from scene_describer.sensors.image_files import read_color
from scene_describer.sensors.source import Source

_MAX_PHOTOGRAPHS = 200
_WALK_FRAMES = 25  # Of each walk, evenly spread.
_SAME_IOU = 0.6


def photograph_labels(
    photographs: Sequence[Photograph], categories: Sequence[Category], teacher: MaskTeacher
) -> Iterator[PartialLabels]:
    """Of those that show the most kinds of indoor object."""
    indoors = [one for one in photographs if indoor_worth(one.objects)]
    for one in sorted(indoors, key=lambda one: -indoor_worth(one.objects))[:_MAX_PHOTOGRAPHS]:
        color = read_color(one.path)
        height, width = color.shape[:2]
        camera = Camera(width, height, width, width, (width - 1) / 2, (height - 1) / 2)
        frame = Frame(color, np.zeros((height, width), np.float32), camera, one.path.stem)
        yield from_boxes(frame, None, one.objects, categories, teacher, complete=True)


def table_top_labels(folder: Path, categories: Sequence[Category]) -> list[PartialLabels]:
    tops = list(read_table_tops(folder, "learn*")) if (folder / "instances").is_dir() else []
    if not tops:
        raise InputError(f"{folder} has no instances/learn*.png")
    return [from_table_top(top, categories) for top in tops]


def walk_labels(
    walk: Source,
    upright: Callable[[Frame], EncodedFrame],
    detect: Callable[[Array], Layout],
    categories: Sequence[Category],
    teacher: MaskTeacher,
) -> Iterator[PartialLabels]:
    """A detection counts only if it is found in the mirrored image too."""
    for pending in islice(walk.pending(), 0, None, max(-(-walk.count // _WALK_FRAMES), 1)):
        encoded = upright(pending.load())
        frame, up = encoded.frame, encoded.cells.rotation[2]
        if abs(up[0]) >= MAX_SLANT:
            continue  # The parser would level it, and the detector knows no such view.
        mirrored = [_mirrored(one) for one in detect(cv2.flip(frame.color, 1))]
        found = tuple(one for one in detect(frame.color) if any(_same(one, other) for other in mirrored))
        labels = from_boxes(frame, up, found, categories, teacher, complete=False)
        if labels.objects.any():
            yield labels


def _mirrored(one: LayoutObject) -> LayoutObject:
    left, top, width, height = one.box
    return replace(one, box=(1 - left - width, top, width, height))


def _same(one: LayoutObject, other: LayoutObject) -> bool:
    shared = shared_area(one, other)
    return one.category == other.category and shared > _SAME_IOU * (one.area + other.area - shared)
