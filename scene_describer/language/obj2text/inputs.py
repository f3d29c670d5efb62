"""What a network reads of a layout and of an image vector, alike in training and on the robot."""

from dataclasses import dataclass

import numpy as np

from scene_describer.arrays import Array
from scene_describer.language.obj2text.layout import CATEGORIES, Layout

MOST_OBJECTS = 32
IMAGE_VECTOR_SIZE = 384
BOX_SIZE = 4

_CATEGORY_INDEX = {category: index for index, category in enumerate(CATEGORIES)}


@dataclass(frozen=True)
class Architecture:
    width: int = 256
    layout: bool = True
    locations: bool = True
    counts: bool = True
    image: bool = False


def largest_objects(layout: Layout) -> Layout:
    """At most MOST_OBJECTS, in their given order."""
    by_size = sorted(range(len(layout)), key=lambda index: -layout[index].area)
    return tuple(layout[index] for index in sorted(by_size[:MOST_OBJECTS]))


def layout_inputs(layout: Layout, architecture: Architecture) -> tuple[Array, Array]:
    """Each object's category index, and its box."""
    if not architecture.counts:
        layout = tuple({thing.category: thing for thing in layout}.values())
    layout = largest_objects(layout)
    categories = np.array([_CATEGORY_INDEX[thing.category] for thing in layout], dtype=np.int64)
    boxes = np.array([thing.box for thing in layout], dtype=np.float32).reshape(-1, 4)
    return categories, boxes


def image_inputs(image_vector: Array) -> Array:
    return (image_vector / max(float(np.linalg.norm(image_vector)), 1e-6)).astype(np.float32)
