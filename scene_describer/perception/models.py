"""Everything the parser has learned besides the heads, and its file."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.geometry.completion import SizePriors
from scene_describer.perception.appearance.attributes import AttributeModels
from scene_describer.perception.appearance.saliency import SaliencyModels
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.crf.potentials import TERMS, PotentialModels
from scene_describer.perception.cuboids.parts import PART_FEATURES
from scene_describer.perception.model_files import arrays_of, assembled, load_arrays, save_arrays
from scene_describer.perception.vocabulary import Category
from scene_describer.perception.whole_objects import CONFIDENCE_FEATURES

HEADS_FILE = "heads.safetensors"
PARSER_FILE = "parser.safetensors"

_VERSIONS = ("1", "2")
_TERMS_OF_VERSION_1 = (
    *("scene appearance", "scene-object", "bias", "cuboid appearance", "cuboid geometry", "wholeness"),
    *("object-object", "close-to", "on-top-of", "overlap", "same place"),
)


@dataclass(frozen=True, eq=False)
class Labeller:
    """What it takes to choose and label cuboids."""

    priors: SizePriors
    potentials: PotentialModels
    crf_weights: Array
    joining: Classifier
    """Whether two regions are of one thing."""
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
    save_arrays(dict(arrays_of(models)), folder / PARSER_FILE, _VERSIONS[-1], words=json.dumps(words))


def load_models(folder: Path) -> ParserModels:
    arrays, metadata = load_arrays(folder / PARSER_FILE, _VERSIONS)
    try:
        words = json.loads(metadata["words"])
        if metadata["version"] == "1":
            arrays |= _added_since_version_1(arrays, len(words["categories"]))
        categories = (
            Category(**row | {"fine_classes": tuple(row["fine_classes"])}) for row in words["categories"]
        )
        return assembled(
            ParserModels, arrays | {"categories": tuple(categories), "rooms": tuple(words["rooms"])}
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / PARSER_FILE} is damaged at {error}; run `train vision` again") from error


def _added_since_version_1(arrays: dict[str, Array], class_count: int) -> dict[str, Array]:
    """What such a model never learned has no say: it knows no size limits, and joins parts only by rule."""
    weights = dict(zip(_TERMS_OF_VERSION_1, arrays["labeller.crf_weights"], strict=True))
    confidence = assembled(Classifier, arrays, "labeller.confidence.")
    never = Classifier(np.zeros((0, 0)), np.zeros(0), np.zeros((0, 2)), np.array([0.0, -20.0]))
    return {
        "labeller.crf_weights": np.array([weights.get(term, 0.0) for term in TERMS]),
        "labeller.potentials.limits": np.full((class_count, 3, 2), np.nan),
        **dict(arrays_of(never.widened(PART_FEATURES), "labeller.joining.")),
        **dict(arrays_of(confidence.widened(CONFIDENCE_FEATURES), "labeller.confidence.")),
    }
