"""Learns the CRF's weights and the confidence of what it keeps, from held-out cases."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from scene_describer.core.arrays import Array
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.upright import box_iou
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.potentials import TERMS, PotentialModels, Potentials, compute_potentials
from scene_describer.perception.crf.selection import Selection, select_objects
from scene_describer.perception.models import Labeller
from scene_describer.research.training.vision.cases import Case, RoomCase
from scene_describer.research.training.vision.fitting import fit_classifier
from scene_describer.research.training.vision.train_potentials import fit_potentials, fit_room

_MIN_OVERLAP = 0.25


def fit_labeller(
    cases: Sequence[Case], room_cases: Sequence[RoomCase], room_count: int, priors: SizePriors
) -> Labeller:
    def models_without(fold: int | None) -> PotentialModels:
        room = fit_room([case for case in room_cases if case.fold != fold], room_count, len(priors.size))
        return fit_potentials([case for case in cases if case.fold != fold], room, len(priors.size))

    # On its own training frames a potential looks better than it is, and would be given too much weight.
    held_out = [models_without(fold) for fold in (0, 1)]
    weights = fit_crf_weights(
        cases,
        (compute_potentials(case.candidates, case.room_evidence, held_out[case.fold]) for case in cases),
    )
    selections = [
        select_objects(case.candidates, case.room_evidence, held_out[case.fold], weights, priors)
        for case in cases
    ]
    return Labeller(priors, models_without(None), weights, fit_confidence(cases, selections))


def fit_crf_weights(cases: Sequence[Case], potentials: Iterable[Potentials]) -> Array:
    """Maximises the pseudo-likelihood: each variable's probability given the others' true states."""
    rooms, cuboids = zip(*map(_conditional_features, cases, potentials), strict=True)
    groups = [
        (np.stack(rooms), np.array([case.room for case in cases])),
        (np.concatenate(cuboids), np.concatenate([case.true_states() for case in cases])),
    ]

    def cost(weights: Array) -> tuple[float, Array]:
        value, gradient = weights @ weights / 2, weights.copy()
        for features, truth in groups:
            logs, rows = log_softmax(features @ weights, axis=1), np.arange(len(truth))
            value -= logs[rows, truth].sum()
            gradient += np.tensordot(np.exp(logs), features, 2) - features[rows, truth].sum(axis=0)
        return value, gradient

    return minimize(cost, np.zeros(len(TERMS)), jac=True, method="L-BFGS-B").x


def _conditional_features(case: Case, potentials: Potentials) -> tuple[Array, Array]:
    """(rooms, terms) and (candidates, states, terms)."""
    rooms, count, guesses = potentials.room_cuboid.shape
    truth = np.eye(guesses + 1)[case.true_states()][:, 1:]
    of_room, of_cuboids = np.zeros((rooms, len(TERMS))), np.zeros((count, guesses + 1, len(TERMS)))
    of_room[:, TERMS.index("scene appearance")] = potentials.room
    of_room[:, TERMS.index("scene-object")] = np.tensordot(potentials.room_cuboid, truth, 2)
    context = {term: np.tensordot(values, truth, 2) for term, values in potentials.pairs.items()}
    for term, values in {
        "scene-object": potentials.room_cuboid[case.room],
        **potentials.cuboids,
        **context,
    }.items():
        of_cuboids[:, 1:, TERMS.index(term)] = values
    return of_room, of_cuboids


def fit_confidence(cases: Sequence[Case], selections: Sequence[Selection]) -> Classifier:
    """Confidence is the expected credit: half for a right label, half for the whole object, found once."""
    evidence = np.concatenate([selection.evidence for selection in selections])
    credits = [*map(_rightly_labelled, cases, selections), *map(_whole, cases, selections)]
    return fit_classifier(np.vstack([evidence, evidence]), np.concatenate(credits), 2, penalty=20, hidden=16)


def _rightly_labelled(case: Case, selection: Selection) -> Array:
    return case.class_shares[selection.regions, selection.classes] >= _MIN_OVERLAP


def _whole(case: Case, selection: Selection) -> Array:
    """Whether each is the first to find a true object of its class, both in the image and in space."""
    right, free = np.zeros(len(selection.regions), bool), np.ones(len(case.true_classes), bool)
    for row in np.argsort(-selection.evidence[:, 0], kind="stable"):
        fits = case.overlaps[selection.regions[row]] * (case.true_classes == selection.classes[row]) * free
        if (
            fits.max(initial=0) >= _MIN_OVERLAP
            and box_iou(selection.boxes[row], case.true_boxes[fits.argmax()]) >= _MIN_OVERLAP
        ):
            right[row], free[fits.argmax()] = True, False
    return right
