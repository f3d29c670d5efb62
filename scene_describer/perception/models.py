"""Everything the parser has learned besides the heads, and its file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from scene_describer.arrays import Array
from scene_describer.errors import InputError
from scene_describer.geometry.completion import SizePriors
from scene_describer.perception.attributes import AttributeModels
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.potentials import PotentialModels
from scene_describer.perception.saliency import SaliencyModels
from scene_describer.perception.vocabulary import Category

FORMAT_VERSION = "1"
HEADS_FILE = "heads.safetensors"
PARSER_FILE = "parser.safetensors"


@dataclass(frozen=True, eq=False)
class Labeller:
    """What it takes to choose and label cuboids."""

    priors: SizePriors
    potentials: PotentialModels
    crf_weights: Array
    confidence: Classifier


@dataclass(frozen=True, eq=False)
class ParserModels:
    categories: tuple[Category, ...]
    rooms: tuple[str, ...]
    labeller: Labeller
    attributes: AttributeModels
    saliency: SaliencyModels


def save_models(models: ParserModels, folder: Path) -> None:
    words = {"categories": [vars(category) for category in models.categories], "rooms": models.rooms}
    save_arrays(dict(_arrays_of(models)), folder / PARSER_FILE, words=json.dumps(words))


def load_models(folder: Path) -> ParserModels:
    arrays, metadata = load_arrays(folder / PARSER_FILE)
    try:
        words = json.loads(metadata["words"])
        categories = (
            Category(**row | {"fine_classes": tuple(row["fine_classes"])}) for row in words["categories"]
        )
        return _assembled(
            ParserModels, arrays | {"categories": tuple(categories), "rooms": tuple(words["rooms"])}
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / PARSER_FILE} is damaged at {error}; run `train vision` again") from error


def save_arrays(arrays: dict[str, Array], path: Path, **metadata: str) -> None:
    partial = path.with_suffix(".partial")
    save_file(arrays, partial, metadata | {"version": FORMAT_VERSION})
    partial.chmod(0o644)
    partial.replace(path)


def load_arrays(path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    if not path.is_file():
        raise InputError(f"{path.parent} has no {path.name}; `train vision --output` makes such a folder")
    try:
        with safe_open(path, "np") as file:
            arrays, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if metadata.get("version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {metadata.get('version')}; this release reads {FORMAT_VERSION}"
        )
    return arrays, metadata


def _arrays_of(value: Any, prefix: str = "") -> Iterator[tuple[str, Array]]:
    for field in fields(value):
        part = getattr(value, field.name)
        if is_dataclass(part):
            yield from _arrays_of(part, f"{prefix}{field.name}.")
        elif isinstance(part, np.ndarray):
            yield prefix + field.name, np.ascontiguousarray(part, None if part.dtype == bool else np.float32)


def _assembled(kind: Any, parts: dict[str, Any], prefix: str = "") -> Any:
    return kind(
        *(
            _assembled(field.type, parts, f"{prefix}{field.name}.")
            if is_dataclass(field.type)
            else parts[prefix + field.name]
            for field in fields(kind)
        )
    )
