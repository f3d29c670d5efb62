"""From the CRF's beliefs to a list of distinct objects with whole boxes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.geometry.completion import SizePriors, complete_boxes, rest_on_supports
from scene_describer.geometry.upright import beyond_sides
from scene_describer.perception.crf.inference import cuboid_scores, infer
from scene_describer.perception.crf.potentials import PotentialModels, compute_potentials
from scene_describer.perception.cuboids.candidates import Candidates

_RIVAL_CONTAINMENT = 0.6
_CENTER_VOTE, _SIZE_VOTE = 0.45, 0.25


@dataclass(frozen=True, eq=False)
class Selection:
    """Beliefs about the room, and then one row per object."""

    room_beliefs: Array
    regions: Array
    classes: Array
    boxes: Array
    evidence: Array
    """What its confidence is computed from."""


def select_objects(
    candidates: Candidates,
    room_evidence: Array,
    models: PotentialModels,
    weights: Array,
    priors: SizePriors,
    exact: bool = False,
) -> Selection:
    """Takes the cuboids that the CRF keeps, then as doubtful ones those it drops that no other one covers."""
    potentials = compute_potentials(candidates, room_evidence, models)
    field = potentials.field(weights)
    beliefs = infer(field, exact)
    scores = cuboid_scores(field, beliefs)[:, 1:]
    covered, chosen = np.zeros(len(candidates), bool), []
    for region in np.argsort(beliefs.cuboids[:, 0], kind="stable"):
        if not covered[region]:
            chosen.append(region)
            covered |= candidates.containment[region] > _RIVAL_CONTAINMENT
    regions = np.array(chosen, int)
    states = scores[regions].argmax(axis=1)
    classes = candidates.guesses[regions, states]

    extents, own_priors = candidates.extents[regions], priors[classes]
    boxes = complete_boxes(extents, own_priors, candidates.cells, candidates.layout)
    boxes = np.where(own_priors.stands[:, None], _with_votes(boxes, candidates, regions), boxes)
    boxes = rest_on_supports(boxes, own_priors)
    seen_volume = (extents.high - extents.low).prod(axis=1)
    earlier = np.tri(len(regions), k=-1, dtype=bool) & (classes[:, None] == classes)
    gaps = np.linalg.norm(boxes[:, None, :3] - boxes[:, :3], axis=2) / boxes[:, 3:5].max(axis=1)
    evidence = [
        scores[regions, states],
        np.log(softmax(scores[regions], axis=1).max(axis=1)),
        *(
            potentials.cuboids[term][regions, states]
            for term in ("cuboid appearance", "cuboid geometry", "wholeness")
        ),
        np.log(seen_volume / boxes[:, 3:6].prod(axis=1)),
        np.where(earlier, gaps, 1.5).min(axis=1, initial=1.5),
        np.log(own_priors.size.prod(axis=1)),
        candidates.shape_features[regions],
    ]
    return Selection(beliefs.room, regions, classes, boxes, np.column_stack(evidence))


def without_doubles(confidences: Array, selection: Selection) -> Array:
    """Halves the confidence of an object whose centre lies in a surer one of its class, as a piece of it."""
    boxes, classes = selection.boxes, selection.classes
    holds = (beyond_sides(boxes, boxes[:, :3]) < 0).all(axis=2) & (classes[:, None] == classes)
    return confidences / (1 + (holds & (confidences[:, None] > confidences)).any(axis=0))


def _with_votes(boxes: Array, candidates: Candidates, regions: Array) -> Array:
    """Footprints moved part of the way to the heads' votes, whose errors are not those of the depth."""
    sides = candidates.voted_sizes[regions, :2]
    sides = np.where(boxes[:, 3:4] >= boxes[:, 4:5], sides, sides[:, ::-1])
    blended = boxes.copy()
    blended[:, :2] += _CENTER_VOTE * (candidates.voted_centers[regions, :2] - boxes[:, :2])
    blended[:, 3:5] *= (sides / boxes[:, 3:5]) ** _SIZE_VOTE
    return blended
