"""A person who fills the view. The heads see that, but no candidate has a person's size and shape."""

from collections.abc import Sequence

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_of
from scene_describer.geometry.room_layout import Cells
from scene_describer.perception.doubt import is_printed
from scene_describer.perception.overlaps import on_cells
from scene_describer.perception.region_source import EncodedFrame, Region
from scene_describer.perception.vocabulary import Category

_MIN_VIEW_SHARE = 0.18
_MAX_METRES = 1.3
"""From farther off, a region of that size is several people."""
_BLIND_METRES = 0.4
"""Where a person stands who gives no depth: depth cameras measure nothing much nearer than half a metre."""
_MIN_MEASURED_SHARE = 0.25
_WITHIN = 0.6
_BODY = np.array([0.5, 0.3])  # Metres, across and from front to back.


def close_person(encoded: EncodedFrame, categories: Sequence[Category]) -> Region | None:
    cells = encoded.cells
    is_person = np.array([kind_of(one.name, one.label).is_person for one in categories])
    probability = encoded.output.probabilities @ is_person
    if np.mean(probability > 0.5) < _MIN_VIEW_SHARE:
        return None
    pieces = cv2.connectedComponents((probability > 0.5).reshape(cells.shape).astype(np.uint8))[1].ravel()
    mask = pieces == np.bincount(pieces[pieces > 0]).argmax()
    points = _points(mask, cells)
    distance = np.median(np.linalg.norm(points, axis=1))
    if mask.mean() < _MIN_VIEW_SHARE or distance > _MAX_METRES or is_printed(mask, cells):
        return None
    front, (low, high) = np.median(points[:, :2], axis=0), np.quantile(points[:, 2], (0.02, 0.98))
    bearing = np.arctan2(front[1], front[0])
    middle = front + _BODY[1] / 2 * np.array([np.cos(bearing), np.sin(bearing)])
    box = Boxes.from_array([*middle, (low + high) / 2, *_BODY, max(high - low, 0.1), bearing - np.pi / 2])
    return Region(mask.reshape(cells.shape), float(probability[mask].mean()), "person", box=box, saliency=1.0)


def with_person(regions: Sequence[Region], person: Region, cells: Cells) -> list[Region]:
    """What was found on them is a part of them, or of their clothes. A user's detections stand."""
    inside = [_share_within(one, person, cells) > _WITHIN for one in regions]
    kept = [one for one, within in zip(regions, inside, strict=True) if one.detection or not within]
    detected = any(one.detection and kind_of(one.name).is_person for one in kept)
    return kept if detected else [person, *kept]


def _share_within(region: Region, person: Region, cells: Cells) -> float:
    shares = on_cells(region.mask, cells)
    return float(shares @ person.mask.ravel() / shares.sum())


def _points(mask: Array, cells: Cells) -> Array:
    if cells.measured[mask].mean() >= _MIN_MEASURED_SHARE:
        return cells.points[mask & cells.measured]
    rays = cells.points[mask]
    return rays * (_BLIND_METRES / (rays @ cells.rotation[:, 2]))[:, None]
