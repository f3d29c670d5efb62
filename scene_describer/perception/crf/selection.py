"""From the CRF's beliefs to the regions that it keeps, each with its class."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.perception.crf.inference import cuboid_scores, infer
from scene_describer.perception.crf.potentials import CUBOID_TERMS, TERMS, PotentialModels, compute_potentials
from scene_describer.perception.cuboids.candidates import Candidates

_RIVAL_CONTAINMENT = 0.6  # Regions that share more of the smaller are of one object.


@dataclass(frozen=True, eq=False)
class Selection:
    """Beliefs about the room, and then one row per region, the surest first."""

    room_beliefs: Array
    regions: Array
    classes: Array
    evidence: Array
    """The CRF's scores, for the confidence."""


def select_regions(
    candidates: Candidates, room_evidence: Array, models: PotentialModels, weights: Array, exact: bool = False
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
    evidence = [
        scores[regions, states],
        np.log(softmax(scores[regions], axis=1).max(axis=1)),
        # A term without weight has no say in the confidence either.
        *(
            potentials.cuboids[term][regions, states] * bool(weights[TERMS.index(term)])
            for term in CUBOID_TERMS[1:]
        ),
    ]
    return Selection(beliefs.room, regions, candidates.guesses[regions, states], np.column_stack(evidence))
