"""What a frame cannot support, however sure the networks are of it."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.core.scene import Room
from scene_describer.geometry.room_layout import Cells
from scene_describer.perception.overlaps import on_cells
from scene_describer.perception.region_source import EncodedFrame, Region

UNKNOWN_ROOM = Room("room", 0.0)

_UNPLACED, _PRINTED = 0.45, 0.2  # What is left of the confidence: a possibility, and not even that.
_MIN_MEASURED_SHARE = 0.05
_MIN_MEASURED_SURROUND = 0.3  # Of the cells around a window or a mirror, which give its place.
_MIN_FLAT_CELLS = 30
_FLAT_METRES, _FLAT_GROWTH = 0.008, 0.002  # The depth's noise on a plane, and more by the range squared.
_MAX_FLAT_METRES = 0.03  # Even far off, a body has more relief.
_MIN_CONTRAST = 3.0  # Of 255, between neighbouring cells. A covered lens shows only gradients.


def with_due_doubt(regions: Sequence[Region], cells: Cells) -> list[Region]:
    """A region with no depth on it has no known place, and a flat person is a picture of one."""
    return [replace(one, confidence=one.confidence * _support(one, cells)) for one in regions]


def shows_a_room(regions: Sequence[Region], encoded: EncodedFrame) -> bool:
    """A room is known by what is in it: a wall, a floor or a covered lens may be anywhere."""
    kinds = (kind_of(one.name, one.label) for one in regions if not one.doubtful)
    known = [kind for kind in kinds if not (kind.is_person or kind.is_root)]
    furnished = any(kind.has(Trait.FURNISHING) and not kind.is_a("door", "window", "rug") for kind in known)
    return (furnished or len(known) > 1) and _has_detail(encoded)


def _support(region: Region, cells: Cells) -> float:
    if region.detection or region.measured:
        return 1.0
    kind, shares = kind_of(region.name, region.label), on_cells(region.mask, cells)
    mask = shares > shares.max() / 2
    if np.count_nonzero(cells.measured[mask]) >= _MIN_MEASURED_SHARE * np.count_nonzero(mask):
        return _PRINTED if kind.is_person and is_printed(mask, cells) else 1.0
    around = cells.measured[_surround(mask, cells)]
    placed = kind.has(Trait.SEE_THROUGH) and around.sum() > _MIN_MEASURED_SURROUND * len(around)
    return 1.0 if placed else _UNPLACED


def _surround(mask: Array, cells: Cells) -> Array:
    grown = cv2.dilate(mask.reshape(cells.shape).astype(np.uint8), np.ones((5, 5), np.uint8))
    return (grown.ravel() > 0) & ~mask


def is_printed(mask: Array, cells: Cells) -> bool:
    """Whether the region lies in one plane, and much of what is around it does too."""
    points = cells.points[mask & cells.measured]
    around = cells.points[_surround(mask, cells) & cells.measured]
    if len(points) < _MIN_FLAT_CELLS or not len(around):
        return False
    middle = points.mean(axis=0)
    normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
    noise = min(_FLAT_METRES + _FLAT_GROWTH * (middle @ middle), _MAX_FLAT_METRES)
    own, others = (np.abs((each - middle) @ normal) for each in (points, around))
    return bool(np.quantile(own, 0.8) < noise and np.median(others) < 2 * noise)


def _has_detail(encoded: EncodedFrame) -> bool:
    gray = cv2.cvtColor(encoded.frame.color, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(gray, encoded.cells.shape[::-1], interpolation=cv2.INTER_AREA)
    return bool(np.quantile(np.abs(cv2.Laplacian(small, cv2.CV_32F)), 0.9) >= _MIN_CONTRAST)
