"""Overlapping candidate regions, grown from seeds by appearance and cut by depth edges."""

import numpy as np
from scipy.special import expit

from scene_describer.core.arrays import Array
from scene_describer.geometry.room_layout import Cells, cell_counts
from scene_describer.geometry.surface import connected
from scene_describer.perception.network.channels import EMBEDDING, MEMBER_RADIUS, OFFSET, SEED, TIGHTNESS

MAX_REGIONS = 64  # The CRF's cost grows with the square of this.
_MAX_SEEDS = 40
_MIN_CELLS = 3  # Fewer give no extent to measure.
_MIN_SEED_SCORE = 0.1  # The IoU that the heads expect of the region, times their belief in its class.
_MIN_CLASS_SHARE = 0.25  # The likeliest class's mean probability under which no label would be sure.
_LOOSE = 1.45  # Times the member radius: a second, wider region for objects that the first cuts short.
_JOIN = 0.08  # The step in log depth under which neighbouring cells are of one surface.
_DUPLICATE_IOU = 0.8  # Regions that overlap more would give the same cuboid.


def propose_regions(probabilities: Array, cues: Array, cells: Cells, is_object: Array) -> tuple[Array, ...]:
    """A (regions, cells) mask, the most promising first, and its `mask_overlaps`."""
    objects = probabilities * is_object.astype(np.float32)
    share, likeliest = probabilities @ is_object, objects.argmax(axis=1)
    peak = objects[np.arange(len(objects)), likeliest]
    pieces = connected_pieces(np.where(share > 0.4, likeliest, -1), cells)
    masks = np.concatenate([_grown(objects, share, peak, cues, cells), pieces])
    areas = cell_counts(masks)
    masks = masks[(areas >= _MIN_CELLS) & (masks @ peak > _MIN_CLASS_SHARE * areas)]
    iou, containment = mask_overlaps(masks)
    kept = np.flatnonzero(~np.triu(iou > _DUPLICATE_IOU, 1).any(axis=0))[:MAX_REGIONS]
    return masks[kept], iou[np.ix_(kept, kept)], containment[np.ix_(kept, kept)]


def mask_overlaps(masks: Array) -> tuple[Array, Array]:
    """For each pair, the shared cells over their union, and over the smaller of the two."""
    weights = masks.astype(np.float32)
    shared = weights @ weights.T
    areas = shared.diagonal()
    return shared / (areas[:, None] + areas - shared), shared / np.minimum(areas[:, None], areas)


def pixel_boxes(
    masks: Array, shape: tuple[int, int], image_size: tuple[int, int]
) -> list[tuple[int, int, int, int]]:
    """Each region's left, top, width and height, in an image's pixels."""
    images, edges = masks.reshape(-1, *shape), []
    for axis, pixels in zip((1, 2), image_size, strict=True):
        running = images.sum(axis=axis, dtype=np.uint16).cumsum(axis=1)
        # A stray cell or two must not stretch the box.
        share, count = running / running[:, -1:], running.shape[1]
        first, last = (share <= 0.01).sum(axis=1), (share < 0.99).sum(axis=1)
        edges += [(first * pixels // count).tolist(), (-(-(last + 1) * pixels // count)).tolist()]
    return [(left, top, right - left, bottom - top) for left, right, top, bottom in zip(*edges, strict=True)]


def _grown(objects: Array, share: Array, peak: Array, cues: Array, cells: Cells) -> Array:
    """Cells that agree on their object's look and centre, even with something else in between."""
    candidates = np.flatnonzero(share > 0.25)
    cues, likeness = cues.take(candidates, 0), np.sqrt(objects.take(candidates, 0))
    as_seed, as_member = _distance_factors(cells.points.take(candidates, 0) + cues[:, OFFSET], cues)
    scores = expit(cues[:, SEED]) * np.sqrt(share * peak)[candidates]
    tight, loose = np.zeros((2, _MAX_SEEDS, len(share)), bool)
    count = 0
    while count < _MAX_SEEDS and len(scores) and scores[seed := scores.argmax()] > _MIN_SEED_SCORE:
        distances = as_seed[seed] @ as_member
        (near,) = (distances < (_LOOSE * MEMBER_RADIUS) ** 2).nonzero()
        near = near[likeness.take(near, axis=0) @ likeness[seed] > 0.45 * share[candidates[seed]]]
        members = near[distances[near] < MEMBER_RADIUS**2]
        fresh = np.count_nonzero(scores[members]) > 0.2 * len(members)
        scores[members], scores[seed] = 0, 0
        if fresh:
            tight[count, candidates[members]] = True
            loose[count, candidates[near]] = len(members) >= 5 * _MIN_CELLS
            count += 1
    return np.concatenate([tight[:count], loose[:count]])


def _distance_factors(centers: Array, cues: Array) -> tuple[Array, Array]:
    """Two matrices whose product holds the squared distance from each seed (row) to each cell (column)."""
    tightness, embeddings = np.exp(np.clip(cues[:, TIGHTNESS], -3, 4)), cues[:, EMBEDDING]
    center_squares, squares = (np.einsum("nk,nk->n", part, part) for part in (centers, embeddings))
    ones = np.ones_like(squares)
    constant = tightness * center_squares + squares
    as_seed = [-2 * tightness * centers.T, -2 * embeddings.T, tightness, ones, constant]
    return np.vstack(as_seed).T, np.vstack([centers.T, embeddings.T, center_squares, squares, ones])


def connected_pieces(classes: Array, cells: Cells) -> Array:
    """The pieces of each class that hang together in space, largest first. A negative class is none."""
    pieces = connected(classes.reshape(cells.shape), np.log(cells.widths).reshape(cells.shape), _JOIN)
    sizes = np.bincount(pieces)[1:]
    largest = np.argsort(-sizes, kind="stable")[:16]
    return pieces == 1 + largest[sizes[largest] >= 4 * _MIN_CELLS, None]
