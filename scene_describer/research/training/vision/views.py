"""Training examples for the heads. The backbone is frozen, so its tokens are computed once for each view."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.frame import Frame
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.perception.network.backbone import Backbone
from scene_describer.perception.network.channels import SURFACE_PER_PATCH, TOKEN_WIDTH, geometry_input
from scene_describer.research.training.vision.augment import degrade, random_view, warp_frame, warp_labels
from scene_describer.research.training.vision.instances import UNLABELLED, Annotation, on_cells

GRID = (24, 32)


@dataclass(frozen=True, eq=False)
class View:
    """Targets have one row for each cell."""

    geometry: Array
    points: Array
    classes: Array
    instances: Array
    offsets: Array
    log_sizes: Array
    elevations: Array
    """NaN where unknown."""
    boxes: Boxes
    """One row for each object of the annotation."""


@dataclass(frozen=True, eq=False)
class Example:
    view: View
    tokens: Array
    image_vector: Array


def make_examples(annotation: Annotation, count: int, backbone: Backbone, cache: Path) -> list[Example]:
    """The tokens stay in `cache`, on disk, where an interrupted run finds them again."""
    frame, examples = annotation.source.read(), []
    for number in range(count):
        altered, _, view = make_view(frame, annotation, number)
        path = cache / f"{hashlib.sha256(altered.color.data).hexdigest()[:24]}.npy"
        stored = cached_array(path, partial(_encoded, altered.color, backbone))
        examples.append(Example(view, stored[:-TOKEN_WIDTH].reshape(*GRID, -1), stored[-TOKEN_WIDTH:]))
    return examples


def cached_array(path: Path, compute: Callable[[], Array]) -> Array:
    if not path.exists():
        unfinished = path.with_suffix(".partial.npy")
        np.save(unfinished, compute().astype(np.float16))
        unfinished.replace(path)
    return np.load(path)


def _encoded(color: Array, backbone: Backbone) -> Array:
    return np.concatenate([part.ravel() for part in backbone.encode(color, GRID)])


def make_view(frame: Frame, annotation: Annotation, number: int) -> tuple[Frame, Cells, View]:
    """View 0 is the frame as it is; every other number alters it in its own repeatable way."""
    classes, instances = annotation.classes, annotation.instances
    up, boxes = annotation.cells.rotation[2].copy(), annotation.boxes
    if number:
        random = np.random.default_rng([number, *frame.name.encode()])
        warp = random_view(frame.camera.width, frame.camera.height, random)
        frame = degrade(warp_frame(frame, warp), random)
        classes, instances = warp_labels(classes, warp, UNLABELLED), warp_labels(instances, warp)
        mirror = np.sign(warp[0, 0])
        up[0] *= mirror
        boxes = Boxes(boxes.center * (mirror, 1, 1), boxes.size, boxes.yaw * mirror)
    surface = sample_surface(
        frame.depth, frame.camera, (GRID[0] * SURFACE_PER_PATCH, GRID[1] * SURFACE_PER_PATCH)
    )
    cells = Cells.of(surface, up)
    instances = on_cells(instances, cells.shape)
    centers, sides = np.vstack([np.zeros(3), boxes.center]), np.vstack([np.ones(3), boxes.size])
    sides[:, :2] = np.sort(sides[:, :2], axis=1)[:, ::-1]
    elevations = np.where(
        cells.measured & annotation.floor_seen, cells.points[:, 2] - annotation.layout.floor, np.nan
    )
    view = View(
        geometry_input(frame.color, cells).astype(np.float16),
        cells.points,
        on_cells(classes, cells.shape),
        instances.astype(np.int16),
        (centers[instances] - cells.points).astype(np.float16),
        np.log(sides[instances]).astype(np.float16),
        elevations.astype(np.float16),
        boxes,
    )
    return frame, cells, view
