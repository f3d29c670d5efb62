"""What a network reads of a layout and of an image vector, alike in training and on the robot."""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.language.captions.object_layout import CATEGORIES, Layout

MOST_OBJECTS = 32
IMAGE_VECTOR_SIZE = 384

_CATEGORY_INDEX = {category: index for index, category in enumerate(CATEGORIES)}


@dataclass(frozen=True)
class Architecture:
    width: int = 256
    layout: bool = True
    locations: bool = True
    counts: bool = True
    image: bool = False
    ranked: bool = False
    """Objects come smallest first, with their ranks, and the decoder is reminded of them at every word."""

    @property
    def box_size(self) -> int:
        return 13 if self.ranked else 4


def largest_objects(layout: Layout) -> Layout:
    """At most MOST_OBJECTS, in their given order."""
    by_size = sorted(range(len(layout)), key=lambda index: -layout[index].area)
    return tuple(layout[index] for index in sorted(by_size[:MOST_OBJECTS]))


def layout_inputs(layout: Layout, architecture: Architecture) -> tuple[Array, Array]:
    """Each object's category index, and the `box_size` features of its box."""
    if not architecture.counts:
        layout = tuple({thing.category: thing for thing in layout}.values())
    layout = largest_objects(layout)
    if architecture.ranked:
        layout = tuple(sorted(layout, key=lambda thing: thing.area))
    categories = np.array([_CATEGORY_INDEX[thing.category] for thing in layout], dtype=np.int64)
    boxes = np.array([thing.box for thing in layout], dtype=np.float32).reshape(-1, 4)
    return categories, _with_ranks(categories, boxes) if architecture.ranked else boxes


def image_inputs(image_vector: Array) -> Array:
    return (image_vector / max(float(np.linalg.norm(image_vector)), 1e-6)).astype(np.float32)


def _with_ranks(categories: Array, boxes: Array) -> Array:
    """An LSTM counts and compares badly, so that is done for it."""
    left, top, width, height = boxes.T
    area = width * height
    alike, larger = categories[:, None] == categories, area[:, None] < area
    log_width, log_height = np.log(width + 0.01), np.log(height + 0.01)
    shares = np.stack([left, top, left + width, top + height, width, height, np.sqrt(area)], axis=1)
    others = [
        log_width + log_height + 3,
        log_width - log_height,
        np.abs(left + width / 2 - 0.5) * 4,
        np.log(alike.sum(axis=1)),
        np.log1p(larger.sum(axis=1)),
        np.log1p((alike & larger).sum(axis=1)),
    ]
    return np.column_stack([4 * shares - 2, *others]).astype(np.float32)
