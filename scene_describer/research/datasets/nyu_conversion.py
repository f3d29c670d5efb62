"""Turns NYU Depth v2's official files into a labelled folder."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import h5py
import numpy as np
import yaml
from scipy.io import loadmat
from scipy.io.matlab import MatReadError
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError

_CAMERA = {
    "image_width": 640,
    "image_height": 480,
    "camera_matrix": {
        "rows": 3,
        "cols": 3,
        "data": [518.857901, 0, 324.582449, 0, 519.469611, 252.736166, 0, 0, 1],
    },
}
_SENSOR_FIELD = np.s_[44:471, 40:601]


def convert_nyu(labelled: Path, splits: Path, class_mapping: Path, output: Path) -> int:
    """Writes the official training frames as `train` and the test frames as `test`; returns how many."""
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} is not empty; give a new folder")
    train = set(_variable(splits, "trainNdxs").tolist())
    to_forty = np.append(0, _variable(class_mapping, "mapClass")).astype(np.uint8)
    names40 = ["unlabeled", *map(str, _variable(class_mapping, "className"))]
    if not h5py.is_hdf5(labelled):
        raise InputError(f"{labelled} is missing or is not nyu_depth_v2_labeled.mat")
    with h5py.File(labelled) as file:
        missing = {"images", "depths", "labels", "names", "scenes", "sceneTypes"} - set(file)
        if missing:
            raise InputError(
                f"{labelled} is not nyu_depth_v2_labeled.mat: it has no {', '.join(sorted(missing))}"
            )
        names, scenes, scene_types = (_strings(file, key) for key in ("names", "scenes", "sceneTypes"))
        rows = []
        for index in tqdm(range(len(scenes)), unit="frame", disable=None):
            split, stem = "train" if index + 1 in train else "test", f"{index + 1:04d}"
            _write_frame(file, index, to_forty, output / split, stem)
            # Walks through one room are told apart by a last letter, and must stay in one fold.
            rows.append((stem, split, scene_types[index], re.sub(r"(?<=\d)[a-z]$", "", scenes[index])))
    for split in {row[1] for row in rows}:
        (output / split / "camera.yaml").write_text(yaml.safe_dump(_CAMERA))
    _write_table(output / "classes40.csv", ("id", "name"), enumerate(names40))
    _write_table(output / "classes894.csv", ("id", "name"), enumerate(["unlabeled", *names]))
    _write_table(output / "frames.csv", ("frame", "split", "scene_type", "scene_name"), rows)
    return len(rows)


def _write_frame(file: Any, index: int, to_forty: Array, folder: Path, stem: str) -> None:
    # MATLAB stores its arrays column first.
    color, metres, fine = (file[key][index].T for key in ("images", "depths", "labels"))
    depth = np.zeros(metres.shape, np.uint16)
    depth[_SENSOR_FIELD] = np.rint(metres[_SENSOR_FIELD] * 1000)
    images = {
        "rgb": color[..., ::-1],
        "depth": depth,
        "label894": fine.astype(np.uint16),
        "label40": to_forty[fine],
    }
    for kind, image in images.items():
        path = folder / kind / f"{stem}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".png", np.ascontiguousarray(image))[1].tobytes())


def _variable(path: Path, name: str) -> Array:
    try:
        with path.open("rb") as file:
            return np.atleast_1d(loadmat(file, squeeze_me=True)[name])
    except (KeyError, ValueError, MatReadError, NotImplementedError) as error:
        raise InputError(f"{path} is not a MATLAB file with the variable {name}") from error


def _strings(file: Any, key: str) -> list[str]:
    return ["".join(map(chr, file[reference][()].ravel())) for reference in file[key][()].ravel()]


def _write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
