"""Overlapping candidate regions, grown from seeds by appearance and cut by depth edges."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from scene_describer.arrays import Array
from scene_describer.geometry.layout import Cells
from scene_describer.perception.network_inputs import EMBEDDING, MEMBER_RADIUS, OFFSET, SEED, TIGHTNESS

MAX_REGIONS = 64
_MAX_SEEDS = 40
_MIN_CELLS = 3
_MIN_SEED_SCORE = 0.1
_MIN_CLASS_SHARE = 0.25
_LOOSE = 1.45
_DUPLICATE_IOU = 0.8


def propose_regions(probabilities: Array, cues: Array, cells: Cells, is_object: Array) -> Array:
    """A (regions, cells) mask, the most promising first."""
    objects = probabilities[:, is_object]
    share = objects.sum(axis=1)
    classes = np.where(share > 0.4, objects.argmax(axis=1), -1)
    masks = np.concatenate([_grown(objects, share, cues, cells), connected_pieces(classes, cells)])
    areas = masks.sum(axis=1)
    masks = masks[(areas >= _MIN_CELLS) & (masks @ objects.max(axis=1) > _MIN_CLASS_SHARE * areas)]
    iou = mask_overlaps(masks)[0]
    return masks[~np.triu(iou > _DUPLICATE_IOU, 1).any(axis=0)][:MAX_REGIONS]


def mask_overlaps(masks: Array) -> tuple[Array, Array]:
    """For each pair, the shared cells over their union, and over the smaller of the two."""
    weights = masks.astype(np.float32)
    shared = weights @ weights.T
    areas = shared.diagonal()
    return shared / (areas[:, None] + areas - shared), shared / np.minimum(areas[:, None], areas)


def pixel_box(mask: Array, image_size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Left, top, width and height in an image's pixels of a (rows, columns) mask."""
    edges = []
    for profile, pixels in zip((mask.sum(axis=0), mask.sum(axis=1)), image_size, strict=True):
        # A stray cell or two must not stretch the box.
        share = profile.cumsum() / profile.sum()
        first, last = share.searchsorted(0.01, "right"), share.searchsorted(0.99)
        edges.append((int(first * pixels // len(profile)), int(-(-(last + 1) * pixels // len(profile)))))
    (left, right), (top, bottom) = edges
    return left, top, right - left, bottom - top


def _grown(objects: Array, share: Array, cues: Array, cells: Cells) -> Array:
    """Cells that agree on their object's look and centre, even with something else in between."""
    candidates = np.flatnonzero(share > 0.25)
    cues, objects = cues[candidates], objects[candidates]
    centers, embeddings = (cells.points[candidates] + cues[:, OFFSET]).T.copy(), cues[:, EMBEDDING].T.copy()
    tightness = np.exp(np.clip(cues[:, TIGHTNESS], -3, 4))
    scores = expit(cues[:, SEED]) * np.sqrt(share[candidates] * objects.max(axis=1, initial=0))
    likeness = np.sqrt(objects)
    tight: list[Array] = []
    loose: list[Array] = []
    while len(tight) < _MAX_SEEDS and scores.max(initial=0) > _MIN_SEED_SCORE:
        seed = int(scores.argmax())
        distances = tightness[seed] * ((centers - centers[:, seed, None]) ** 2).sum(axis=0)
        distances += ((embeddings - embeddings[:, seed, None]) ** 2).sum(axis=0)
        alike = likeness @ likeness[seed] > 0.45 * share[candidates[seed]]
        members = alike & (distances < MEMBER_RADIUS**2)
        fresh = np.count_nonzero(scores[members]) > 0.2 * np.count_nonzero(members)
        scores[members], scores[seed] = 0, 0
        if fresh:
            tight.append(members)
            if np.count_nonzero(members) >= 5 * _MIN_CELLS:
                loose.append(alike & (distances < (_LOOSE * MEMBER_RADIUS) ** 2))
    masks = np.zeros((len(tight) + len(loose), len(share)), bool)
    if tight:
        masks[:, candidates] = tight + loose
    return masks


def connected_pieces(classes: Array, cells: Cells) -> Array:
    """The pieces of each class that hang together in space, largest first."""
    grid = np.arange(len(classes)).reshape(cells.shape)
    first = np.concatenate([grid[:, :-1].ravel(), grid[:-1].ravel()])
    second = np.concatenate([grid[:, 1:].ravel(), grid[1:].ravel()])
    smooth = np.abs(np.log(cells.widths[first] / cells.widths[second])) < 0.08
    joined = smooth & (classes[first] == classes[second]) & (classes[first] >= 0)
    graph = coo_matrix((np.ones(joined.sum(), bool), (first[joined], second[joined])), (len(classes),) * 2)
    pieces = connected_components(graph, directed=False)[1]
    sizes = np.bincount(pieces)
    largest = np.argsort(-sizes, kind="stable")[:16]
    return pieces == largest[sizes[largest] >= 4 * _MIN_CELLS, None]
