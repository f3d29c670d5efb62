"""The CRF's potentials: those of Lin et al. that help, and others that choose among rival candidates."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.inference import Field
from scene_describer.perception.cuboids.candidates import Candidates
from scene_describer.perception.network.parser_network import NetworkOutput

CUBOID_TERMS = ("bias", "cuboid appearance", "cuboid geometry", "wholeness", "size limits")
PAIR_TERMS = ("overlap", "same place")
TERMS = ("scene appearance", "scene-object", *CUBOID_TERMS, *PAIR_TERMS)

_SIZE_NOISE = 0.05  # Metres.
_MOSTLY_HIDDEN = 0.6  # Of an outline.
_MAX_EXCESS, _IMPOSSIBLE = 1.5, 0.55  # Logs of ratios.


@dataclass(frozen=True, eq=False)
class PotentialModels:
    room: Classifier
    geometry: Classifier
    wholeness: Classifier
    log_frequencies: Array
    limits: Array
    """(classes, measures, 2): the least and the most of `whole_measures` that scans show; NaN if unknown."""
    scene_object: Array
    """The log ratio of how often a room holds a class to how often chance would have it."""


@dataclass(frozen=True, eq=False)
class Potentials:
    """Unweighted, and for the object states only: every potential is zero for the background."""

    room: Array
    room_cuboid: Array
    cuboids: Mapping[str, Array]
    pairs: Mapping[str, Array]

    def field(self, weights: Array) -> Field:
        """`weights` are in the order of TERMS."""
        weight = dict(zip(TERMS, weights.tolist(), strict=True))
        rooms, count, guesses = self.room_cuboid.shape
        states = (count, guesses + 1)
        cuboids, room_cuboid, pairs = np.zeros(states), np.zeros((rooms, *states)), np.zeros(states + states)
        cuboids[:, 1:] = sum(weight[term] * values for term, values in self.cuboids.items())
        room_cuboid[..., 1:] = weight["scene-object"] * self.room_cuboid
        pairs[:, 1:, :, 1:] = sum(weight[term] * values for term, values in self.pairs.items())
        return Field(weight["scene appearance"] * self.room, cuboids, room_cuboid, pairs)


def room_features(output: NetworkOutput) -> Array:
    """What the room is judged from: the image vector, the mean token and the root of each class's area."""
    pooled, areas = (
        np.full(len(rows), 1 / len(rows), np.float32) @ rows
        for rows in (output.tokens.reshape(-1, output.tokens.shape[2]), output.probabilities)
    )
    return np.concatenate([output.image_vector, pooled, np.sqrt(areas)])


def compute_potentials(candidates: Candidates, room_evidence: Array, models: PotentialModels) -> Potentials:
    guesses = candidates.guesses
    rows = np.arange(len(guesses))[:, None]
    by_geometry = models.geometry.log_probabilities(candidates.geometry_features) - models.log_frequencies
    wholeness = models.wholeness.log_odds(candidates.shape_features)
    cuboids = {
        "bias": np.ones(guesses.shape),
        "cuboid appearance": logit(candidates.probabilities[rows, guesses].clip(1e-4, 0.98)),
        "cuboid geometry": by_geometry[rows, guesses].clip(-5, 3),
        "wholeness": np.broadcast_to(wholeness[:, None], guesses.shape),
        "size limits": -_beyond_limits(candidates, models.limits[guesses]),
    }

    def spread(pairwise: Array) -> Array:
        others = (pairwise * ~np.eye(len(guesses), dtype=bool)).astype(np.float32)
        return others[..., None].repeat(guesses.shape[1], axis=2)[:, None]

    sizes = candidates.voted_sizes[:, 0]
    gaps = np.linalg.norm(candidates.voted_centers[:, None] - candidates.voted_centers, axis=2)
    same_class = (guesses[..., None, None] == guesses).astype(np.float32)
    pairs = {
        "overlap": spread(candidates.containment**2 + candidates.iou) * np.ones_like(same_class),
        "same place": spread(np.exp(-((2 * gaps / np.maximum(sizes[:, None], sizes)) ** 2))) * same_class,
    }
    return Potentials(
        models.room.log_probabilities(room_evidence), models.scene_object[:, guesses], cuboids, pairs
    )


def whole_measures(boxes: Boxes, floor: float) -> Array:
    """The logs of the longest side, of the height and of the top's height above the floor."""
    measures = boxes.size.max(axis=1), boxes.height, boxes.top - floor
    return np.log(np.column_stack(measures).clip(0) + _SIZE_NOISE)


def far_too_small(seen: Boxes, cut_off: Array, limits: Array) -> Array:
    """Whether each is in full view, and about half as long as the smallest of its class."""
    return (limits[:, 0, 0] - whole_measures(seen, 0)[:, 0]) * _in_full_view(cut_off) > _IMPOSSIBLE


def _in_full_view(cut_off: Array) -> Array:
    return (1 - cut_off / _MOSTLY_HIDDEN).clip(0)


def _beyond_limits(candidates: Candidates, limits: Array) -> Array:
    """How far each region is from being possible as each guess. What is cut off may be any larger."""
    measures = whole_measures(candidates.extents.boxes, candidates.layout.floor)[:, None]
    in_full_view = _in_full_view(candidates.cut_off)[:, None, None]
    excess = np.fmax(measures - limits[..., 1], 0) + np.fmax(limits[..., 0] - measures, 0) * in_full_view
    return excess.sum(axis=2).clip(max=_MAX_EXCESS)
