"""The things on a frame's supports as regions with measured boxes, and the supports that they stand on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.geometry.upright import enclosing_box
from scene_describer.perception.overlaps import on_cells
from scene_describer.perception.region_source import EncodedFrame, Region
from scene_describer.perception.things.boxes import rested, seen_box
from scene_describer.perception.things.handles import with_handles_joined
from scene_describer.perception.things.segmentation import (
    THINGS_FILE,
    Oversegmentation,
    class_groups,
    find_things,
    load_thing_models,
    oversegment,
)
from scene_describer.perception.vocabulary import SHIPPED_MODELS, Category, flags

MAX_THINGS = 40

_MIN_CONFIDENCE = 0.25
_MIN_POINTS = 12
_GROUP_ODDS = np.array([1, 1, 1, 2], np.float32)
"""For the `class_groups`: the heads take a thin loose thing for the table that it lies on."""
_CLOSE_SHARE, _CLOSE_METRES = 0.1, 1.15
"""A support that fills this much of the view, from this near, is unlike those that the parser learned."""
_DROP_METRES = 0.25
"""Depth this far below a support shows that it is not the floor."""
_SURE_KIND = 0.75
_TABLE_CONFIDENCE = 0.9
_USUAL_TABLE_METRES = 0.7


class ThingsOnSupports:
    def __init__(self, categories: Sequence[Category], folder: Path | None = None) -> None:
        """The shipped segmenter stands in if `folder` has none."""
        own = folder is not None and (folder / THINGS_FILE).exists()
        self._models = load_thing_models((folder if folder and own else SHIPPED_MODELS) / THINGS_FILE)
        self._categories, self._groups = categories, class_groups(categories)
        self._is_table = np.array([kind_of(one.name).has(Trait.TABLETOP) for one in categories])
        self._is_floor = flags(categories, ("floor", "floor mat"))

    def __call__(self, encoded: EncodedFrame) -> Iterator[Region]:
        output = encoded.output
        groups = output.probabilities @ self._groups * _GROUP_ODDS
        groups /= groups.sum(axis=1, keepdims=True)
        pieces = oversegment(encoded.frame, encoded.cells, output.tokens, groups)
        if pieces is None:
            return
        relief, (owners, confidences) = pieces.relief, find_things(pieces, self._models)
        things, bases = [], []
        for number in np.argsort(-confidences, kind="stable")[:MAX_THINGS]:
            mask = (owners == number) & relief.cells.measured
            if confidences[number] >= _MIN_CONFIDENCE and np.count_nonzero(mask) >= _MIN_POINTS:
                bases.append(pieces.supports[np.bincount(relief.support[mask]).argmax()])
                box = seen_box(mask, relief, bases[-1])
                things.append(
                    Region(mask.reshape(relief.shape), float(confidences[number]), box=box, measured=True)
                )
        levels = [
            base.level_at(one.box.center)
            for one, base in zip(things, bases, strict=True)
            if one.box is not None
        ]
        joined = with_handles_joined(things, levels)
        things, bases = [one for one in joined if one], list(compress(bases, joined))
        sure = [one.box for one in things if one.confidence >= SURE_OBJECT and one.box is not None]
        for thing, base in zip(things, bases, strict=True):
            assert thing.box is not None
            yield replace(thing, box=rested(thing.box, base, sure))
        for index, support in enumerate(pieces.supports):
            if any(
                base is support and thing.confidence >= SURE_OBJECT
                for thing, base in zip(things, bases, strict=True)
            ):
                yield from self._close_table(index, pieces, encoded)

    def _close_table(self, index: int, pieces: Oversegmentation, encoded: EncodedFrame) -> Iterator[Region]:
        """None if the support is far, or may as well be the floor, a seat or a crate."""
        relief, support, cells = pieces.relief, pieces.supports[index], encoded.cells
        mask = relief.on_support & (relief.support == index)
        if mask.mean() < _CLOSE_SHARE or np.median(relief.depths[mask]) > _CLOSE_METRES:
            return
        shares = on_cells(mask.reshape(relief.shape), cells)
        probabilities = shares @ encoded.output.probabilities / shares.sum()
        as_table, as_floor = probabilities @ self._is_table, probabilities @ self._is_floor
        heights = support.height_of(cells.points[cells.measured])
        elevated = np.mean(heights < -_DROP_METRES) > 0.02
        if as_table < (0.25 if elevated else max(0.35, 1.5 * as_floor)):
            return
        # From this close the parser cannot tell a table from a desk or a counter, unless it is very sure.
        likeliest = (probabilities * self._is_table).argmax()
        name = self._categories[likeliest].name if probabilities[likeliest] > _SURE_KIND else "table"
        top = enclosing_box(relief.cells.points[mask & (relief.beyond_outline < 0.02)])
        height = max(-np.quantile(heights, 0.01), _USUAL_TABLE_METRES)
        center = np.array([*top.center[:2], support.level_at(top.center) - height / 2])
        box = Boxes(center, np.array([*top.size[:2], height]), top.yaw)
        yield Region(
            mask.reshape(relief.shape), _TABLE_CONFIDENCE, name, box=box, saliency=0.6, measured=True
        )
