"""The detector's layouts and the backbone's image vectors of COCO's photographs, computed once."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.language.captions.layout_files import ImageId, located, parse_layout, read_records
from scene_describer.language.captions.photographs import PhotographReader
from scene_describer.research.datasets.coco import Example
from scene_describer.sensors.image_files import SUFFIXES

_VERSION = 1


def as_detected(examples: Sequence[Example], folder: Path | None, cache: Path) -> list[Example]:
    """The examples that have a photograph, with the detector's layout in place of the true one.

    A photograph's file name ends in its image id. Those not yet in `cache` are added to it, one a line.
    """
    known = {record["image_id"] for _, record in read_records(cache)} if cache.exists() else set()
    wanted = {example.image_id for example in examples} - known
    missing = {image_id: path for image_id, path in _photographs_in(folder).items() if image_id in wanted}
    if missing:
        _add_to_cache(missing, cache)
    found: dict[ImageId, dict[str, Any]] = {}
    for place, record in read_records(cache) if cache.exists() else ():
        with located(place):
            if record["version"] != _VERSION:
                raise InputError(f"format version {record['version']} cannot be read: delete the file")
            vector = np.array(record["image_vector"], dtype=np.float32)
            found[record["image_id"]] = {"layout": parse_layout(record["objects"]), "image_vector": vector}
    return [replace(example, **found[example.image_id]) for example in examples if example.image_id in found]


def _photographs_in(folder: Path | None) -> dict[int, Path]:
    if folder and not folder.is_dir():
        raise InputError(f"{folder} is not a folder of photographs")
    return {
        int(digits[0]): path
        for path in (sorted(folder.rglob("*")) if folder else ())
        if path.suffix.lower() in SUFFIXES and (digits := re.search(r"\d+$", path.stem))
    }


def _add_to_cache(photographs: dict[int, Path], cache: Path) -> None:
    reader = PhotographReader(layout=True, image_vector=True)
    cache.parent.mkdir(parents=True, exist_ok=True)
    with cache.open("a", encoding="utf-8") as file:
        for image_id, path in tqdm(photographs.items(), desc="photographs", disable=None):
            layout, vector = reader.read(path)
            record = {
                "version": _VERSION,
                "image_id": image_id,
                "objects": [asdict(thing) for thing in layout],
                "image_vector": np.asarray(vector, dtype=float).round(3).tolist(),
            }
            print(json.dumps(record), file=file, flush=True)
