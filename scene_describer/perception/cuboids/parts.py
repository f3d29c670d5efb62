"""Which regions are parts of one thing."""

from collections.abc import Sequence

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Kind
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.room_layout import cell_counts
from scene_describer.geometry.upright import turned
from scene_describer.perception.cuboids.candidates import Candidates

PART_FEATURES = 29
"""Columns of `part_evidence`."""

_MIN_LIKENESS = 0.5  # The Bhattacharyya coefficient of two regions' class probabilities.
_POINT_STRIDE = 6
_SAME_THING = 0.65  # Two things taken for one lose an object, which is worse than a doubtful double.
_NEVER_STACKED = ("lamp", "person", "refrigerator", "faucet")
_MAX_STEM = 0.35  # Metres between two parts, where a stem is too thin to be seen or a table hides the waist.
_MAX_LEAF_GAP = 0.05  # Metres.
_MAX_SHARED_HEIGHT = 0.5  # Of the lower of two parts' heights. With more, they stand side by side.


def stacked_parts(boxes: Boxes, kinds: Sequence[Kind]) -> Array:
    """Pairs of one kind that lie over each other, as a lamp's shade and foot do, and no two lamps."""
    names = np.array([kind.name if kind.is_a(*_NEVER_STACKED) else "" for kind in kinds], str)
    radii = boxes.size[:, :2].max(axis=1) / 2
    apart = np.linalg.norm(boxes.center[:, None, :2] - boxes.center[:, :2], axis=2)
    gaps = np.maximum(boxes.bottom[:, None], boxes.bottom) - np.minimum(boxes.top[:, None], boxes.top)
    return (
        (names[:, None] == names)
        & (names != "")
        & (apart < np.maximum(radii[:, None], radii) + 0.5 * np.minimum(radii[:, None], radii))
        & (gaps < _MAX_STEM)
        & (gaps > -_MAX_SHARED_HEIGHT * np.minimum(boxes.height[:, None], boxes.height))
    )


def tangled_parts(boxes: Boxes, kinds: Sequence[Kind]) -> Array:
    """Pairs of foliage that meet. Where one plant ends and the next begins, nobody can tell from outside."""
    leafy = np.array([kind.is_a("plant") for kind in kinds], bool)
    radii = boxes.size[:, :2].mean(axis=1) / 2
    apart = np.linalg.norm(boxes.center[:, None, :2] - boxes.center[:, :2], axis=2) - radii[:, None] - radii
    gaps = np.maximum(boxes.bottom[:, None], boxes.bottom) - np.minimum(boxes.top[:, None], boxes.top)
    return leafy[:, None] & leafy & (np.maximum(apart, gaps) < _MAX_LEAF_GAP)


def part_evidence(candidates: Candidates, regions: Array, priors: SizePriors) -> tuple[Array, Array]:
    """The (earlier, later) pairs of `regions` that are alike and near, and what tells if each is one thing.

    `priors` has one row for each of the `regions`.
    """
    extents, roots = candidates.extents[regions], np.sqrt(candidates.probabilities[regions])
    likeness, seen = roots @ roots.T, extents.boxes
    apart = np.linalg.norm(seen.center[:, None] - seen.center, axis=2)
    near = apart < np.maximum(priors.reach[:, None], (seen.diagonal[:, None] + seen.diagonal) / 2)
    first, second = pairs = np.array(np.nonzero(np.triu(near & (likeness > _MIN_LIKENESS), 1)))

    points, usual = extents.points[:, ::_POINT_STRIDE], priors.size[first]
    squares = np.einsum("rnk,rnk->rn", points, points)
    squares = (
        squares[first, :, None] + squares[second, None] - 2 * points[first] @ points[second].swapaxes(1, 2)
    )
    gaps = np.sqrt(squares.min(axis=(1, 2)).clip(0))
    both = turned(np.concatenate([points[first], points[second]], axis=1), -extents.yaw[first])
    joint = np.ptp(both, axis=1) + 0.02
    joint[:, :2] = np.sort(joint[:, :2], axis=1)[:, ::-1]
    outside = np.abs(turned(points[second] - seen.center[first, None], -seen.yaw[first]))
    outside = (outside - seen.size[first, None] / 2).max(axis=2)
    masks = candidates.masks[regions].reshape(-1, *candidates.cells.shape)
    rims = np.zeros_like(masks)
    rims[:, 1:] |= masks[:, :-1]
    rims[:, :-1] |= masks[:, 1:]
    rims[..., 1:] |= masks[..., :-1]
    rims[..., :-1] |= masks[..., 1:]
    rows, rim_rows = (each.reshape(len(regions), len(candidates.cells.points)) for each in (masks, rims))
    areas, contact = cell_counts(rows), cell_counts(rim_rows[first] & rows[second])

    def difference(values: Array) -> Array:
        return values[regions[first]] - values[regions[second]]

    evidence = [
        likeness[first, second],
        difference(candidates.guesses[:, 0]) == 0,
        np.log(np.linalg.norm(difference(candidates.embeddings), axis=1) + 0.1),
        np.log(np.linalg.norm(difference(candidates.voted_centers), axis=1) / usual[:, 0] + 0.02),
        np.log(gaps / usual[:, 0] + 0.02),
        np.log(joint / usual),
        np.log(joint[:, 0] / priors.reach[first]),
        np.log(joint[:, 0] / (seen.size[first, :2].max(axis=1) + 0.02)),
        (outside < 0.05).mean(axis=1),
        (outside.mean(axis=1) / usual[:, 0]).clip(-0.5, 1),
        candidates.containment[regions[first], regions[second]],
        np.sqrt(contact / np.sqrt(np.minimum(areas[first], areas[second]))),
        np.log(areas[pairs].T),
        np.abs(seen.top[first] - seen.top[second]) / joint[:, 2],
        np.abs(seen.bottom[first] - seen.bottom[second]) / joint[:, 2],
        np.log(seen.height[pairs].T / usual[:, 2:]),
        np.cos(4 * (extents.yaw[first] - extents.yaw[second])),
        candidates.cut_off[regions[pairs]].T,
        np.log(usual),
        *(flag[first] for flag in (priors.stands, priors.is_seat, priors.is_table)),
    ]
    return pairs, np.column_stack(evidence)


def owners_of(same: Array) -> Array:
    """Each region's own number, or that of the earlier one that it is likeliest to be part of.

    `same` holds the probability for each (earlier, later) pair. A part takes in no further parts, so that a
    row of chairs cannot become one by a chain of neighbours.
    """
    owners = np.arange(len(same))
    for part in np.flatnonzero((same > _SAME_THING).any(axis=0)):
        chances = same[:part, part] * (owners[:part] == np.arange(part))
        if chances.max(initial=0) > _SAME_THING:
            owners[part] = chances.argmax()
    return owners
