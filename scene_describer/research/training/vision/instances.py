"""Model-labelled objects and their whole boxes, made from class labels and depth."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Trait
from scene_describer.geometry.completion import SizePriors, complete_boxes
from scene_describer.geometry.extents import Extents, measure_extents
from scene_describer.geometry.gravity import estimate_up
from scene_describer.geometry.room_layout import Cells, find_layout, visible_floor
from scene_describer.geometry.surface import sample_surface
from scene_describer.geometry.upright import beyond_sides
from scene_describer.perception.cuboids.parts import stacked_parts
from scene_describer.perception.vocabulary import Category, flags, having
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame
from scene_describer.research.training.vision.annotation import UNLABELLED, Annotation, on_cells
from scene_describer.research.training.vision.mask_teacher import MaskTeacher
from scene_describer.research.training.vision.scans import Scan, with_scanned_sizes

_SHAPE = (120, 160)
_MIN_CELLS = 4
_USUAL_CAMERA_HEIGHT = 1.3
_MIN_CUT_LENGTH = 0.5  # Metres. What is smaller is seldom seen on both sides of something else.


def class_image(source: LabelledFrame, data: DataSet, categories: Sequence[Category]) -> Array:
    """Each pixel's row in the vocabulary."""
    coarse, fine = np.full(65536, UNLABELLED, np.uint8), np.full(65536, UNLABELLED, np.uint8)
    for index, category in enumerate(categories):
        if category.fine_classes:
            fine[[data.ids894[name] for name in category.fine_classes if name in data.ids894]] = index
        elif category.class40 in data.ids40:
            coarse[data.ids40[category.class40]] = index
    fine_image = fine[source.label894()]
    return np.where(fine_image == UNLABELLED, coarse[source.label40()], fine_image)


def annotate(
    sources: Sequence[LabelledFrame],
    data: DataSet,
    categories: Sequence[Category],
    scans: Sequence[Scan] = (),
    teacher: MaskTeacher | None = None,
) -> tuple[list[Annotation], SizePriors]:
    """Objects and size priors each improve the other, so both are made twice."""
    fragments = [find_fragments(one, data, categories) for one in tqdm(sources, "objects", unit="frame")]
    taught = [
        ask_about_pieces(each, teacher) if teacher else None
        for each in tqdm(fragments, "masks", unit="frame", disable=not teacher)
    ]
    annotations = fragments
    for _ in range(2):
        priors = with_scanned_sizes(learn_size_priors(annotations, categories), scans, categories)
        annotations = [
            join_fragments(each, priors, categories, same)
            for each, same in zip(fragments, taught, strict=True)
        ]
    return annotations, priors


def find_fragments(source: LabelledFrame, data: DataSet, categories: Sequence[Category]) -> Annotation:
    """NYU leaves a thin unlabelled line between objects, so a connected piece of a class is of one object."""
    frame, classes = source.read(), class_image(source, data, categories)
    surface = sample_surface(frame.depth, frame.camera, _SHAPE)
    cells = Cells.of(surface, estimate_up(surface), stride=1)
    cell_classes = on_cells(classes, cells.shape)
    floor_cells, wall_cells = (
        np.append(flags(categories, [label]), [False] * 256)[cell_classes] for label in ("floor", "wall")
    )
    lowest = np.quantile(cells.points[:, 2], 0.01)
    layout = find_layout(cells, floor_cells, wall_cells, min(float(lowest), -_USUAL_CAMERA_HEIGHT))

    instances = np.zeros(classes.shape, np.uint16)
    found: list[int] = []
    for index in np.unique(cell_classes):
        if index != UNLABELLED and categories[index].name:
            _, pieces = cv2.connectedComponents(
                (classes == index).astype(np.uint8), connectivity=4, ltype=cv2.CV_16U
            )
            sizes = np.bincount(on_cells(pieces, cells.shape))
            large = 1 + np.flatnonzero(sizes[1:] >= _MIN_CELLS)
            numbers = np.zeros(pieces.max() + 1, np.uint16)
            numbers[large] = len(found) + 1 + np.arange(len(large))
            instances += numbers[pieces]
            found += [index] * len(large)
    floor_seen = visible_floor(cells, floor_cells) is not None
    return Annotation(
        source,
        classes,
        instances,
        np.array(found, int),
        cells,
        layout,
        floor_seen,
        Boxes.stacked([]),
        categories,
    )


def seen_extents(annotation: Annotation, reach: Array, categories: Sequence[Category]) -> Extents:
    see_through = having(categories, Trait.SEE_THROUGH)[annotation.categories]
    return measure_extents(
        annotation.masks, annotation.cells, annotation.layout, reach[annotation.categories], see_through
    )


