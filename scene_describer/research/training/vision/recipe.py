"""The whole training of the visual parser, from a labelled folder to a folder of models."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.language.captions.detector import Detector
from scene_describer.perception.crf.potentials import room_features
from scene_describer.perception.models import HEADS_FILE, ParserModels, load_models, save_models
from scene_describer.perception.network.backbone import Backbone
from scene_describer.perception.network.heads import Heads, load_heads, save_heads
from scene_describer.perception.network.runtime import resolve_device
from scene_describer.perception.parser import VisualParser
from scene_describer.perception.vocabulary import Category
from scene_describer.research.datasets.corpus import texts_by_frame, texts_by_room_type
from scene_describer.research.datasets.nouns import Nouns
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame
from scene_describer.research.datasets.photographs import read_photographs
from scene_describer.research.training.vision.cases import RoomCase, make_case
from scene_describer.research.training.vision.instances import annotate
from scene_describer.research.training.vision.labelled_objects import joined_appearance, measure_objects
from scene_describer.research.training.vision.mask_teacher import MaskTeacher
from scene_describer.research.training.vision.other_frames import (
    photograph_labels,
    table_top_labels,
    walk_labels,
)
from scene_describer.research.training.vision.partial_labels import PartialLabels
from scene_describer.research.training.vision.partial_views import PartialExample, make_partial_example
from scene_describer.research.training.vision.scans import read_scans
from scene_describer.research.training.vision.train_attributes import (
    ask_teacher,
    fit_attributes,
)
from scene_describer.research.training.vision.train_crf import fit_labeller
from scene_describer.research.training.vision.train_heads import RATE, halfway, predict, train_heads
from scene_describer.research.training.vision.train_saliency import fit_saliency
from scene_describer.research.training.vision.views import CLOSE_VIEW, Example, make_examples
from scene_describer.sensors.sources import open_source

_log = logging.getLogger(__name__)

_CASE_VIEWS = (0, 1, CLOSE_VIEW)  # The frame itself, an altered one and a close-up.
_GENTLE_RATE = RATE / 4  # Heads that learn alone must stay those that the other models were fitted to.


@dataclass(frozen=True)
class Recipe:
    cache: Path
    """Keeps the backbone's tokens and each finished network, so that a stopped run resumes."""
    views: int
    epochs: int
    teacher_crops: int
    teacher_masks: bool = False
    texts: Path | None = None
    scans: Path | None = None
    photographs: Sequence[Path] | None = None
    """The folder of the images, and that of their boxes."""
    tables: Path | None = None
    walks: Sequence[Path] = ()
    start: Path | None = None
    """A folder of models, whose heads go on learning."""
    heads_only: bool = False
    """The other models of `start` are kept, and each frame gives just one of its views."""
    backbone: Path | None = None
    device: str = "auto"


