"""Labelled objects: the 3D-connected parts of a frame's fine labels."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from tqdm import tqdm

from scene_describer.core.arrays import Array, as_vector
from scene_describer.core.boxes import Boxes
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Room, Scene, SceneObject
from scene_describer.geometry.upright import to_cuboid
from scene_describer.perception.vocabulary import Category, read_categories
from scene_describer.pipeline.scene_json import read_scenes, to_json
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame

_STRIDE = 3  # Pixels between the points that are sampled.
_VOXEL = 0.1  # Metres. Points of one class in touching voxels are one object.
_MIN_POINTS = 20  # A smaller part is stray depth at an edge.
_SHELL = ("unlabeled", "wall", "floor", "ceiling")
_ON_FLOOR = frozenset(
    {"bed", "chair", "sofa", "table", "desk", "coffee table", "dresser", "night stand", "toilet", "bathtub"}
    | {"refridgerator", "stove"}
)


def labelled_scenes(data: DataSet, frames: Sequence[LabelledFrame], cache: Path | None = None) -> list[Scene]:
    """Each object's `name` is its fine class, and its `label` is the parser's, if it has one for it."""
    if cache is not None and cache.exists():
        scenes = list(read_scenes(cache))
        if [scene.frame for scene in scenes] == [frame.name for frame in frames]:
            return scenes
    categories = read_categories()
    scenes = [
        _scene(data, frame, categories) for frame in tqdm(frames, desc="labelled objects", disable=None)
    ]
    if cache is not None:
        cache.write_text("".join(json.dumps(to_json(scene)) + "\n" for scene in scenes), encoding="utf-8")
    return scenes


def as_spoken(labelled: Scene, detected: Scene | None = None) -> Scene:
    """Keeps what the parser has a word for. Labels have no attributes, so a detected twin lends its own."""
    names = {category.label: category.name for category in read_categories() if category.name}
    objects = []
    for one in labelled.objects:
        if one.label in names:
            twins = [other for other in (detected.objects if detected else ()) if other.label == one.label]
            twin = max(twins, key=lambda other: _overlap(one, other), default=one)
            twin = twin if _overlap(one, twin) > 0.3 else one
            objects.append(replace(one, name=names[one.label], attributes=twin.attributes))
    return replace(labelled, objects=tuple(objects))


def _scene(data: DataSet, labelled: LabelledFrame, categories: Sequence[Category]) -> Scene:
    if labelled.rotation is None:
        raise InputError(f"frames.csv gives no rotation for frame {labelled.name}")
    frame = labelled.read()
    grid = np.s_[::_STRIDE, ::_STRIDE]
    points = frame.camera.back_project(frame.depth)[grid] @ labelled.rotation.T
    fine = np.where(frame.depth > 0, labelled.label894(), 0)[grid]
    coarse = labelled.label40()[grid]
    on_floor = points[(coarse == data.ids40["floor"]) & (fine > 0), 2]
    floor = float(np.median(on_floor)) if len(on_floor) > 100 else None
    fine_names = {number: name for name, number in data.ids894.items()}
    coarse_names = {number: name for name, number in data.ids40.items()}

    objects: list[SceneObject] = []
    for number in np.unique(fine):
        rows, columns = np.nonzero(fine == number)
        class40 = coarse_names[int(np.bincount(coarse[rows, columns]).argmax())]
        if number == 0 or class40 in _SHELL:
            continue
        name = fine_names[int(number)]
        label = next((one.label for one in categories if name in one.fine_classes), class40)
        for part in _connected_parts(points[rows, columns]):
            box = _fit_box(points[rows[part], columns[part]], floor if label in _ON_FLOOR else None)
            left, top, width, height = cv2.boundingRect(
                np.column_stack([columns[part], rows[part]]) * _STRIDE
            )
            saliency = float(np.sqrt(part.sum() / fine.size))
            cuboid = to_cuboid(Boxes.from_array(box), labelled.rotation)
            objects.append(
                SceneObject(len(objects), label, name, 1.0, saliency, cuboid, (left, top, width, height))
            )
    return Scene(
        labelled.name,
        Room(labelled.room_type, 1.0),
        as_vector(labelled.rotation[2]),
        tuple(objects),
        (frame.camera.width, frame.camera.height),
        None if floor is None else -floor,
    )


def _connected_parts(points: Array) -> Iterator[Array]:
    voxels = ((points - points.min(axis=0)) / _VOXEL).astype(int)
    occupied = np.zeros(voxels.max(axis=0) + 1, bool)
    occupied[tuple(voxels.T)] = True
    parts = ndimage.label(occupied, np.ones((3, 3, 3)))[0][tuple(voxels.T)]
    sizes = np.bincount(parts)
    for part in np.flatnonzero(sizes >= max(_MIN_POINTS, sizes.max() / 20)):
        yield parts == part


def _fit_box(points: Array, floor: float | None) -> Array:
    """The box at the yaw of least area, less the outermost points."""
    yaws = np.radians(np.arange(0, 90, 5))
    turned = (points[:, 0] + 1j * points[:, 1])[:: len(points) // 500 + 1, None] * np.exp(-1j * yaws)
    low, high = np.percentile([turned.real, turned.imag], (2, 98), axis=1)
    best = int((high - low).prod(axis=0).argmin())
    centre = complex(*(low + high)[:, best] / 2) * np.exp(1j * yaws[best])
    bottom, top = np.percentile(points[:, 2], (2, 98))
    bottom = bottom if floor is None else min(bottom, floor)
    size = np.maximum([*(high - low)[:, best], top - bottom], 0.02)
    return np.array([centre.real, centre.imag, (bottom + top) / 2, *size, yaws[best]])


def _overlap(first: SceneObject, second: SceneObject) -> float:
    one, other = np.reshape(first.box2d, (2, 2)), np.reshape(second.box2d, (2, 2))
    shared = np.clip(
        np.minimum(one.sum(axis=0), other.sum(axis=0)) - np.maximum(one[0], other[0]), 0, None
    ).prod()
    return float(shared / max(one[1].prod() + other[1].prod() - shared, 1))
