"""Leaves one region for each thing that several sources have found."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import ROOT, Kind, Trait, kind_of
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.geometry.room_layout import Cells
from scene_describer.perception.region_source import Region

_SAME_IOU = 0.45
_TWIN_IOU = 0.6
"""From here the measured box is of the whole thing, and replaces the one that the parser has grown."""
_WITHIN = 0.6
"""A region with this share of itself in another is part of it."""
_LOOSE_SHARE = 0.2
_FIRM = 0.65
_SURE_TABLE = 0.75
_MIN_SIZE_RATIO = 0.4
"""A "trash can" under this share of the usual size is a cup."""
_DOUBT = 0.4
"""What is left of the confidence of furniture that loses its place."""


def without_overlaps(regions: Sequence[Region], cells: Cells) -> list[Region]:
    """In their order. The parser keeps its furniture, and the depth decides between small things."""
    if not any(one.measured or one.detection for one in regions):
        return list(regions)
    shares = np.array([on_cells(one.mask, cells) for one in regions])
    shared = np.sqrt(shares) @ np.sqrt(shares).T
    areas = shared.diagonal() + 1e-6
    within, iou = shared / areas[:, None], shared / (areas[:, None] + areas - shared)
    kept: dict[int, Region] = dict(enumerate(regions))
    given = [row for row, one in kept.items() if one.detection]
    things = [
        row
        for row, one in kept.items()
        if one.measured and one.name == ROOT and one.confidence >= SURE_OBJECT
    ]
    pieces = [row for row, one in kept.items() if one.measured and one.name == ROOT]
    tables = [row for row, one in kept.items() if one.measured and one.name != ROOT]
    for row, region in enumerate(regions):
        kind = kind_of(region.name, region.label)
        if region.detection or row not in kept:
            continue
        if any(
            iou[row, other] > _SAME_IOU or _is_piece(kind, regions[other], within[row, other])
            for other in given
        ):
            del kept[row]
        elif region.measured:
            continue
        elif _bears_things(kind) and any(within[row, other] > _WITHIN for other in tables):
            beaten = (
                [one for one in tables if within[row, one] > _WITHIN]
                if region.confidence >= _SURE_TABLE
                else [row]
            )
            kept = {number: one for number, one in kept.items() if number not in beaten}
        else:
            inside = [other for other in things if other in kept and within[other, row] > _WITHIN]
            plausible = region.confidence >= SURE_OBJECT and _has_its_size(kind, shares[row], cells)
            if plausible and _is_well_known(kind, region.confidence):
                for other in inside:
                    if not _bears_things(kind) or iou[row, other] > _SAME_IOU:
                        part = kept.pop(other)
                        if iou[row, other] > _TWIN_IOU and not (kind.has(Trait.FURNISHING) or kind.is_person):
                            kept[row] = replace(region, mask=part.mask, box=part.box)
            elif _is_covered(
                kind,
                within[row],
                within[:, row],
                [one for one in (pieces if kind.is_root else things) if one in kept],
            ):
                if kind.has(Trait.FURNISHING):
                    kept[row] = replace(region, confidence=_DOUBT * region.confidence)
                    continue
                del kept[row]
                twin = max(pieces, key=lambda other: iou[row, other])
                if twin in kept and iou[row, twin] > _SAME_IOU and _lends_its_name(region, kind, kept[twin]):
                    kept[twin] = replace(
                        kept[twin],
                        name=region.name,
                        label=region.label,
                        saliency=region.saliency,
                        confidence=region.confidence,
                    )
    return list(kept.values())


def on_cells(mask: Array, cells: Cells) -> Array:
    """The share of each cell that a mask of any resolution covers."""
    return cv2.resize(mask.astype(np.float32), cells.shape[::-1], interpolation=cv2.INTER_AREA).ravel()


def _is_covered(kind: Kind, in_others: Array, others_in_it: Array, things: list[int]) -> bool:
    """The parser's outline of a small thing is loose, and may take in its neighbours too."""
    loosely = not kind.has(Trait.FURNISHING) and (others_in_it[things] > _WITHIN).any()
    return bool(in_others[things].sum() > (_LOOSE_SHARE if loosely else _SAME_IOU))


def _lends_its_name(region: Region, kind: Kind, thing: Region) -> bool:
    if region.confidence < _FIRM or kind.on_wall or kind.size is None or thing.box is None:
        return False
    return _MIN_SIZE_RATIO < thing.box.size.max() / max(kind.size) < 1 / _MIN_SIZE_RATIO


def _is_piece(kind: Kind, whole: Region, within: float) -> bool:
    other = kind_of(whole.name)
    return within > _WITHIN and not _bears_things(other) and (kind.is_root or kind.family == other.family)


def _is_well_known(kind: Kind, confidence: float) -> bool:
    """The parser outlines furniture, people and devices whole, but lumps bottles and boxes together."""
    heaped = kind.is_root or kind.is_a(
        "container", "book", "paper", "magazine", "plate", "tray", "toy", "picture"
    )
    return kind.has(Trait.FURNISHING) or kind.is_person or (not heaped and confidence >= _FIRM)


def _bears_things(kind: Kind) -> bool:
    return kind.is_a("furniture", "rug", "sink", "stove", "bathtub", "stairs", "placemat", "pallet", "cart")


def _has_its_size(kind: Kind, shares: Array, cells: Cells) -> bool:
    """Whether the part that is seen is large enough for its kind. The image's edge may hide any amount."""
    mask = (shares > shares.max() / 2).reshape(cells.shape)
    if kind.size is None or mask[[0, -1]].any() or mask[:, [0, -1]].any():
        return True
    low, high = np.quantile(cells.points[mask.ravel()], (0.05, 0.95), axis=0)
    return bool(np.linalg.norm(high - low) > _MIN_SIZE_RATIO * max(kind.size))
