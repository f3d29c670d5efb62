"""What the parser finds in training frames with heads that never saw their room, beside the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.geometry.completion import SizePriors
from scene_describer.perception.crf.potentials import room_features
from scene_describer.perception.cuboids.candidates import Candidates, find_candidates
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.vocabulary import Category
from scene_describer.research.training.vision.annotation import UNLABELLED, Annotation
from scene_describer.research.training.vision.views import make_view

_MATCH_IOU = 0.35
_MIN_SHARE = 0.35


@dataclass(frozen=True, eq=False)
class RoomCase:
    evidence: Array
    room: int
    fold: int


@dataclass(frozen=True, eq=False)
class Case:
    candidates: Candidates
    room_evidence: Array
    room: int
    fold: int
    true_classes: Array
    true_boxes: Boxes
    true_masks: Array
    cell_classes: Array

    @cached_property
    def overlaps(self) -> Array:
        return self.overlaps_of(self.candidates.masks)

    def overlaps_of(self, masks: Array) -> Array:
        """(masks, true objects): intersection over union, in cells."""
        weights = self._weighted(masks)
        shared = weights @ self.true_masks.T
        return shared / (weights.sum(axis=1, keepdims=True) + self.true_masks.sum(axis=1) - shared)

    def class_shares(self, masks: Array, classes: Array) -> Array:
        """How much of each mask is truly of its class."""
        weights = self._weighted(masks)
        return (weights * (self.cell_classes == classes[:, None])).sum(axis=1) / weights.sum(axis=1)

    def objects_of(self, masks: Array) -> Array:
        """The true object that each mask mostly lies on, or -1."""
        weights = self._weighted(masks)
        shares = weights @ self.true_masks.T / weights.sum(axis=1, keepdims=True)
        return np.column_stack([np.full(len(masks), _MIN_SHARE), shares]).argmax(axis=1) - 1

    def _weighted(self, masks: Array) -> Array:
        # Unlabelled cells are mostly the rims of objects, so they count only half against a region.
        return masks * np.where(self.cell_classes == UNLABELLED, 0.5, 1).astype(np.float32)

    def true_states(self) -> Array:
        """Each true object goes to the candidate that fits it best; all the others are background."""
        states = np.zeros(len(self.candidates), int)
        for index, category in enumerate(self.true_classes):
            fits = self.overlaps[:, index] * (self.candidates.guesses == category).any(axis=1) * (states == 0)
            if fits.max(initial=0) >= _MATCH_IOU:
                states[fits.argmax()] = 1 + np.argmax(self.candidates.guesses[fits.argmax()] == category)
        return states


def make_case(
    annotation: Annotation,
    number: int,
    output: NetworkOutput,
    room: int,
    fold: int,
    categories: Sequence[Category],
    priors: SizePriors,
) -> Case:
    _, cells, view = make_view(annotation.source.read(), annotation, number)
    candidates = find_candidates(output.probabilities, output.cues, cells, categories, priors)
    # Half of what a case holds, and there are thousands.
    candidates = replace(candidates, cell_probabilities=output.probabilities.astype(np.float16))
    truth = view.instances == np.arange(1, len(annotation.categories) + 1)[:, None]
    return Case(
        candidates, room_features(output), room, fold, annotation.categories, view.boxes, truth, view.classes
    )
