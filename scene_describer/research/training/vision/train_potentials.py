"""Learns the CRF's classifiers and co-occurrence tables."""

from collections.abc import Sequence

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.potentials import PotentialModels
from scene_describer.research.training.vision.cases import Case, RoomCase
from scene_describer.research.training.vision.fitting import fit_classifier
from scene_describer.research.training.vision.scans import Scan, size_limits

_SMOOTHING = 6.0
_ROOM_PENALTY = 300.0
_AREA_SCALE = 0.05


def fit_room(cases: Sequence[RoomCase], room_count: int, class_count: int) -> Classifier:
    evidence = np.stack([case.evidence for case in cases])
    scale = evidence.std(axis=0) + 1e-3
    scale[-class_count:] = _AREA_SCALE  # One scale for all, so that a rare class's noise stays small.
    return fit_classifier(
        evidence, np.array([case.room for case in cases]), room_count, _ROOM_PENALTY, scale=scale
    )


def fit_potentials(
    cases: Sequence[Case], room: Classifier, class_count: int, scans: Sequence[Scan]
) -> PotentialModels:
    best = np.concatenate([case.overlaps.max(axis=1, initial=0) for case in cases])
    classes = np.concatenate([_nearest_classes(case) for case in cases])[best > 0.5]
    geometry = np.concatenate([case.candidates.geometry_features for case in cases])[best > 0.5]
    shapes = np.concatenate([case.candidates.shape_features for case in cases])
    counts = np.bincount(classes, minlength=class_count) + 1.0

    in_rooms = np.zeros((len(room.bias), class_count))
    for case in cases:
        in_rooms[case.room, np.unique(case.true_classes)] += 1
    return PotentialModels(
        room,
        fit_classifier(geometry, classes, class_count, penalty=3, hidden=32),
        fit_classifier(shapes, best > 0.5, 2, penalty=10, hidden=24),
        np.log(counts / counts.sum()),
        size_limits(scans, class_count),
        _association(in_rooms),
    )


def _nearest_classes(case: Case) -> Array:
    if not len(case.true_classes):
        return np.zeros(len(case.candidates), int)
    return case.true_classes[case.overlaps.argmax(axis=1)]


def _association(counts: Array) -> Array:
    """Pointwise mutual information, drawn towards zero where the counts are small."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    return np.log((counts + _SMOOTHING) / (expected + _SMOOTHING)).astype(np.float32)
