"""`scene-describer train vision`"""

import argparse
from dataclasses import fields
from pathlib import Path

from scene_describer.core.downloads import cache_folder
from scene_describer.core.errors import InputError
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.perception.vocabulary import SHIPPED_NAMES, read_categories


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a labelled folder; its split 'train' is used")
    parser.add_argument("--output", type=Path, required=True, help="the folder for the models")
    parser.add_argument(
        "--texts", type=Path, help="a folder with sunspot.jsonl.gz and house_descriptions.jsonl.gz"
    )
    parser.add_argument(
        "--names", type=Path, default=SHIPPED_NAMES, help="the classes to learn and their words"
    )
    parser.add_argument("--views", type=int, default=4, help="views of each frame, all but one altered")
    parser.add_argument("--epochs", type=int, default=14, help="times that each frame is shown to the heads")
    parser.add_argument(
        "--teacher-crops", type=int, default=1000, help="objects that SigLIP labels; 0 for none"
    )
    parser.add_argument(
        "--teacher-masks", action="store_true", help="ask SAM 2.1 which labelled pieces are one object"
    )
    parser.add_argument("--scans", type=Path, help="scene JSON of whole rooms, for the objects' usual sizes")
    parser.add_argument(
        "--photographs",
        type=Path,
        nargs=2,
        metavar=("IMAGES", "BOXES"),
        help="folders of photographs, and of their boxes in YOLO's format; SAM 2.1 outlines them",
    )
    parser.add_argument("--tables", type=Path, help="a folder of table tops; its frames 'learn*' are used")
    parser.add_argument(
        "--walks", type=Path, nargs="+", default=(), help="recordings, which DETR and SAM 2.1 label"
    )
    parser.add_argument("--start", type=Path, help="a folder of models, whose heads go on learning")
    parser.add_argument("--heads-only", action="store_true", help="keep the other models of --start")
    parser.add_argument("--cache", type=Path, default=cache_folder() / "training", help="1.2 MB a view")
    parser.add_argument("--backbone", type=Path, help="a folder with the backbone's weights")
    parser.add_argument("--device", choices=DEVICES, default="auto")


def run(arguments: argparse.Namespace) -> None:
    if min(arguments.views, arguments.epochs) < 1 or arguments.teacher_crops < 0:
        raise InputError("--views and --epochs must be at least 1, and --teacher-crops at least 0")
    if arguments.heads_only and not arguments.start:
        raise InputError("--heads-only needs --start, a folder of models")
    categories = read_categories(arguments.names)

    from scene_describer.research.datasets.nyu import DataSet
    from scene_describer.research.training.vision.recipe import Recipe, train_vision

    recipe = Recipe(**{field.name: getattr(arguments, field.name) for field in fields(Recipe)})
    train_vision(DataSet(arguments.data), categories, recipe, arguments.output)
    print(f"Wrote the models to {arguments.output}")
