"""Whole objects in scanned rooms, which a single view never shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.errors import InputError
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.upright import to_box, upright_rotation
from scene_describer.perception.crf.potentials import whole_measures
from scene_describer.perception.vocabulary import Category, having
from scene_describer.pipeline.scene_json import read_scenes

_RARE = 0.05
_MIN_EXAMPLES = 30  # Of a class. With fewer, the labelled frames tell its size better.


@dataclass(frozen=True, eq=False)
class Scan:
    classes: Array
    boxes: Boxes
    """With the floor at z = 0."""


def read_scans(path: Path, categories: Sequence[Category]) -> list[Scan]:
    """From a file of scene JSON. Objects of other classes are left out."""
    rows = {kind_of(one.name).label: row for row, one in enumerate(categories) if one.name}
    rows.pop(kind_of().label, None)
    scans = []
    for scene in read_scenes(path):
        if scene.camera_height is None:
            raise InputError(f"{path}: the scene {scene.frame} has no camera_height, which places its floor")
        known = [one for one in scene.objects if one.kind.label in rows]
        rotation = upright_rotation(scene.up)
        boxes = Boxes.stacked([to_box(one.cuboid, rotation) for one in known])
        boxes.center[:, 2] += scene.camera_height
        scans.append(Scan(np.array([rows[one.kind.label] for one in known], int), boxes))
    return scans


def size_limits(scans: Sequence[Scan], class_count: int) -> Array:
    """(classes, measures, 2), with NaN for a class that the scans seldom show."""
    classes = np.concatenate([np.zeros(0, int), *(scan.classes for scan in scans)])
    measures = whole_measures(Boxes.stacked([box for scan in scans for box in scan.boxes]), 0)
    limits = np.full((class_count, measures.shape[1], 2), np.nan)
    for row in np.flatnonzero(np.bincount(classes) >= _MIN_EXAMPLES):
        limits[row] = np.quantile(measures[classes == row], (_RARE, 1 - _RARE), axis=0).T
    return limits


def with_scanned_sizes(
    priors: SizePriors, scans: Sequence[Scan], categories: Sequence[Category]
) -> SizePriors:
    """In one view, a row of bookshelves passes for one, and the wall behind a picture for its depth."""
    if not scans:
        return priors
    classes = np.concatenate([scan.classes for scan in scans])
    sides = np.concatenate([scan.boxes.size for scan in scans])
    sides[:, :2] = np.sort(sides[:, :2], axis=1)[:, ::-1]
    # What comes in any length must not be grown to the length of a whole kitchen. And a scan's boxes
    # follow the room's axes, which swells loose things.
    only_smaller = having(categories, Trait.SIZELESS) | having(categories, Trait.UNCOUNTED) | ~priors.stands
    size = priors.size.copy()
    for row in np.flatnonzero(np.bincount(classes) >= _MIN_EXAMPLES):
        usual = np.median(sides[classes == row], axis=0)
        size[row] = np.minimum(size[row], usual) if only_smaller[row] else usual
    return replace(priors, size=size, reach=np.maximum(priors.reach, size[:, 0]))
