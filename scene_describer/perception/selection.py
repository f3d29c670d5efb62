"""From the CRF's beliefs to a list of distinct objects with whole boxes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from scene_describer.arrays import Array
from scene_describer.geometry.completion import SizePriors, complete_boxes, rest_on_supports
from scene_describer.perception.candidates import Candidates
from scene_describer.perception.crf import infer, messages
from scene_describer.perception.potentials import PotentialModels, compute_potentials

_RIVAL_CONTAINMENT = 0.6
VOTE = 0.0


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
    scores = messages(field, beliefs)[1][:, 1:]
    covered, chosen = np.zeros(len(candidates), bool), []
    for region in np.argsort(beliefs.cuboids[:, 0], kind="stable"):
        if not covered[region]:
            chosen.append(region)
            covered |= candidates.containment[region] > _RIVAL_CONTAINMENT
    regions = np.array(chosen, int)
    states = scores[regions].argmax(axis=1)
    classes = candidates.guesses[regions, states]

    extents, own_priors = candidates.extents[regions], priors[classes]
    boxes = rest_on_supports(
        complete_boxes(extents, own_priors, candidates.cells, candidates.layout), own_priors
    )
    boxes[:, :2] += VOTE * (candidates.voted_centers[regions, :2] - boxes[:, :2])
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