def train_vision(data: DataSet, categories: tuple[Category, ...], recipe: Recipe, output: Path) -> None:
    sources = data.frames("train")
    folds = _folds(sources)
    rooms = tuple(sorted({source.room_type for source in sources}))
    frame_texts, room_texts = texts_by_frame(data, recipe.texts), texts_by_room_type(recipe.texts)
    for folder in (output, recipe.cache):
        folder.mkdir(parents=True, exist_ok=True)

    start = _starting_heads(recipe.start, categories)
    scans = read_scans(recipe.scans, categories) if recipe.scans else []
    teacher, backbone = MaskTeacher(recipe.cache), Backbone(recipe.backbone, recipe.device, quantised=True)
    others = [
        make_partial_example(labels, row % 2, backbone, recipe.cache)
        for row, labels in enumerate(tqdm(_other_frames(recipe, categories, teacher), "others", unit="frame"))
    ]
    annotations, priors = annotate(
        sources, data, categories, scans, teacher if recipe.teacher_masks else None
    )
    numbers = range(recipe.views)
    examples = [
        make_examples(each, [row % recipe.views] if recipe.heads_only else numbers, backbone, recipe.cache)
        for row, each in enumerate(tqdm(annotations, "views", unit="frame"))
    ]
    torch.manual_seed(0)
    if start and recipe.start and recipe.heads_only:
        save_models(load_models(recipe.start), output)
        taught_heads = _heads(start, examples, recipe, "heads", others)
        save_heads(halfway(load_heads(recipe.start / HEADS_FILE), taught_heads), output / HEADS_FILE)
        return

    # All that reads the heads' output learns from heads that never saw the frame's room.
    untrained = [Heads(len(categories)) for _ in (0, 1)]
    halves = [
        _heads(
            untrained[fold],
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
        outputs = {
            number: predict(halves[fold], views[number]) for number in _CASE_VIEWS if number < len(views)
        }
        room_cases += [RoomCase(room_features(each), room, fold) for each in outputs.values()]
        cases += [
            make_case(annotation, number, each, room, fold, categories, priors)
            for number, each in outputs.items()
        ]
        labelled.append(measure_objects(annotation, outputs[0], categories, priors))
    heads = _heads(start or halves[0], examples, recipe, "heads", others)
    del examples, others

    _log.info("Fitting the CRF.")
    labeller = fit_labeller(cases, room_cases, len(rooms), priors, categories, scans)
    nouns = Nouns(categories)
    taught = ask_teacher(labelled, categories, recipe.teacher_crops, recipe.device, recipe.cache)
    attributes = fit_attributes(joined_appearance(labelled), taught, categories)
    if recipe.start:
        earlier = load_models(recipe.start)
        # The final heads descend from the earlier ones, which that confidence was made for.
        labeller = replace(labeller, confidence=labeller.confidence.averaged(earlier.labeller.confidence))
        if not recipe.teacher_crops:
            attributes = replace(attributes, wood=earlier.attributes.wood)
    saliency = fit_saliency(labelled, frame_texts, room_texts, nouns, rooms, len(categories))
    save_heads(heads, output / HEADS_FILE)
    save_models(ParserModels(categories, rooms, labeller, attributes, saliency), output)


def _starting_heads(folder: Path | None, categories: Sequence[Category]) -> Heads | None:
    if folder is None:
        return None
    if [one.label for one in load_models(folder).categories] != [one.label for one in categories]:
        raise InputError(f"the models in {folder} have other classes than --names; train without --start")
    return load_heads(folder / HEADS_FILE)


def _other_frames(
    recipe: Recipe, categories: Sequence[Category], teacher: MaskTeacher
) -> Iterator[PartialLabels]:
    """Every input is opened before the teachers begin, so that a wrong one costs no time."""
    photographs = read_photographs(*recipe.photographs) if recipe.photographs else []
    walks = [open_source(path, poses="none") for path in recipe.walks]
    yield from table_top_labels(recipe.tables, categories) if recipe.tables else ()
    yield from photograph_labels(photographs, categories, teacher)
    if walks:
        parser, detector = VisualParser(recipe.backbone, device=recipe.device), Detector()
        for walk in walks:
            yield from walk_labels(walk, parser.encode, detector.detect, categories, teacher)


def _folds(sources: Sequence[LabelledFrame]) -> list[int]:
    """Halves of the frames that share no room, with each type of room spread over both."""
    rooms = list(
        dict.fromkeys(source.room for source in sorted(sources, key=lambda each: (each.room_type, each.room)))
    )
    if len(rooms) < 2:
        raise InputError("training needs frames of at least two rooms; see scene_name in frames.csv")
    return [rooms.index(source.room) % 2 for source in sources]


def _heads(
    start: Heads,
    frames: Sequence[Sequence[Example]],
    recipe: Recipe,
    title: str,
    others: Sequence[PartialExample] = (),
) -> Heads:
    examples = [example for views in frames for example in views]
    rate = _GENTLE_RATE if recipe.heads_only else RATE
    digest = hashlib.sha256(repr((recipe.epochs, rate, start)).encode())
    digest.update(start.fine_classes.weight.detach().numpy().tobytes())
    for example in examples:
        view = example.view
        digest.update(example.image_vector.tobytes() + view.classes.tobytes() + view.offsets.tobytes())
    for other in others:
        digest.update(other.image_vector.tobytes() + other.view.allowed.tobytes())
    path = recipe.cache / f"heads-{digest.hexdigest()[:24]}.safetensors"
    if not path.exists():
        device = "cuda" if resolve_device(recipe.device) == "cuda" else "cpu"
        shown = recipe.epochs * len(frames)
        save_heads(train_heads(start, examples, shown, device, title, others, rate), path)
    return load_heads(path)
