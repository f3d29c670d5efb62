"""Everything the parser has learned besides the heads, and its file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.geometry.completion import SizePriors
from scene_describer.perception.appearance.attributes import AttributeModels
from scene_describer.perception.appearance.saliency import SaliencyModels
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.potentials import PotentialModels
from scene_describer.perception.model_files import load_arrays, save_arrays
from scene_describer.perception.vocabulary import Category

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
