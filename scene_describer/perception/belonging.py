"""A part or the contents of a thing vouch for it: a headboard for its bed, and books for their shelves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_of, kinds
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.upright import beyond_sides, enclosing_box
from scene_describer.perception.region_source import Region

_BED_GAP, _SHELF_GAP = 0.4, 0.1
"""Metres by which a part's centre may lie outside the box of its whole."""
_BOOKS_WEIGHT = 0.5  # Books are found on desks and cabinets too, so they count half.
_MIN_BOOKS = 0.3  # The confidence from which books are evidence.
_MIN_ROWS_HEIGHT = 0.8  # Metres of books over each other, which no pile reaches.
_MAX_ROW_GAP = 0.3  # Metres between two rows of one bookshelf.
_LONE_PART = 0.45  # What is left of the confidence of a headboard that has no bed.


def with_their_wholes(regions: Sequence[Region], cells: Cells) -> list[Region]:
    """Each region has a box, and a mask on the `cells`. A bookshelf that only its books show is added."""
    result, unshelved = list(regions), []
    of_kind = [kind_of(one.name, one.label) for one in regions]
    beds, shelves = ([n for n, kind in enumerate(of_kind) if kind.is_a(name)] for name in ("bed", "shelf"))
    vouched: dict[int, float] = {}
    for row, (part, kind) in enumerate(zip(regions, of_kind, strict=True)):
        if kind.is_a("headboard"):
            if (bed := _holder(part, regions, beds, _BED_GAP)) is None:
                result[row] = replace(part, confidence=_LONE_PART * part.confidence)
            elif part.confidence > result[bed].confidence:
                result[bed] = replace(result[bed], confidence=part.confidence)
        elif kind.is_a("books") and part.confidence >= _MIN_BOOKS:
            if (shelf := _holder(part, regions, shelves, _SHELF_GAP)) is None:
                unshelved.append(part)
            else:
                vouched[shelf] = max(vouched.get(shelf, 0), _BOOKS_WEIGHT * part.confidence)
    for shelf, chance in vouched.items():
        whole = result[shelf] = replace(
            result[shelf], confidence=1 - (1 - result[shelf].confidence) * (1 - chance)
        )
        if chance >= _BOOKS_WEIGHT * SURE_OBJECT and _boxes([whole]).height > _MIN_ROWS_HEIGHT:
            result[shelf] = replace(whole, name=kinds()["bookshelf"].name, label=kinds()["bookshelf"].label)
    return result + _bookshelves(unshelved, cells)


def _holder(part: Region, regions: Sequence[Region], wholes: list[int], gap: float) -> int | None:
    """The surest of the `wholes` at which the part lies."""
    outside = beyond_sides(_boxes([regions[row] for row in wholes]), _boxes([part]).center)[:, 0]
    near = [row for row, metres in zip(wholes, outside.max(axis=1), strict=True) if metres < gap]
    return max(near, key=lambda row: regions[row].confidence, default=None)


def _bookshelves(books: Sequence[Region], cells: Cells) -> list[Region]:
    if all(one.doubtful for one in books):
        return []
    boxes, found = _boxes(books), []
    if np.ptp([boxes.bottom, boxes.top]) < _MIN_ROWS_HEIGHT:
        return []
    over = (beyond_sides(boxes, boxes.center)[..., :2] < _SHELF_GAP).all(axis=2)
    gaps = np.maximum(boxes.bottom[:, None], boxes.bottom) - np.minimum(boxes.top[:, None], boxes.top)
    count, stacks = connected_components(over & (gaps < _MAX_ROW_GAP), directed=False)
    for stack in range(count):
        rows = [one for one, own in zip(books, stacks, strict=True) if own == stack]
        surest, mask = max(rows, key=lambda one: one.confidence), np.any([one.mask for one in rows], axis=0)
        if surest.confidence >= SURE_OBJECT and (solid := mask.ravel() & cells.flat).any():
            box, kind = enclosing_box(cells.points[solid]), kinds()["bookshelf"]
            if box.height > _MIN_ROWS_HEIGHT and kind.size:
                box = replace(box, size=np.maximum(box.size, kind.size[1]))
                found.append(Region(mask, surest.confidence, kind.name, kind.label, box, surest.saliency))
    return found


def _boxes(regions: Sequence[Region]) -> Boxes:
    return Boxes.stacked([one.box for one in regions if one.box is not None])
