"""Model-labelled objects and their whole boxes, made from class labels and depth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Trait
from scene_describer.geometry.completion import SizePriors, complete_boxes
from scene_describer.geometry.extents import Extents, measure_extents
from scene_describer.geometry.gravity import estimate_up
from scene_describer.geometry.room_layout import Cells, RoomLayout, find_layout, visible_floor
from scene_describer.geometry.surface import sample_surface
from scene_describer.geometry.upright import beyond_sides
from scene_describer.perception.vocabulary import Category, flags, having
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame

UNLABELLED = 255
_SHAPE = (120, 160)
_MIN_CELLS = 4
_USUAL_CAMERA_HEIGHT = 1.3


@dataclass(frozen=True, eq=False)
class Annotation:
    """One frame's objects. `instances` is an image of their 1-based numbers, with 0 where there is none."""

    source: LabelledFrame
    classes: Array
    instances: Array
    categories: Array
    cells: Cells
    layout: RoomLayout
    floor_seen: bool
    boxes: Boxes

    @property
    def masks(self) -> Array:
        return on_cells(self.instances, self.cells.shape) == np.arange(1, len(self.categories) + 1)[:, None]


def on_cells(image: Array, shape: tuple[int, int]) -> Array:
    return cv2.resize(image, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).ravel()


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
    sources: Sequence[LabelledFrame], data: DataSet, categories: Sequence[Category]
) -> tuple[list[Annotation], SizePriors]:
    """Objects and size priors each improve the other, so both are made twice."""
    fragments = [
        find_fragments(source, data, categories) for source in tqdm(sources, "objects", unit="frame")
    ]
    rough = learn_size_priors(fragments, categories)
    priors = learn_size_priors([join_fragments(each, rough, categories) for each in fragments], categories)
    return [join_fragments(each, priors, categories) for each in fragments], priors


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
        source, classes, instances, np.array(found, int), cells, layout, floor_seen, Boxes.stacked([])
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


def join_fragments(annotation: Annotation, priors: SizePriors, categories: Sequence[Category]) -> Annotation:
    """Joins the pieces into which something in front cuts an object, and completes each object's box."""
    annotation = _with_boxes(annotation, priors, categories)
    points, areas = seen_extents(annotation, priors.reach, categories).points, annotation.masks.sum(axis=1)
    touching = _touching(annotation.instances, len(areas))
    owner = np.arange(len(areas))
    order = np.argsort(-areas, kind="stable")
    for rank, piece in enumerate(order):
        category, best = annotation.categories[piece], 0.0
        for larger in order[:rank]:
            if annotation.categories[larger] != category or owner[larger] != larger:
                continue
            if touching[piece, larger] and areas[piece] > 0.1 * areas[larger]:
                continue  # Side by side with nothing between them: the labels call them two objects.
            box = annotation.boxes[larger]
            outside = beyond_sides(box, points[piece])[0]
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
