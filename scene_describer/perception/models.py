"""Everything the parser has learned besides the heads, and its file."""

import json
from dataclasses import dataclass
from pathlib import Path

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.geometry.completion import SizePriors
from scene_describer.perception.appearance.attributes import AttributeModels
from scene_describer.perception.appearance.saliency import SaliencyModels
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.potentials import PotentialModels
from scene_describer.perception.model_files import arrays_of, assembled, load_arrays, save_arrays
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
    save_arrays(dict(arrays_of(models)), folder / PARSER_FILE, words=json.dumps(words))


def load_models(folder: Path) -> ParserModels:
    arrays, metadata = load_arrays(folder / PARSER_FILE)
    try:
        words = json.loads(metadata["words"])
        categories = (
            Category(**row | {"fine_classes": tuple(row["fine_classes"])}) for row in words["categories"]
        )
        return assembled(
            ParserModels, arrays | {"categories": tuple(categories), "rooms": tuple(words["rooms"])}
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / PARSER_FILE} is damaged at {error}; run `train vision` again") from error
