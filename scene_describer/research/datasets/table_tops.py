"""Table tops whose things are labelled: by instance masks, by YCB-Video's poses, or by named boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.ndimage import find_objects

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.sensors.calibration_files import read_camera
from scene_describer.sensors.image_files import read_color

_RGBD_SCENES_CAMERA = Camera(640, 480, 570.3, 570.3, 319.5, 239.5)
_MIN_PIXELS = 50
"""Less than this of a label is a speck that shows through a gap."""


@dataclass(frozen=True, eq=False)
class TrueThing:
    box2d: tuple[int, int, int, int]
    name: str = ""
    instance: str = ""
    """The same for one particular object in every frame."""
    surface: Array | None = None
    """Points all over it, hidden sides too, in the optical frame."""


@dataclass(frozen=True, eq=False)
class TableTop:
    frame: Frame
    things: list[TrueThing]
    instances: Array | None = None
    """0 for nothing, 1 for the table and 2 upwards for its things, where all of them are labelled."""


def read_table_tops(folder: Path, pattern: str = "*", every: int = 1) -> Iterator[TableTop]:
    """As stills. `pattern` chooses frames by name, or YCB-Video's scenes."""
    if (folder / "instances").is_dir():
        return map(_with_instances, _in_order(folder.glob(f"instances/{pattern}.png"), every))
    if (folder / "Example-Scenes").is_dir():
        scenes = [one for one in sorted(folder.glob(f"Example-Scenes/{pattern}")) if one.name.isdigit()]
        return (_with_poses(file) for scene in scenes for file in _in_order(scene.glob("*-meta.mat"), every))
    if boxes := next(folder.glob("*.mat"), None):
        rows = loadmat(boxes)["bboxes"].ravel()
        return (_with_boxes(boxes.with_suffix(""), n + 1, rows[n]) for n in range(0, len(rows), every))
    raise InputError(f"{folder} has no instances/, no Example-Scenes/ and no .mat file of boxes")


def _in_order(files: Iterator[Path], every: int) -> list[Path]:
    return sorted(files, key=lambda file: (len(file.name), file.name))[::every]


def _with_instances(file: Path) -> TableTop:
    root, instances = file.parents[1], _image(file)
    color, depth = (
        read_color(next(root.glob(f"rgb/{file.stem}.*"))),
        _image(root / "depth" / file.name) / np.float32(1000),
    )
    things = [TrueThing(box) for number, box in _boxes(instances).items() if number > 1]
    return TableTop(Frame(color, depth, read_camera(root / "camera.yaml"), file.stem), things, instances)


def _with_poses(file: Path) -> TableTop:
    meta, stem = loadmat(file), str(file).removesuffix("-meta.mat")
    (fx, _, cx), (_, fy, cy), _ = meta["intrinsic_matrix"].tolist()
    depth = _image(Path(f"{stem}-depth.png")) / np.float32(meta["factor_depth"].item())
    camera = Camera(depth.shape[1], depth.shape[0], fx, fy, cx, cy)
    models = sorted(one for one in (file.parents[2] / "models").iterdir() if one.is_dir())
    boxes, things = _boxes(_image(Path(f"{stem}-label.png"))), []
    for number, pose in zip(meta["cls_indexes"].ravel(), np.moveaxis(meta["poses"], 2, 0), strict=True):
        if number in boxes:
            surface = np.loadtxt(models[number - 1] / "points.xyz") @ pose[:, :3].T + pose[:, 3]
            name = re.sub(r"^\d+ ", "", models[number - 1].name.replace("_", " "))
            things.append(TrueThing(boxes[number], name, name, surface))
    name = f"{file.parent.name}-{Path(stem).name}"
    return TableTop(Frame(read_color(Path(f"{stem}-color.png")), depth, camera, name), things)


def _with_boxes(folder: Path, number: int, boxes: Array) -> TableTop:
    name, things = f"{folder.name}_{number}", []
    for box in boxes.ravel():
        left, top, right, bottom = (int(box[side].item()) for side in ("left", "top", "right", "bottom"))
        kind, box2d = (
            box["category"].item().replace("_", " "),
            (left - 1, top - 1, right - left + 1, bottom - top + 1),
        )
        things.append(TrueThing(box2d, kind, f"{kind} {box['instance'].item()}"))
    depth = _image(folder / f"{name}_depth.png") / np.float32(1000)
    return TableTop(Frame(read_color(folder / f"{name}.png"), depth, _RGBD_SCENES_CAMERA, name), things)


def _boxes(labels: Array) -> dict[int, tuple[int, int, int, int]]:
    areas = np.bincount(labels.ravel())
    return {
        number: (
            spans[1].start,
            spans[0].start,
            spans[1].stop - spans[1].start,
            spans[0].stop - spans[0].start,
        )
        for number, spans in enumerate(find_objects(labels), start=1)
        if areas[number] >= _MIN_PIXELS
    }


def _image(path: Path) -> Array:
    if (image := cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) is None:
        raise InputError(f"{path} is missing or is no image")
    return image
