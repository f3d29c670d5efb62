"""Training examples for the heads. The backbone is frozen, so its tokens are computed once for each view."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.frame import Frame
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.geometry.upright import upright_rotation
from scene_describer.perception.network.backbone import Backbone
from scene_describer.perception.network.channels import SURFACE_PER_PATCH, TOKEN_WIDTH, geometry_input
from scene_describer.research.training.vision.annotation import UNLABELLED, Annotation, on_cells
from scene_describer.research.training.vision.augment import (
    close_view,
    degrade,
    random_view,
    warp_frame,
    warp_labels,
)
from scene_describer.research.training.vision.caching import cached_array
from scene_describer.research.training.vision.screens import with_lit_screens
from scene_describer.research.training.vision.viewpoints import redrawn_with_sources, steep_motion

GRID = (24, 32)

_COARSE_GRID, _COARSE_EVERY = (15, 20), 3
"""The backbone sees one altered view in so many as the preset `fast` shows it."""
_CYCLE, _STEEP_VIEW, CLOSE_VIEW = 4, 2, 3
"""NYU was filmed from eye level and across the room. Of every four views, one looks down and one is near."""
_STEEP_SHARE = 0.7
_RESIZED_CHANNELS = 64  # OpenCV takes only so many at once.
_MAX_CLOSE_UP_LENGTH = 1.3  # Metres.
_MIN_CLOSE_UP_SHARE = 0.004  # Of the image.
_SCREEN_WEIGHT = 60  # A screen is what a camera at a desk sees most of.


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


def make_examples(
    annotation: Annotation, numbers: Iterable[int], backbone: Backbone, cache: Path
) -> list[Example]:
    frame, examples = annotation.source.read(), []
    for number in numbers:
        altered, _, view = make_view(frame, annotation, number)
        examples.append(Example(view, *cached_tokens(altered.color, number > 0, backbone, cache)))
    return examples


def cached_tokens(color: Array, altered: bool, backbone: Backbone, cache: Path) -> tuple[Array, Array]:
    """With the image vector. They stay in `cache`, on disk, where an interrupted run finds them again."""
    digest = hashlib.sha256(color.data).hexdigest()[:24]
    grid = _COARSE_GRID if altered and int(digest, 16) % _COARSE_EVERY == 0 else GRID
    stored = cached_array(cache / f"{digest}.npy", partial(_encoded, color, backbone, grid))
    return stored[:-TOKEN_WIDTH].reshape(*GRID, -1), stored[-TOKEN_WIDTH:]


def _encoded(color: Array, backbone: Backbone, grid: tuple[int, int]) -> Array:
    tokens, image_vector = backbone.encode(color, grid)
    if grid != GRID:  # As the heads enlarge them.
        layers = np.split(tokens, tokens.shape[2] // _RESIZED_CHANNELS, axis=2)
        tokens = np.dstack([cv2.resize(each, GRID[::-1], interpolation=cv2.INTER_CUBIC) for each in layers])
    return np.append(tokens, image_vector)


def make_view(frame: Frame, annotation: Annotation, number: int) -> tuple[Frame, Cells, View]:
    """View 0 is the frame as it is; every other number alters it in its own repeatable way."""
    up, floor = annotation.cells.rotation[2].copy(), annotation.layout.floor
    classes, instances, boxes = annotation.classes, annotation.instances, annotation.boxes
    random = np.random.default_rng([number, *frame.name.encode()])
    steep = number % _CYCLE == _STEEP_VIEW and random.random() < _STEEP_SHARE
    if steep and (motion := steep_motion(frame, up, floor, random)) is not None:
        frame, sources = redrawn_with_sources(frame, motion, frame.camera)
        classes, instances = _fetched(classes, sources, UNLABELLED), _fetched(instances, sources, 0)
        up = motion[:3, :3] @ up
        turn = upright_rotation(up) @ motion[:3, :3] @ annotation.cells.rotation.T
        shift = upright_rotation(up) @ motion[:3, 3]
        boxes = Boxes(boxes.center @ turn.T + shift, boxes.size, boxes.yaw + np.arctan2(*turn[1::-1, 0]))
        floor += shift[2]
    elif number:
        close = number % _CYCLE == CLOSE_VIEW or (number % _CYCLE == _STEEP_VIEW and annotation.screens.any())
        warp = _close_up(annotation, random) if close else None
        warp = random_view(frame.camera.width, frame.camera.height, random) if warp is None else warp
        frame = warp_frame(frame, warp)
        classes, instances = warp_labels(classes, warp, UNLABELLED), warp_labels(instances, warp)
        mirror = np.sign(warp[0, 0])
        up[0] *= mirror
        boxes = Boxes(boxes.center * (mirror, 1, 1), boxes.size, boxes.yaw * mirror)
    if number:
        screens = (instances == row + 1 for row in np.flatnonzero(annotation.screens))
        frame = degrade(with_lit_screens(frame, screens, random), random)
    surface = sample_surface(
        frame.depth, frame.camera, (GRID[0] * SURFACE_PER_PATCH, GRID[1] * SURFACE_PER_PATCH)
    )
    cells = Cells.of(surface, up)
    instances = on_cells(instances, cells.shape)
    centers, sides = np.vstack([np.zeros(3), boxes.center]), np.vstack([np.ones(3), boxes.size])
    sides[:, :2] = np.sort(sides[:, :2], axis=1)[:, ::-1]
    elevations = np.where(cells.measured & annotation.floor_seen, cells.points[:, 2] - floor, np.nan)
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


def _close_up(annotation: Annotation, random: np.random.Generator) -> Array | None:
    """A map of pixels in which one of the smaller objects is large."""
    instances, categories = annotation.instances, annotation.categories
    shares = np.bincount(instances.ravel(), minlength=len(categories) + 1)[1:] / instances.size
    fit = (annotation.boxes.size.max(axis=1) < _MAX_CLOSE_UP_LENGTH) & (shares > _MIN_CLOSE_UP_SHARE)
    if not fit.any():
        return None
    weights = fit * np.where(annotation.screens, _SCREEN_WEIGHT, 1) / np.bincount(categories)[categories]
    return close_view(instances == 1 + random.choice(len(fit), p=weights / weights.sum()), random)


def _fetched(labels: Array, sources: Array, outside: int) -> Array:
    return cv2.remap(labels, sources, None, cv2.INTER_NEAREST, borderValue=outside)  # type: ignore[call-overload]
