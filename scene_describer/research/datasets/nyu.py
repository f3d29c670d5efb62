"""A labelled data set in the layout of docs/training.md."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.tables import read_table
from scene_describer.core.text_files import json_lines
from scene_describer.sensors.calibration_files import read_camera
from scene_describer.sensors.image_files import read_color, read_depth
from scene_describer.sensors.registration import make_frame


@dataclass(frozen=True, eq=False)
class LabelledFrame:
    name: str
    folder: Path
    room_type: str
    room: str
    """Frames of one room share this, and stay together in any fold."""
    rotation: Array | None
    """p_upright = rotation @ p_optical, if the data set has it."""

    def read(self) -> Frame:
        colors = [self.folder / "rgb" / f"{self.name}{suffix}" for suffix in (".jpg", ".png", ".jpeg")]
        color = read_color(next(filter(Path.is_file, colors), colors[0]))
        depth = read_depth(self.folder / "depth" / f"{self.name}.png")
        return make_frame(color, depth, read_camera(self.folder / "camera.yaml"), name=self.name)

    def label40(self) -> Array:
        return self._image("label40")

    def label894(self) -> Array:
        return self._image("label894")

    def _image(self, kind: str) -> Array:
        path = self.folder / kind / f"{self.name}.png"
        image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED) if path.is_file() else None
        if image is None or image.ndim != 2:
            raise InputError(f"{path} is missing or is not a one-channel PNG")
        return image


@dataclass(frozen=True)
class Family:
    """Classes that one word may fairly name."""

    name: str
    class_ids: tuple[int, ...]
    fine_ids: tuple[int, ...]
    words: re.Pattern[str]


@dataclass(frozen=True)
class DataSet:
    root: Path

    def frames(self, split: str) -> list[LabelledFrame]:
        rows = read_table(self.root / "frames.csv", "frame", "split", "scene_type", "scene_name")
        # A spreadsheet drops the leading zeros of the frames' numbers.
        stems = {file.stem.lstrip("0"): file.stem for file in (self.root / split / "label40").glob("*.png")}
        frames = [
            LabelledFrame(
                stems.get(row["frame"].lstrip("0"), row["frame"]),
                self.root / split,
                row["scene_type"].lower().replace("_", " "),
                row["scene_name"].lower(),
                _rotation(row),
            )
            for row in rows
            if row["split"].lower() == split
        ]
        if not frames:
            raise InputError(f"{self.root / 'frames.csv'} lists no frame of the split '{split}'")
        return frames

    @cached_property
    def ids40(self) -> dict[str, int]:
        return self._ids("classes40.csv")

    @cached_property
    def ids894(self) -> dict[str, int]:
        return self._ids("classes894.csv")

    def families(self) -> list[Family]:
        def ids(cell: str) -> tuple[int, ...]:
            return tuple(int(number) for number in cell.split("|") if number)

        return [
            Family(
                row["family"],
                ids(row["class_ids"]),
                ids(row["fine_ids"]),
                re.compile(rf"\b(?:{row['words']})(?:e?s)?\b", re.IGNORECASE),
            )
            for row in read_table(self.root / "families.csv", "family", "class_ids", "fine_ids", "words")
        ]

    def boxes(self) -> dict[str, list[tuple[str, Boxes]]]:
        """Each frame's labels and upright boxes."""
        return {
            row["frame"]: [
                (box["class"].replace("_", " "), Boxes.from_array([*box["center"], *box["size"], box["yaw"]]))
                for box in row["boxes"]
            ]
            for _, row in json_lines(self.root / "boxes3d.jsonl")
        }

    def questions(self, split: str) -> list[dict[str, Any]]:
        """Rows of frame, question and answers; none if the data set has no questions."""
        path = self.root / "questions.jsonl.gz"
        return [row for _, row in json_lines(path) if row["split"] == split] if path.exists() else []

    def _ids(self, table: str) -> dict[str, int]:
        rows = read_table(self.root / table, "id", "name")
        try:
            return {row["name"].lower(): int(row["id"]) for row in rows}
        except ValueError as error:
            raise InputError(f"{self.root / table}: an id is not a whole number ({error})") from error


def _rotation(row: dict[str, str]) -> Array | None:
    cells = [row.get(f"r{line}{column}", "") for line in range(3) for column in range(3)]
    try:
        return (
            np.array([float(cell.replace(",", ".")) for cell in cells]).reshape(3, 3) if any(cells) else None
        )
    except ValueError as error:
        raise InputError(f"frames.csv: the rotation of frame {row['frame']} is not nine numbers") from error
