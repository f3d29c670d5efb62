"""`train captioner`: trains OBJ2TEXT's variants on COCO."""

import argparse
import logging
from functools import reduce
from pathlib import Path

import torch

from scene_describer.core.errors import InputError
from scene_describer.language.captions.weights import weights_path
from scene_describer.research.datasets.coco import read_examples
from scene_describer.research.training.captioner.photographs import as_detected
from scene_describer.research.training.captioner.recipes import RECIPES, adjusted
from scene_describer.research.training.captioner.training import train

_LOG = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="COCO's folder, or JSON Lines of layouts with captions")
    parser.add_argument(
        "--output", type=Path, required=True, help="folder for the weights; a stopped run goes on"
    )
    parser.add_argument(
        "--variant", nargs="+", choices=RECIPES, metavar="NAME", help=f"default: {', '.join(RECIPES)}"
    )
    parser.add_argument(
        "--photographs", type=Path, help="folder of photographs whose names end in the image id"
    )
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--set", nargs="+", default=[], metavar="NAME=VALUE", help="change the recipes: epochs=5"
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.device == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device: use --device cpu")
    device = torch.device("cuda" if arguments.device != "cpu" and torch.cuda.is_available() else "cpu")
    if device.type == "cuda":
        torch.set_float32_matmul_precision("high")
    recipes = {
        variant: reduce(adjusted, arguments.set, recipe)
        for variant, recipe in RECIPES.items()
        if variant in (arguments.variant or RECIPES)
    }
    examples = read_examples(arguments.data)
    detected = []
    if any(recipe.photographs for recipe in recipes.values()):
        detected = as_detected(examples, arguments.photographs, arguments.output / "photographs.jsonl")
    for variant, recipe in recipes.items():
        if recipe.photographs and not detected:
            if arguments.variant or arguments.photographs:
                raise InputError(f"the variant {variant} needs --photographs of the data's images")
            _LOG.warning("skipping %s, which needs --photographs", variant)
            continue
        chosen = detected if recipe.photographs else examples
        scores = train(variant, recipe, chosen, arguments.output, arguments.seed, device)
        best = f"val CIDEr {max(scores):.3f} at epoch {scores.index(max(scores)) + 1}"
        print(f"{weights_path(arguments.output, variant)}: {best}", flush=True)
