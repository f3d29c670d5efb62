"""Gives each region its colour, from its own pixels and under the frame's light."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Kind, Trait, kind_of
from scene_describer.perception.appearance.attributes import SURE_WOOD, AttributeModels, wood_probabilities
from scene_describer.perception.appearance.color_terms import BEIGE, COLORS, color_votes
from scene_describer.perception.appearance.light import Light, cell_colors, shows_colors
from scene_describer.perception.overlaps import on_cells
from scene_describer.perception.region_source import EncodedFrame, Region
from scene_describer.perception.vocabulary import Category, flags

_WEIGHTS = dict.fromkeys(COLORS, 1.5) | {"black": 1.0, "white": 1.0, "brown": 1.0, "gray": 0.6}
"""People name a thing by its vivid part, whereas glare, shade and any mixture look gray."""
_SURE_SHARES = dict.fromkeys(COLORS, 0.6) | {"black": 0.72, "white": 0.72, "brown": 0.72, "gray": 0.8}
_LIKELY_SHARE = 0.25  # Of the votes, to be the best guess.
_MIN_CONFIDENCE = 0.2  # Less likely regions are many, and are never spoken of.
_LONG_SIDE = 320  # Pixels, of the image that is sampled.
_BORDER = 4  # Pixels of it, which rectification may have filled with white.
_MIN_PIXELS, _MAX_PIXELS = 8, 128
_SOLID_SHARE = 0.35
"""A region with less of itself away from its rim is thin, and shows much of what is behind it."""
_SHADE_LEVEL = 0.45
"""Of full scale. Where nothing nearby is brighter, anything looks black, gray or brown."""
_SHADES = ("black", "gray", "brown")
_GRAY_CONTRAST = 1.7
"""Gray is white in the shade, unless something nearby is this many times as bright."""
_MAYBE_WOOD = 0.25  # The probability of wood from which nothing is white, and warm furniture is brown.
_OFTEN_WOODEN = ("table", "desk", "counter", "cabinet", "dresser", "nightstand", "shelf", "bookshelf", "door")


def colored(
    regions: Sequence[Region], encoded: EncodedFrame, categories: Sequence[Category], models: AttributeModels
) -> list[Region]:
    """A region that brings its own colour keeps it. One whose colour cannot be told gets none."""
    color, cells = encoded.frame.color, encoded.cells
    rgb = cell_colors(color, cells.shape)
    rows = [row for row, one in enumerate(regions) if _wants_color(one)]
    if not rows or not shows_colors(rgb):
        return list(regions)
    shell = encoded.output.probabilities @ flags(categories, ("wall", "ceiling"))
    light = Light.of(rgb, shell)
    shares = np.array([on_cells(regions[row].mask, cells) for row in rows])
    on_regions = shares > shares.max(axis=1, keepdims=True) / 2
    woods = wood_probabilities(rgb, light, encoded.output.tokens, on_regions, cells.shape, models)
    scale = _LONG_SIDE / max(color.shape)
    image = cv2.resize(color, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    results = list(regions)
    masks = {
        row: _resized(one.mask, image) for row, one in enumerate(regions) if row in rows or not one.doubtful
    }
    areas = {row: np.count_nonzero(mask) for row, mask in masks.items()}
    for row, wood in zip(rows, woods, strict=True):
        if not areas[row]:
            continue
        region, kind = regions[row], kind_of(regions[row].name, regions[row].label)
        smaller = [masks[one] for one in masks if areas[one] < areas[row] / 2 and not regions[one].doubtful]
        rim = max(0.8 * image.shape[1] / region.mask.shape[1], 1.5)
        term, share = _likeliest(image, _uncovered(masks[row], smaller), rim, light, kind, wood)
        words = [term] * (share >= _SURE_SHARES.get(term, 1)) + ["wooden"] * bool(
            wood >= SURE_WOOD and term == "brown"
        )
        likely = term if share >= _LIKELY_SHARE else ""
        results[row] = replace(region, likely_color=likely, attributes=(*region.attributes, *words))
    return results


def _wants_color(region: Region) -> bool:
    colorless = kind_of(region.name, region.label).has(Trait.COLORLESS) or "bright" in region.attributes
    return region.confidence >= _MIN_CONFIDENCE and not (region.likely_color or colorless)


def _resized(mask: Array, image: Array) -> Array:
    return cv2.resize(mask.astype(np.uint8) * 255, image.shape[1::-1]) > 127


def _uncovered(mask: Array, smaller: Sequence[Array]) -> Array:
    """Without what stands on it or before it, unless that is most of it."""
    rest = mask.copy()
    for other in smaller:
        rest &= ~other
    return rest if np.count_nonzero(rest) > 0.4 * np.count_nonzero(mask) else mask


def _likeliest(
    image: Array, mask: Array, rim: float, light: Light, kind: Kind, wood: float
) -> tuple[str, float]:
    """The term and its share. Outlines are loose, so `rim` pixels at the edge do not vote."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    inner = cv2.distanceTransform(np.pad(mask[window], 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1] > rim
    solid = np.count_nonzero(inner) / np.count_nonzero(mask[window])
    own = image[window][inner if np.count_nonzero(inner) >= _MIN_PIXELS else mask[window]]
    pixels = own[:: len(own) // _MAX_PIXELS + 1] / 255
    highlight = _highlight(image, left, top, width, height)

    votes = color_votes(pixels, light, highlight)
    if wood >= _MAYBE_WOOD:
        votes["white"] = 0
    if wood >= (_MAYBE_WOOD if kind.has(Trait.FURNISHING) else SURE_WOOD):
        votes["brown"] += sum(votes.pop(term) for term in ("red", "pink", "orange", "yellow", BEIGE))
    elif kind.is_a(*_OFTEN_WOODEN):
        votes["brown"] += sum(votes.pop(term) for term in ("orange", "yellow", BEIGE))
    if highlight < _GRAY_CONTRAST * np.median(pixels.max(axis=1)):
        votes["gray"] /= 2
        votes["white"] += votes["gray"] * (wood < _MAYBE_WOOD)
    term = max((term for term in COLORS if term in votes), key=lambda term: votes[term] * _WEIGHTS[term])
    if kind.is_a("screen", "computer") and term not in ("black", "gray", "white"):
        return "", 0.0  # That is the picture on it.
    if term in _SHADES and highlight < _SHADE_LEVEL:
        return "", 0.0
    return term, float(votes[term] * min(1.0, (solid + 0.1) / _SOLID_SHARE))


def _highlight(image: Array, left: int, top: int, width: int, height: int) -> float:
    """The level of the brightest tenth of a box and its surroundings."""
    margin = max(width, height) // 2 + 12
    rows = slice(max(top - margin, _BORDER), min(top + height + margin, len(image) - _BORDER), 3)
    columns = slice(max(left - margin, _BORDER), min(left + width + margin, image.shape[1] - _BORDER), 3)
    levels = np.sort(np.maximum.reduce(image[rows, columns].T.copy()), axis=None)
    return float(levels[len(levels) * 9 // 10]) / 255