def learn_size_priors(annotations: Sequence[Annotation], categories: Sequence[Category]) -> SizePriors:
    """Each class's usual size. Larger examples weigh more, since a hidden part only makes one look small."""
    classes = np.concatenate([annotation.categories for annotation in annotations])
    widths, areas = np.concatenate([_apparent_size(annotation) for annotation in annotations]).T

    def per_class(values: Array, level: float, default: float, usable: Array | bool = True) -> Array:
        levels = np.full(len(categories), default)
        for index in np.unique(classes[np.broadcast_to(usable, classes.shape)]):
            members = (classes == index) & usable
            weights = np.minimum(areas[members], np.quantile(areas[members], 0.75))
            order = np.argsort(values[members])
            levels[index] = values[members][
                order[weights[order].cumsum().searchsorted(level * weights.sum())]
            ]
        return levels

    # Depth smears along the ray at every edge, so only widths across the ray can bound a class.
    reach = per_class(widths, 0.85, 1.0)
    rows = []
    for annotation in annotations:
        extents = seen_extents(annotation, reach, categories)
        sides = np.sort((extents.high - extents.low)[:, :2], axis=1)
        heights = np.column_stack([extents.low[:, 2], extents.high[:, 2]]) - annotation.layout.floor
        rows.append(np.column_stack([sides, heights, np.full(len(sides), annotation.floor_seen)]))
    short, long, bottom, top, floor_seen = np.concatenate(rows).T
    stands = per_class(bottom, 0.4, 1.0, floor_seen > 0) < 0.25
    height = np.where(stands, per_class(top, 0.5, 0.3), per_class(top - bottom, 0.5, 0.3))
    size = np.column_stack([per_class(long, 0.6, 0.3), per_class(short, 0.8, 0.3), height])
    return SizePriors(
        np.maximum(size, 0.02),
        reach,
        stands,
        flags(categories, ("chair",)),
        flags(categories, ("table", "desk")),
    )


def _apparent_size(annotation: Annotation) -> Array:
    """Each object's width across the view and its area, in metres."""
    cells, sizes = annotation.cells, []
    for mask in annotation.masks:
        width = np.median(cells.widths[mask])
        sizes.append(((np.ptp(np.flatnonzero(mask) % cells.shape[1]) + 1) * width, mask.sum() * width**2))
    return np.array(sizes).reshape(-1, 2)


def join_fragments(
    annotation: Annotation, priors: SizePriors, categories: Sequence[Category], taught: Array | None = None
) -> Annotation:
    """Joins the pieces into which something in front cuts an object, and completes each object's box.

    `taught` holds the pairs that are one object to the teacher.
    """
    annotation = _with_boxes(annotation, priors, categories)
    extents, areas = seen_extents(annotation, priors.reach, categories), annotation.masks.sum(axis=1)
    side_by_side = _side_by_side(annotation)
    same = stacked_parts(extents.boxes, annotation.kinds) | (False if taught is None else taught | taught.T)
    owner = np.arange(len(areas))
    order = np.argsort(-areas, kind="stable")
    for rank, piece in enumerate(order):
        category, best = annotation.categories[piece], 0.0
        for larger in order[:rank]:
            if annotation.categories[larger] != category or owner[larger] != larger:
                continue
            if same[piece, owner == larger].any():
                owner[piece] = larger
                break
            if side_by_side[piece, larger]:
                continue
            box = annotation.boxes[larger]
            outside = beyond_sides(box, extents.points[piece])[0]
            room = np.clip(priors.reach[category] - box.size[:2], 0.05, 0.3 * priors.size[category, 0] + 0.05)
            slack = np.append(0.6 * room, 0.3 * box.height)
            inside = (outside < slack).all(axis=1).mean()
            if inside > max(best, 0.6):
                owner[piece], best = larger, inside
    kept, numbers = np.unique(owner, return_inverse=True)
    instances = np.append(0, numbers + 1).astype(np.uint16)[annotation.instances]
    return _with_boxes(
        replace(annotation, instances=instances, categories=annotation.categories[kept]), priors, categories
    )


def _with_boxes(annotation: Annotation, priors: SizePriors, categories: Sequence[Category]) -> Annotation:
    extents = seen_extents(annotation, priors.reach, categories)
    return replace(
        annotation,
        boxes=complete_boxes(extents, priors[annotation.categories], annotation.cells, annotation.layout),
    )


def _touching(instances: Array, count: int) -> Array:
    """Which pieces lie side by side along more than a corner."""
    contact = np.zeros((count + 1, count + 1), int)
    for first, second in ((instances[:, :-6], instances[:, 6:]), (instances[:-6], instances[6:])):
        differ = first != second
        np.add.at(contact, (first[differ], second[differ]), 1)
    return (contact + contact.T)[1:, 1:] > 30


def ask_about_pieces(annotation: Annotation, teacher: MaskTeacher) -> Array:
    """Which pieces are one object to the teacher, of those that the labels and the depth leave in doubt."""
    kinds = annotation.kinds
    lengths = np.array([0 if kind.has(Trait.UNCOUNTED) else max(kind.size or [0]) for kind in kinds])
    middles = np.reshape([np.median(annotation.cells.points[mask], 0) for mask in annotation.masks], (-1, 3))
    unclear = (
        (annotation.categories[:, None] == annotation.categories)
        & (lengths >= _MIN_CUT_LENGTH)
        & (np.linalg.norm(middles[:, None] - middles, axis=2) < lengths)
        & ~_side_by_side(annotation)
        & ~np.eye(len(kinds), dtype=bool)
    )
    color = annotation.source.read().color
    return teacher.same_object(color, annotation.classes, annotation.instances, unclear)


def _side_by_side(annotation: Annotation) -> Array:
    """Pairs of sizeable pieces with nothing between them, which the labels thus call two objects."""
    areas = annotation.masks.sum(axis=1)
    comparable = np.minimum(areas[:, None], areas) > 0.1 * np.maximum(areas[:, None], areas)
    return _touching(annotation.instances, len(areas)) & comparable
