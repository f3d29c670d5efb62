"""From the CRF's beliefs to a list of distinct objects with whole boxes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.geometry.completion import SizePriors, complete_boxes, rest_on_supports
from scene_describer.geometry.upright import beyond_sides
from scene_describer.perception.crf.inference import cuboid_scores, infer
from scene_describer.perception.crf.potentials import CUBOID_TERMS, PotentialModels, compute_potentials
from scene_describer.perception.cuboids.candidates import Candidates

_RIVAL_CONTAINMENT = 0.6  # Regions that share more of the smaller are of one object.
_CENTER_VOTE, _SIZE_VOTE = 0.45, 0.25  # The heads' share in a footprint; the rest is the depth's.


@dataclass(frozen=True, eq=False)
class Selection:
    """Beliefs about the room, and then one row per object."""

    room_beliefs: Array
    regions: Array
    classes: Array
    boxes: Boxes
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
    boxes = rest_on_supports(_with_votes(boxes, candidates, regions, own_priors.stands), own_priors)
    seen_volume = (extents.high - extents.low).prod(axis=1)
    earlier = np.tri(len(regions), k=-1, dtype=bool) & (classes[:, None] == classes)
    gaps = np.linalg.norm(boxes.center[:, None] - boxes.center, axis=2) / boxes.size[:, :2].max(axis=1)
    evidence = [
        scores[regions, states],
        np.log(softmax(scores[regions], axis=1).max(axis=1)),
        *(potentials.cuboids[term][regions, states] for term in CUBOID_TERMS if term != "bias"),
        np.log(seen_volume / boxes.volume),
        np.where(earlier, gaps, 1.5).min(axis=1, initial=1.5),
        np.log(own_priors.size.prod(axis=1)),
        candidates.shape_features[regions],
    ]
    return Selection(beliefs.room, regions, classes, boxes, np.column_stack(evidence))


def without_doubles(confidences: Array, selection: Selection) -> Array:
    """Halves the confidence of an object whose centre lies in a surer one of its class, as a piece of it."""
    boxes, classes = selection.boxes, selection.classes
    holds = (beyond_sides(boxes, boxes.center) < 0).all(axis=2) & (classes[:, None] == classes)
    return confidences / (1 + (holds & (confidences[:, None] > confidences)).any(axis=0))


def _with_votes(boxes: Boxes, candidates: Candidates, regions: Array, rows: Array) -> Boxes:
    """Some footprints moved part of the way to the heads' votes, whose errors are not those of the depth."""
    center, size, sides = boxes.center.copy(), boxes.size.copy(), candidates.voted_sizes[regions, :2]
    sides = np.where(size[:, :1] >= size[:, 1:2], sides, sides[:, ::-1])
    center[rows, :2] += _CENTER_VOTE * (candidates.voted_centers[regions] - center)[rows, :2]
    size[rows, :2] *= (sides / size[:, :2])[rows] ** _SIZE_VOTE
    return Boxes(center, size, boxes.yaw)
