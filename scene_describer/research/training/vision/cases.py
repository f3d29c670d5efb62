"""What the parser finds in training frames with heads that never saw their room, beside the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.geometry.completion import SizePriors
from scene_describer.perception.crf.potentials import room_features
from scene_describer.perception.cuboids.candidates import Candidates, find_candidates
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.vocabulary import Category
from scene_describer.research.training.vision.instances import UNLABELLED, Annotation
from scene_describer.research.training.vision.views import make_view

_MATCH_IOU = 0.35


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
    overlaps: Array
    """(candidates, true objects): intersection over union, in cells."""
    class_shares: Array
    """(candidates, classes): how much of each is truly of the class."""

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
    truth = (view.instances == np.arange(1, len(annotation.categories) + 1)[:, None]).astype(np.float32)
    # Unlabelled cells are mostly the rims of objects, so they count only half against a candidate.
    masks = candidates.masks * np.where(view.classes == UNLABELLED, 0.5, 1).astype(np.float32)
    shared = masks @ truth.T
    overlaps = shared / (masks.sum(axis=1, keepdims=True) + truth.sum(axis=1) - shared)
    by_class = (view.classes[:, None] == np.arange(len(categories))).astype(np.float32)
    shares = masks @ by_class / masks.sum(axis=1, keepdims=True)
    return Case(
        candidates, room_features(output), room, fold, annotation.categories, view.boxes, overlaps, shares
    )
