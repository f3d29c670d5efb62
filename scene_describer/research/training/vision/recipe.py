"""The whole training of the visual parser, from a labelled folder to a folder of models."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.perception.crf.potentials import room_features
from scene_describer.perception.models import HEADS_FILE, ParserModels, save_models
from scene_describer.perception.network.backbone import Backbone
from scene_describer.perception.network.heads import Heads, load_heads, save_heads
from scene_describer.perception.network.runtime import resolve_device
from scene_describer.perception.vocabulary import Category
from scene_describer.research.datasets.corpus import texts_by_frame, texts_by_room_type
from scene_describer.research.datasets.nouns import Nouns
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame
from scene_describer.research.training.vision.cases import RoomCase, make_case
from scene_describer.research.training.vision.instances import annotate
from scene_describer.research.training.vision.labelled_objects import joined_appearance, measure_objects
from scene_describer.research.training.vision.train_attributes import (
    ask_teacher,
    fit_attributes,
)
from scene_describer.research.training.vision.train_crf import fit_labeller
from scene_describer.research.training.vision.train_heads import predict, train_heads
from scene_describer.research.training.vision.train_saliency import fit_saliency
from scene_describer.research.training.vision.views import Example, make_examples

_log = logging.getLogger(__name__)

_CASE_VIEWS = 2


@dataclass(frozen=True)
class Recipe:
    cache: Path
    """Keeps the backbone's tokens and each finished network, so that a stopped run resumes."""
    views: int
    epochs: int
    teacher_crops: int
    texts: Path | None = None
    backbone: Path | None = None
    device: str = "auto"


def train_vision(data: DataSet, categories: tuple[Category, ...], recipe: Recipe, output: Path) -> None:
    sources = data.frames("train")
    folds = _folds(sources)
    rooms = tuple(sorted({source.room_type for source in sources}))
    frame_texts, room_texts = texts_by_frame(data, recipe.texts), texts_by_room_type(recipe.texts)
    for folder in (output, recipe.cache):
        folder.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(0)
    annotations, priors = annotate(sources, data, categories)
    backbone = Backbone(recipe.backbone, recipe.device)
    examples = [
        make_examples(each, recipe.views, backbone, recipe.cache)
        for each in tqdm(annotations, "views", unit="frame")
    ]

    # All that reads the heads' output learns from heads that never saw the frame's room.
    halves = [
        _heads(
            Heads(len(categories)),
            [views for views, own in zip(examples, folds, strict=True) if own != fold],
            recipe,
            f"heads without fold {fold}",
        )
        for fold in (0, 1)
    ]
    cases, labelled, room_cases = [], [], []
    for annotation, views, fold in zip(
        tqdm(annotations, "held-out scores", unit="frame"), examples, folds, strict=True
    ):
        room = rooms.index(annotation.source.room_type)
        outputs = [predict(halves[fold], example) for example in views]
        room_cases += [RoomCase(room_features(each), room, fold) for each in outputs]
        cases += [
            make_case(annotation, number, each, room, fold, categories, priors)
            for number, each in enumerate(outputs[:_CASE_VIEWS])
        ]
        labelled.append(measure_objects(annotation, outputs[0], categories, priors))
    heads = _heads(halves[0], examples, recipe, "heads")
    del examples

    _log.info("Fitting the CRF.")
    labeller = fit_labeller(cases, room_cases, len(rooms), priors)
    nouns = Nouns(categories)
    taught = ask_teacher(labelled, categories, recipe.teacher_crops, recipe.device, recipe.cache)
    attributes = fit_attributes(joined_appearance(labelled), taught, categories)
    saliency = fit_saliency(labelled, frame_texts, room_texts, nouns, rooms, len(categories))
    save_heads(heads, output / HEADS_FILE)
    save_models(ParserModels(categories, rooms, labeller, attributes, saliency), output)


def _folds(sources: Sequence[LabelledFrame]) -> list[int]:
    """Halves of the frames that share no room, with each type of room spread over both."""
    rooms = list(
        dict.fromkeys(source.room for source in sorted(sources, key=lambda each: (each.room_type, each.room)))
    )
    if len(rooms) < 2:
        raise InputError("training needs frames of at least two rooms; see scene_name in frames.csv")
    return [rooms.index(source.room) % 2 for source in sources]


def _heads(start: Heads, frames: Sequence[Sequence[Example]], recipe: Recipe, title: str) -> Heads:
    examples = [example for views in frames for example in views]
    digest = hashlib.sha256(repr((recipe.epochs, start)).encode())
    for example in examples:
        digest.update(example.image_vector.tobytes() + example.view.classes.tobytes())
    path = recipe.cache / f"heads-{digest.hexdigest()[:24]}.safetensors"
    if not path.exists():
        device = "cuda" if resolve_device(recipe.device) == "cuda" else "cpu"
        save_heads(train_heads(start, examples, recipe.epochs * len(frames), device, title), path)
    return load_heads(path)
