"""Learns the CRF's weights and the confidence of what it keeps, from held-out cases."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.upright import box_iou
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.potentials import TERMS, PotentialModels, Potentials, compute_potentials
from scene_describer.perception.crf.selection import Selection, select_regions
from scene_describer.perception.cuboids.parts import part_evidence
from scene_describer.perception.models import Labeller
from scene_describer.perception.vocabulary import Category, same_family
from scene_describer.perception.whole_objects import WholeObjects, whole_objects
from scene_describer.research.training.vision.cases import Case, RoomCase
from scene_describer.research.training.vision.fitting import fit_classifier
from scene_describer.research.training.vision.scans import Scan
from scene_describer.research.training.vision.train_potentials import fit_potentials, fit_room

_MIN_OVERLAP = 0.25
_CAUTION = (
    0.4  # In log odds. The final heads are surer than the half-trained ones by more than they are better.
)
_MIN_THICKNESS = 0.3  # Of a box's longest side.


def fit_labeller(
    cases: Sequence[Case],
    room_cases: Sequence[RoomCase],
    room_count: int,
    priors: SizePriors,
    categories: Sequence[Category],
    scans: Sequence[Scan],
) -> Labeller:
    def models_without(fold: int | None) -> PotentialModels:
        room = fit_room([case for case in room_cases if case.fold != fold], room_count, len(priors.size))
        return fit_potentials([case for case in cases if case.fold != fold], room, len(priors.size), scans)

    # On its own training frames a potential looks better than it is, and would be given too much weight.
    held_out = [models_without(fold) for fold in (0, 1)]
    weights = fit_crf_weights(
        cases,
        (compute_potentials(case.candidates, case.room_evidence, held_out[case.fold]) for case in cases),
    )
    selections = [
        select_regions(case.candidates, case.room_evidence, held_out[case.fold], weights) for case in cases
    ]
    joining = fit_joining(cases, selections, priors)
    objects = [
        whole_objects(case.candidates, selection, joining, priors, categories)
        for case, selection in zip(cases, selections, strict=True)
    ]
    return Labeller(
        priors, models_without(None), weights, joining, fit_confidence(cases, objects, categories)
    )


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


def fit_joining(cases: Sequence[Case], selections: Sequence[Selection], priors: SizePriors) -> Classifier:
    evidence, same = [], []
    for case, selection in zip(cases, selections, strict=True):
        pairs, rows = part_evidence(case.candidates, selection.regions, priors[selection.classes])
        first, second = case.objects_of(case.candidates.masks[selection.regions])[pairs]
        known = (first >= 0) | (second >= 0)
        evidence.append(rows[known])
        same.append((first == second)[known])
    return fit_classifier(np.concatenate(evidence), np.concatenate(same), 2, penalty=10, hidden=24)


def fit_confidence(
    cases: Sequence[Case], objects: Sequence[WholeObjects], categories: Sequence[Category]
) -> Classifier:
    """Confidence is the expected credit: half for a right label and half for the whole object, found once."""
    evidence = np.concatenate([each.evidence for each in objects])
    credits = np.hstack([_credits(case, each, categories) for case, each in zip(cases, objects, strict=True)])
    # A hidden layer learns the habits of the half-trained heads, which the final ones do not have.
    fitted = fit_classifier(np.vstack([evidence, evidence]), credits.ravel(), 2, penalty=20)
    return replace(fitted, bias=fitted.bias - (0, _CAUTION))


def _credits(case: Case, objects: WholeObjects, categories: Sequence[Category]) -> Array:
    family = same_family(tuple(categories))
    right = case.class_shares(objects.masks, objects.classes) >= _MIN_OVERLAP
    return np.array([right & ~_repeated(case, objects, family), _whole(case, objects, family)])


def _repeated(case: Case, objects: WholeObjects, family: Array) -> Array:
    """Whether each lies on the same true object as a likelier one of its family."""
    truth, scores = case.objects_of(objects.masks), objects.evidence[:, 0]
    rivals = (truth[:, None] == truth) & (truth >= 0) & family[np.ix_(objects.classes, objects.classes)]
    return (rivals & (scores[:, None] > scores)).any(axis=0)


def _whole(case: Case, objects: WholeObjects, family: Array) -> Array:
    """Whether each is the first to find a true object of its family, both in the image and in space."""
    right, free = np.zeros(len(objects.classes), bool), np.ones(len(case.true_classes), bool)
    overlaps = case.overlaps_of(objects.masks)
    for row in np.argsort(-objects.evidence[:, 0], kind="stable"):
        fits = overlaps[row] * family[objects.classes[row], case.true_classes] * free
        if (
            fits.max(initial=0) >= _MIN_OVERLAP
            and box_iou(_thick(objects.boxes[row]), _thick(case.true_boxes[fits.argmax()])) >= _MIN_OVERLAP
        ):
            right[row], free[fits.argmax()] = True, False
    return right


def _thick(box: Boxes) -> Boxes:
    """A door or a picture is thinner than the error in its place."""
    return replace(box, size=np.maximum(box.size, _MIN_THICKNESS * box.size.max()))
