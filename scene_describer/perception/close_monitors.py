"""Monitors from close by. The heads outline them well, but split their belief between three classes."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage

from scene_describer.core.arrays import Array
from scene_describer.geometry.completion import SizePriors, complete_boxes
from scene_describer.geometry.extents import measure_extents
from scene_describer.perception.cuboids.candidates import Candidates
from scene_describer.perception.region_source import Region
from scene_describer.perception.vocabulary import Category, flags

_LOOKALIKES = ("monitor", "television", "computer")
_MIN_SHARE = 0.04  # Of the image. What is smaller is like the monitors that the confidence learned from.
_MAX_HEIGHT = 0.5  # Metres.
_MAX_ASPECT = 2.6  # Of one monitor; 21:9 is 2.3.
_MIN_ASPECT = 1.9  # Of two, one of which the image's edge may cut.
_SEAM_DIP = 0.12  # By how much less two bezels look like a screen than the screens do.
_BRIGHTNESS_WEIGHT = 0.4  # Beside the heads' belief: bezels are dark from top to bottom.
_END = 0.12  # Of the length. No seam lies nearer to an end.
_WITHIN = 0.5
_SALIENCY = 0.6


def with_close_monitors(
    regions: Sequence[Region],
    color: Array,
    candidates: Candidates,
    categories: Sequence[Category],
    priors: SizePriors,
) -> list[Region]:
    """They take the place of the regions that lie on them."""
    cells, probabilities = candidates.cells, candidates.cell_probabilities
    is_monitor, is_alike = flags(categories, ("monitor",)), flags(categories, _LOOKALIKES)
    belief = probabilities[:, is_alike].sum(axis=1)
    if not is_monitor.any() or np.mean(belief > 0.5) < _MIN_SHARE:
        return list(regions)
    row, monitors = int(is_monitor.argmax()), []
    brightness = cv2.resize(color, cells.shape[::-1], interpolation=cv2.INTER_AREA).max(axis=2).ravel() / 255
    count, pieces = cv2.connectedComponents((belief > 0.5).astype(np.uint8).reshape(cells.shape), None, 4)
    for piece in pieces.ravel() == np.arange(1, count)[:, None]:
        if piece.mean() < _MIN_SHARE or probabilities[piece].sum(axis=0).argmax() != row:
            continue
        masks = np.array(_panels(piece, belief, brightness, cells.shape[1]))
        own = priors[np.full(len(masks), row)]
        extents = measure_extents(masks, cells, candidates.layout, own.reach, np.zeros(len(masks), bool))
        if extents.boxes.height.min() < _MAX_HEIGHT:
            boxes, words = complete_boxes(extents, own, cells, candidates.layout), categories[row]
            monitors += [
                Region(
                    mask.reshape(cells.shape),
                    float(belief[mask].mean()),
                    words.name,
                    words.label,
                    box,
                    _SALIENCY,
                )
                for mask, box in zip(masks, boxes, strict=True)
            ]
    taken = np.any([one.mask for one in monitors] or [np.zeros(cells.shape, bool)], axis=0)
    return [*(one for one in regions if taken[one.mask].mean() < _WITHIN), *monitors]


def _panels(mask: Array, belief: Array, brightness: Array, columns: int) -> list[Array]:
    """Cuts a row of monitors where it looks least like a screen."""
    places = np.column_stack(np.divmod(np.flatnonzero(mask), columns))
    spreads, axes = np.linalg.eigh(np.cov(places.T))
    aspect = np.sqrt(spreads[1] / (spreads[0] + 1))
    if aspect < _MIN_ASPECT or mask.mean() < _MIN_SHARE:
        return [mask]
    along = places @ axes[:, 1]
    steps = (along - along.min()).astype(int)
    lines = np.arange(steps.max() + 1)
    brightest = ndimage.maximum(brightness[mask], steps, lines)
    profile = ndimage.median(belief[mask], steps, lines) + _BRIGHTNESS_WEIGHT * brightest
    end = int(_END * len(profile)) + 1
    seam = end + profile[end:-end].argmin()
    if aspect < _MAX_ASPECT and profile[seam] > np.median(profile) - _SEAM_DIP:
        return [mask]
    first = mask.copy()
    first[mask] = steps < seam
    return [
        *_panels(first, belief, brightness, columns),
        *_panels(mask & ~first, belief, brightness, columns),
    ]
