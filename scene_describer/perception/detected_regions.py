"""The region source for a user's own detections: the depth tells which pixels of each box are the thing."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.detection import Detection
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.geometry.supports import Support, find_supports
from scene_describer.geometry.surface import connected
from scene_describer.geometry.upright import enclosing_box
from scene_describer.perception.region_source import EncodedFrame, Region
from scene_describer.perception.things.boxes import rested, seen_box
from scene_describer.perception.things.relief import Relief, measure_relief

_DEPTH_EDGE = 0.03
"""A step of the log depth that parts a thing from what is behind it."""
_MIN_SHARE = 0.15
"""A box with less than this beside its support is of the support itself, or of something flat on it."""
_UNMEASURED_CONFIDENCE = 0.4
_RESTING_METRES = 0.04


def detected_regions(encoded: EncodedFrame) -> Iterator[Region]:
    if not encoded.frame.detections:
        return
    supports = find_supports(encoded.cells)
    relief = measure_relief(encoded.frame, encoded.cells.rotation[2], supports)
    for detection in encoded.frame.detections:
        if (inside := _box_mask(detection, encoded)).any():
            yield _region(detection, inside, relief, supports)


def _box_mask(detection: Detection, encoded: EncodedFrame) -> Array:
    """The box is in the pixels of the input, and the mask in those of the upright image."""
    left, top, width, height = detection.box2d
    mask = np.zeros(np.rot90(encoded.frame.depth, -encoded.quarter_turns).shape, np.uint8)
    x, y, right, bottom = np.clip(
        np.rint([left, top, left + width, top + height]), 0, max(mask.shape)
    ).astype(int)
    mask[y:bottom, x:right] = 1
    return np.ascontiguousarray(np.rot90(mask, encoded.quarter_turns))


def _region(detection: Detection, inside: Array, relief: Relief, supports: list[Support]) -> Region:
    x, y, width, height = cv2.boundingRect(inside)
    shares = cv2.resize(inside.astype(np.float32), relief.shape[::-1], interpolation=cv2.INTER_AREA).ravel()
    in_box = shares >= shares.max() / 2
    usable = in_box & relief.cells.measured
    confidence = detection.confidence
    if usable.sum() < 0.05 * in_box.sum():
        usable, confidence = in_box, min(confidence, _UNMEASURED_CONFIDENCE)
    beside_support = usable & ~relief.on_support
    is_flat = beside_support.sum() < _MIN_SHARE * usable.sum()
    mask = _foreground(
        usable if is_flat or kind_of(detection.name).has(Trait.TABLETOP) else beside_support, in_box, relief
    )
    region = Region(
        mask.reshape(relief.shape),
        confidence,
        detection.name,
        detection.name,
        saliency=0.7,
        detection=replace(detection, confidence=confidence),
        box2d=(x, y, width, height),
    )
    over = relief.support[mask & relief.raised]
    if len(over) < 0.8 * mask.sum():
        return replace(region, box=enclosing_box(relief.cells.points[mask]))
    support = supports[np.bincount(over).argmax()]
    box = seen_box(mask, relief, support)
    return replace(
        region,
        box=rested(box, support, ()) if box.bottom - support.level_at(box.center) < _RESTING_METRES else box,
    )


def _foreground(usable: Array, in_box: Array, relief: Relief) -> Array:
    """The piece that best fills the middle of the box, and the others at its range."""
    pieces = connected(
        usable.reshape(relief.shape) - 1, np.log(relief.depths).reshape(relief.shape), _DEPTH_EDGE
    )
    pixels = np.flatnonzero(usable)
    rows, columns = np.divmod(np.flatnonzero(in_box), relief.shape[1])
    offsets = [
        (own - all_.mean()) / (np.ptp(all_) + 1)
        for own, all_ in zip(np.divmod(pixels, relief.shape[1]), (rows, columns), strict=True)
    ]
    depths = relief.depths[pixels]
    # A detector's box is tight around what is nearest, so nearer pixels count for more.
    weights = np.exp(-8 * (offsets[0] ** 2 + offsets[1] ** 2)) / depths**2
    middle = np.median(depths[pieces[pixels] == np.bincount(pieces[pixels], weights).argmax()])
    reach = max(np.ptp(rows), np.ptp(columns), 4) * middle / relief.cells.surface.camera.fx
    return usable & (np.abs(relief.depths - middle) < 0.7 * reach)
