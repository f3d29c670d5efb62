"""Frames whose things are known, after the network's pass: rendered ones, real table tops, and rooms."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load_file, save_file

from scene_describer.core.arrays import Array, as_vector
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.perception.parser import VisualParser
from scene_describer.perception.things.segmentation import Oversegmentation, class_groups, oversegment
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame
from scene_describer.research.datasets.table_tops import TableTop, read_table_tops
from scene_describer.research.rendering.table_tops import render_table_top

UNKNOWN, ROOM = 0, 1
"""In an image of instances. Things are numbered from 2."""

Maker = Callable[[], tuple[Frame, Array]]
_NOT_LOOSE = ("wall", "floor", "ceiling", "floor mat", "person", "otherstructure", "otherfurniture")


def makers(rooms: DataSet, table_tops: Path, rendered: int) -> Iterator[tuple[str, Maker]]:
    """Each example's name, whose first word is its source, and the function that makes it."""
    for top in read_table_tops(table_tops, "learn*"):
        for mirrored in (False, True):
            yield f"real-{top.frame.name}-{mirrored:d}", partial(_table_top, top, mirrored)
    frames = rooms.frames("train")
    photographs = [frame.read().color[50:-20, 50:-50] for frame in frames[:: len(frames) // 60 + 1]]
    for seed in range(rendered):
        yield f"rendered-{seed}", partial(render_table_top, np.random.default_rng(seed), photographs)
    for frame in frames[::2]:
        yield f"room-{frame.name}", partial(_room, frame, rooms)


def cached_example(make: Maker, file: Path, parser: VisualParser) -> tuple[Oversegmentation, Array] | None:
    """Its superpixels, and the true instance of each pixel of their grid."""
    if not file.exists():
        frame, instances = make()
        encoded = parser.see(frame, parser.orient(frame))  # All of them are upright.
        arrays = {
            "color": frame.color,
            "depth": frame.depth,
            "camera": np.array(astuple(frame.camera)[2:6]),
            "up": encoded.cells.rotation[2],
            "tokens": encoded.output.tokens.astype(np.float16),
            "groups": (encoded.output.probabilities @ class_groups(parser.models.categories)).reshape(
                *encoded.cells.shape, -1
            ),
            "instances": instances,
        }
        file.parent.mkdir(parents=True, exist_ok=True)
        save_file({name: np.ascontiguousarray(values) for name, values in arrays.items()}, file)
    stored = load_file(file)
    depth, (rows, columns, _) = stored["depth"], stored["groups"].shape
    if file.name.startswith("rendered"):
        depth = _with_dropouts(
            depth, stored["instances"], np.random.default_rng(zlib.crc32(file.name.encode()))
        )
    frame = Frame(stored["color"], depth, Camera(depth.shape[1], depth.shape[0], *stored["camera"].tolist()))
    cells = Cells.of(sample_surface(depth, frame.camera, (2 * rows, 2 * columns)), stored["up"])
    if (pieces := oversegment(frame, cells, stored["tokens"].astype(np.float32), stored["groups"])) is None:
        return None
    return pieces, cv2.resize(
        stored["instances"], pieces.relief.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
    ).ravel()


def _with_dropouts(depth: Array, instances: Array, random: np.random.Generator) -> Array:
    """Real cameras lose the depth along edges, and in patches on shiny and black things."""
    blotches = cv2.resize(
        random.standard_normal((24, 32), dtype=np.float32), depth.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    shiny = (random.random(256) < 0.25) & (np.arange(256) > ROOM)
    edges = (
        cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((int(random.integers(1, 5)),) * 2, np.uint8))
        > 0.03
    )
    lost = (shiny[instances] & (blotches > 0.5)) | (edges & (blotches < 0.8))
    return np.where(lost, np.float32(0), depth)


def _table_top(top: TableTop, mirrored: bool) -> tuple[Frame, Array]:
    frame, instances = top.frame, top.instances
    assert instances is not None
    if mirrored:
        frame = replace(frame, color=cv2.flip(frame.color, 1), depth=cv2.flip(frame.depth, 1))
        instances = cv2.flip(instances, 1)
    table = frame.camera.back_project(frame.depth)[(instances == ROOM) & (frame.depth > 0)]
    normal = np.linalg.eigh(np.cov(table.T))[1][:, 0]
    return replace(frame, up_hint=as_vector(normal * -np.sign(normal @ table[0]))), instances


def _room(source: LabelledFrame, data: DataSet) -> tuple[Frame, Array]:
    """A connected piece of a fine class stands in for an instance."""
    fixed = [
        number
        for name, number in data.ids40.items()
        if name in _NOT_LOOSE or kind_of(name).has(Trait.FURNISHING)
    ]
    coarse, fine = source.label40(), source.label894()
    instances = np.where(np.isin(coarse, fixed), ROOM, UNKNOWN).astype(np.uint16)
    loose = (coarse > 0) & (instances != ROOM)
    for number in np.unique(fine[loose]):
        pieces = cv2.connectedComponents((loose & (fine == number)).astype(np.uint8), connectivity=4)[1]
        instances[pieces > 0] = pieces[pieces > 0] + max(instances.max(), ROOM)
    return source.read(), instances
