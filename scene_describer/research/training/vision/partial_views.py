"""Training examples from frames with partial labels."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.perception.network.backbone import Backbone
from scene_describer.perception.network.channels import SURFACE_PER_PATCH, geometry_input
from scene_describer.research.training.vision.annotation import on_cells
from scene_describer.research.training.vision.augment import degrade, random_view, warp_frame, warp_labels
from scene_describer.research.training.vision.partial_labels import PartialLabels
from scene_describer.research.training.vision.views import GRID, cached_tokens

_SIZE = (640, 480)
_COLOR_CHANNELS = 3  # The last of the geometry's.
_LEVEL = (0.0, -1.0, 0.0)


@dataclass(frozen=True, eq=False)
class PartialView:
    """Targets have one row for each cell."""

    geometry: Array
    points: Array
    instances: Array
    """All 0 for a photograph: without points, its cells cannot vote for a centre."""
    allowed: Array
    """(cells, classes)"""


@dataclass(frozen=True, eq=False)
class PartialExample:
    view: PartialView
    tokens: Array
    image_vector: Array


def make_partial_example(
    labels: PartialLabels, number: int, backbone: Backbone, cache: Path
) -> PartialExample:
    frame, view = make_partial_view(labels, number)
    return PartialExample(view, *cached_tokens(frame.color, number > 0, backbone, cache))


def make_partial_view(labels: PartialLabels, number: int) -> tuple[Frame, PartialView]:
    """View 0 is the frame, cut to the heads' proportions; every other number alters it in its own way."""
    random = np.random.default_rng([number, *labels.frame.name.encode()])
    warp = _filling(labels.objects)
    if number:
        warp = random_view(*_SIZE, random) @ np.vstack([warp, (0, 0, 1)])
    frame = warp_frame(labels.frame, warp, _SIZE)
    frame = degrade(frame, random) if number else frame
    up = np.array(_LEVEL) if labels.up is None else labels.up * (np.sign(warp[0, 0]), 1, 1)
    shape = GRID[0] * SURFACE_PER_PATCH, GRID[1] * SURFACE_PER_PATCH
    cells = Cells.of(sample_surface(frame.depth, frame.camera, shape), up)
    objects = on_cells(warp_labels(labels.objects, warp, size=_SIZE), cells.shape)
    geometry = geometry_input(frame.color, cells).astype(np.float16)
    view = PartialView(geometry, cells.points, objects.astype(np.int16), labels.allowed[objects])
    if labels.up is None:
        geometry[..., :-_COLOR_CHANNELS] = 0
        view = replace(view, instances=np.zeros_like(view.instances))
    return frame, view


def _filling(objects: Array) -> Array:
    """A map of pixels by which the image fills the view, with its objects as near the middle as may be."""
    size = np.array(objects.shape[::-1])
    zoom = (_SIZE / size).max()
    middle = np.argwhere(objects).mean(axis=0)[::-1] if objects.any() else size / 2
    shift = np.clip(np.divide(_SIZE, 2) - zoom * middle, np.minimum(_SIZE - zoom * size, 0), 0)
    return np.column_stack([zoom * np.eye(2), shift])
