"""From the CRF's regions to whole objects: parts joined, bent runs cut, and boxes completed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.geometry.completion import SizePriors, complete_boxes, rest_on_supports
from scene_describer.geometry.extents import Extents, measure_extents
from scene_describer.geometry.room_layout import averaging, cell_counts
from scene_describer.geometry.upright import beyond_sides
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.selection import Selection
from scene_describer.perception.cuboids.candidates import Candidates
from scene_describer.perception.cuboids.parts import owners_of, part_evidence, stacked_parts, tangled_parts
from scene_describer.perception.cuboids.runs import straight_pieces
from scene_describer.perception.vocabulary import Category, same_family

CONFIDENCE_FEATURES = 39
"""Columns of the evidence."""

_CENTER_VOTE, _SIZE_VOTE = 0.45, 0.4  # The heads' share in a footprint; the rest is the depth's.
_CLEAR_FAMILY, _MAX_PENALTY = 0.7, 2.0  # A probability, and log odds.
_BENDS = ("cabinet", "counter", "shelf")


@dataclass(frozen=True, eq=False)
class WholeObjects:
    """One row per object."""

    masks: Array
    classes: Array
    extents: Extents
    cut_off: Array
    boxes: Boxes
    of_family: Array
    """The heads' mean probability that its cells are of its class or a like one."""
    evidence: Array
    """What its confidence is computed from."""


def whole_objects(
    candidates: Candidates,
    selection: Selection,
    joining: Classifier,
    priors: SizePriors,
    categories: Sequence[Category],
) -> WholeObjects:
    cells, layout, regions = candidates.cells, candidates.layout, selection.regions
    kinds = [kind_of(categories[row].name, categories[row].label) for row in selection.classes]
    priors = priors[selection.classes]
    pairs, likeness = part_evidence(candidates, regions, priors)
    same = np.zeros((len(regions),) * 2)
    same[tuple(pairs)] = joining.probability(likeness)
    seen = candidates.extents[regions].boxes
    same[np.triu(stacked_parts(seen, kinds) | tangled_parts(seen, kinds), 1)] = 1
    owners = owners_of(same)

    rows, pieces = [], []
    for row in np.unique(owners):
        own = [candidates.masks[regions[owners == row]].any(axis=0)]
        if kinds[row].is_a(*_BENDS):
            own = straight_pieces(own[0], cells, layout.yaw, priors.size[row, 1])
        rows += [row] * len(own)
        pieces += own
    masks = np.array(pieces, bool).reshape(-1, len(cells.points))
    regions, classes, priors = regions[rows], selection.classes[rows], priors[np.array(rows, int)]

    extents = candidates.extents[regions]
    changed = (masks != candidates.masks[regions]).any(axis=1)
    if changed.any():
        see_through = np.array([kinds[row].has(Trait.SEE_THROUGH) for row in rows])
        extents = extents.with_rows(
            changed,
            measure_extents(masks[changed], cells, layout, priors.reach[changed], see_through[changed]),
        )
    boxes = complete_boxes(extents, priors, cells, layout)
    voters = (owners == np.array(rows)[:, None]) * cell_counts(candidates.masks[selection.regions])
    uncut = np.bincount(rows, minlength=len(owners))[rows] == 1
    votes = np.hstack([candidates.voted_centers, candidates.voted_sizes])[selection.regions]
    votes = voters @ votes / voters.sum(axis=1, keepdims=True)
    boxes = rest_on_supports(_with_votes(boxes, votes[:, :3], votes[:, 3:], priors.stands & uncut), priors)

    earlier = (
        np.tri(len(rows), k=-1, dtype=bool) & (classes[:, None] == classes) & np.not_equal.outer(rows, rows)
    )
    gaps = np.linalg.norm(boxes.center[:, None] - boxes.center, axis=2) / boxes.size[:, :2].max(axis=1)
    pooled, areas = candidates.probabilities[regions], cell_counts(masks)
    pooled[changed] = averaging(masks[changed]) @ candidates.cell_probabilities
    of_class = pooled[np.arange(len(rows)), classes]
    of_family = (pooled * same_family(tuple(categories))[classes]).sum(axis=1).clip(0.01, 0.99)
    class_areas = (np.ones(len(cells.points), np.float32) @ candidates.cell_probabilities)[classes] + 1
    evidence = [
        selection.evidence[rows, :-1],
        np.log(extents.boxes.volume / boxes.volume),
        np.where(earlier, gaps, 1.5).min(axis=1, initial=1.5),
        np.log(priors.size.prod(axis=1)),
        candidates.shape_features[regions],
        # Models of format 1 read only the columns above.
        selection.evidence[rows, -1],
        np.log(areas / cell_counts(candidates.masks[regions])),
        logit(of_class.clip(0.01, 0.99)),
        logit(of_family),
        np.log(class_areas),
        np.log(of_class * areas / class_areas + 0.01),
        np.log1p(earlier.sum(axis=1)),
        same[np.ix_(rows, rows)].max(axis=0, initial=0),
        np.log(boxes.size.max(axis=1) / priors.size.max(axis=1)),
    ]
    return WholeObjects(
        masks, classes, extents, candidates.cut_off[regions], boxes, of_family, np.column_stack(evidence)
    )


def with_class_doubt(confidences: Array, of_family: Array) -> Array:
    """However whole a region is, it is often something else if the heads waver between unlike classes."""
    return expit(logit(confidences) - np.clip(logit(_CLEAR_FAMILY) - logit(of_family), 0, _MAX_PENALTY))


def without_doubles(confidences: Array, objects: WholeObjects) -> Array:
    """Halves the confidence of an object whose centre lies in a surer one of its class, as a piece of it."""
    boxes, classes = objects.boxes, objects.classes
    holds = (beyond_sides(boxes, boxes.center) < 0).all(axis=2) & (classes[:, None] == classes)
    return confidences / (1 + (holds & (confidences[:, None] > confidences)).any(axis=0))


def _with_votes(boxes: Boxes, centers: Array, sizes: Array, rows: Array) -> Boxes:
    """Some footprints moved part of the way to the heads' votes, whose errors are not those of the depth."""
    center, size, sides = boxes.center.copy(), boxes.size.copy(), sizes[:, :2]
    sides = np.where(size[:, :1] >= size[:, 1:2], sides, sides[:, ::-1])
    center[rows, :2] += _CENTER_VOTE * (centers - center)[rows, :2]
    size[rows, :2] *= (sides / size[:, :2])[rows] ** _SIZE_VOTE
    return Boxes(center, size, boxes.yaw)
