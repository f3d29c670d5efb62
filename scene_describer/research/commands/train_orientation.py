"""`scene-describer train orientation`"""

import argparse
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.perception.orientation import ORIENTATION_FILE
from scene_describer.perception.parser import VisualParser
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.datasets.up_vectors import table_normal
from scene_describer.sensors.sources import open_source

_TABLE_REPEATS = 3  # There are few table tops, and they are the only real steep views.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a labelled folder with rotations; its split 'train' is used")
    parser.add_argument("--output", type=Path, required=True, help="the folder for the model")
    parser.add_argument("--tables", type=Path, help="the Object Segmentation Database; its learn* are used")
    parser.add_argument("--views", type=int, default=5, help="views of each frame")
    parser.add_argument("--epochs", type=int, default=25, help="times that each view is shown")
    parser.add_argument("--backbone", type=Path, help="a folder with the backbone's weights")
    parser.add_argument("--device", choices=DEVICES, default="auto")


def run(arguments: argparse.Namespace) -> int:
    if min(arguments.views, arguments.epochs) < 1:
        raise InputError("--views and --epochs must be at least 1")
    sources = DataSet(arguments.data).frames("train")
    if not any(source.rotation is not None for source in sources):
        raise InputError(f"{arguments.data / 'frames.csv'} gives no rotation for a frame of 'train'")
    rooms = ((source.read(), source.rotation[2]) for source in sources if source.rotation is not None)
    tables = list(_table_tops(arguments.tables)) if arguments.tables else []
    arguments.output.mkdir(parents=True, exist_ok=True)

    from scene_describer.research.training.vision.train_orientation import (
        fit_orientation,
        orientation_examples,
    )

    parser = VisualParser(arguments.backbone, device=arguments.device, preset="fast")
    random = np.random.default_rng(0)
    frames = tqdm(chain(rooms, tables * _TABLE_REPEATS), "views", unit="frame", disable=None)
    examples = (orientation_examples(frame, up, arguments.views, parser, random) for frame, up in frames)
    fit_orientation(chain.from_iterable(examples), arguments.epochs).save(arguments.output / ORIENTATION_FILE)
    print(f"Wrote {arguments.output / ORIENTATION_FILE}")
    return 0


def _table_tops(folder: Path) -> Iterator[tuple[Frame, Array]]:
    for frame in open_source(folder):
        if frame.name.startswith("learn"):
            path = folder / "instances" / f"{frame.name}.png"
            instances = cv2.imread(str(path), cv2.IMREAD_UNCHANGED) if path.is_file() else None
            if instances is None or not (instances == 1).any():
                raise InputError(f"{path} is missing, or marks no table")
            yield frame, table_normal(frame, instances == 1)
