"""`evaluate captions`: prints tables of the captioner's scores on COCO and on NYU."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scene_describer.core.downloads import cache_folder
from scene_describer.core.errors import InputError
from scene_describer.language.captions.captioner import DEFAULT_BEAM_SIZE, DEFAULT_VARIANT, Captioner
from scene_describer.language.captions.weights import SHIPPED, variants_in
from scene_describer.pipeline.scene_json import read_scenes
from scene_describer.research.datasets.coco import Example, read_examples
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.captions import NearestNeighbour, Scorer, score_scenes
from scene_describer.research.evaluation.reporting import Stopwatch, bootstrap_interval, markdown_table
from scene_describer.research.training.captioner.photographs import as_detected
from scene_describer.research.training.captioner.recipes import RECIPES

_BASELINE = "nearest-neighbour"
_LEAST_REFERENCES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="COCO's folder or JSON Lines; with --scenes, NYU's folder")
    inputs = parser.add_mutually_exclusive_group()
    inputs.add_argument(
        "--photographs", type=Path, help="caption this folder's photographs, not the true layouts"
    )
    inputs.add_argument(
        "--scenes", type=Path, help="caption these scenes of NYU, from `describe --format jsonl`"
    )
    parser.add_argument("--split", choices=("val", "test"), help="default: test; with --scenes, val")
    parser.add_argument("--variant", nargs="+", help=f"the first is compared with the rest; also {_BASELINE}")
    parser.add_argument("--models", type=Path, default=SHIPPED, help="a folder that `train captioner` wrote")
    parser.add_argument("--beam-size", type=int, default=DEFAULT_BEAM_SIZE)
    parser.add_argument("--grounded", action="store_true", help="name only the layout's objects")


def run(arguments: argparse.Namespace) -> None:
    (_on_nyu if arguments.scenes else _on_coco)(arguments)


def _on_coco(arguments: argparse.Namespace) -> None:
    examples, split = read_examples(arguments.data), arguments.split or "test"
    chosen = [each for each in examples if each.split == split and len(each.captions) >= _LEAST_REFERENCES]
    if arguments.photographs:
        chosen = as_detected(chosen, arguments.photographs, cache_folder() / "coco_photographs.jsonl")
    if not chosen:
        raise InputError(f"found no {split} image with {_LEAST_REFERENCES} or more captions")
    present = variants_in(arguments.models)
    suited = [
        name
        for name in RECIPES
        if name in present and (arguments.photographs or not RECIPES[name].photographs)
    ]
    systems = {name: _system(name, examples, arguments) for name in arguments.variant or [*suited, _BASELINE]}
    scorer = Scorer([example.captions for example in chosen])
    first, rows, watch = None, [], Stopwatch()
    for name, system in systems.items():
        progress = tqdm(chosen, desc=name, leave=False, disable=None)
        scores = scorer.score([watch.time(name, system, example) for example in progress])
        first = first or scores
        gain = "" if scores is first else _with_interval(scores.ciders - first.ciders)
        means = (
            "" if mean is None else f"{mean:.3f}" for mean in (scores.bleu4, scores.rouge_l, scores.meteor)
        )
        rows.append((name, *means, _with_interval(scores.ciders), gain, f"{watch.ms(name):.1f}"))
    print(f"{len(chosen)} {split} images; 95% bootstrap intervals\n")
    header = ("Variant", "BLEU-4", "ROUGE-L", "METEOR", "CIDEr", "CIDEr less the first's", "Median ms")
    print(markdown_table(header, rows))


def _system(
    name: str, examples: Sequence[Example], arguments: argparse.Namespace
) -> Callable[[Example], str]:
    if name == _BASELINE:
        training = [example for example in examples if example.split == "train"]
        if not training:
            raise InputError(f"{_BASELINE} needs train images")
        baseline = NearestNeighbour(training)
        return lambda example: baseline.caption(example.layout)
    captioner = Captioner(name, models=arguments.models, beam_size=arguments.beam_size)
    if captioner.architecture.image and not arguments.photographs:
        raise InputError(f"the variant {name} needs --photographs")
    caption = partial(captioner.caption, grounded=arguments.grounded)
    return lambda example: caption(example.layout, example.image_vector)


def _on_nyu(arguments: argparse.Namespace) -> None:
    scenes, data = list(read_scenes(arguments.scenes)), DataSet(arguments.data)
    rows = []
    for name in arguments.variant or [DEFAULT_VARIANT]:
        captioner = Captioner(name, models=arguments.models, beam_size=arguments.beam_size)
        progress = tqdm(scenes, desc=name, leave=False, disable=None)
        for wording, tally in score_scenes(captioner, progress, data, arguments.split or "val").items():
            rows.append((name, wording, *map(_share, tally)))
    print(markdown_table(("Variant", "Wording", "Frames with a caption", "Invented", "Coverage"), rows))


def _with_interval(values: np.ndarray) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(values.mean(), *bootstrap_interval(values))


def _share(flags: Sequence[bool]) -> str:
    return f"{100 * sum(flags) / max(len(flags), 1):.1f}% ({sum(flags)} of {len(flags)})"
