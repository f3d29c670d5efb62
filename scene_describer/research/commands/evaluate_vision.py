"""`scene-describer evaluate vision`"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.geometry.roll import turned_frame, turned_scene
from scene_describer.perception.crf.potentials import TERMS
from scene_describer.perception.models import ParserModels
from scene_describer.perception.naming.embedder import Embedder
from scene_describer.perception.naming.namer import Namer
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.perception.parser import VisualParser, interpret
from scene_describer.perception.sources import built_in_sources
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.reporting import markdown_table
from scene_describer.research.evaluation.vision import Scorer
from scene_describer.research.training.vision.augment import with_holes

_ABLATED = ("mAP25", "Surest right", "Surplus", "Room", "Mention precision", "Invented", "Coverage")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a labelled folder")
    parser.add_argument("--split", default="val")
    parser.add_argument(
        "--holes",
        type=float,
        default=0,
        metavar="SHARE",
        help="drop this share of the depth, as a Kinect would",
    )
    parser.add_argument(
        "--roll", type=int, choices=(0, 90, 180, 270), default=0, help="degrees to turn each image"
    )
    parser.add_argument("--ablation", action="store_true", help="also score the CRF without each potential")
    parser.add_argument(
        "--parser-alone", action="store_true", help="no things on supports or finer names, as in --ablation"
    )
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--models", type=Path, help="a folder written by `train vision`")
    parser.add_argument("--backbone", type=Path, help="a folder with the backbone's weights")
    parser.add_argument("--device", choices=DEVICES, default="auto")


def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.holes <= 0.5:
        raise InputError(f"--holes is {arguments.holes}; give a share from 0 to 0.5")
    data = DataSet(arguments.data)
    sources = data.frames(arguments.split)
    parser = VisualParser(arguments.backbone, arguments.models, arguments.device, arguments.preset)
    variants = {"nothing": parser.models}
    if arguments.ablation:
        variants |= {term: _without(term, parser.models) for term in TERMS if term != "bias"}
    scorers = {name: Scorer(data, arguments.split, parser.models.categories) for name in variants}
    alone = arguments.parser_alone or arguments.ablation
    further = [] if alone else built_in_sources(parser.models.categories, arguments.models)
    namer = Namer(Embedder(None, arguments.device, live=False))
    turns = arguments.roll // 90
    random = np.random.default_rng(0)
    for source in tqdm(sources, unit="frame", disable=None):
        frame = source.read()
        if arguments.holes:
            frame = with_holes(frame, arguments.holes, random)
        encoded = parser.encode(frame := turned_frame(frame, turns))
        scorers["nothing"].add_pixels(source, encoded, turns)
        for name, models in variants.items():
            scene = interpret(encoded, models, sources=further)
            scorers[name].add_scene(
                source, turned_scene(namer.named_still(frame, scene) if further else scene, -turns)
            )

    figures = {name: scorer.figures() for name, scorer in scorers.items()}
    whole = [(measure, f"{value:.1f}", count) for measure, (value, count) in figures["nothing"].items()]
    print(markdown_table(("Measure", "Percent", "Cases"), whole))
    if arguments.ablation:
        ablated = [
            (name, *(f"{own.get(measure, [np.nan])[0]:.1f}" for measure in _ABLATED))
            for name, own in figures.items()
        ]
        print("\n" + markdown_table(("Without", *_ABLATED), ablated))


def _without(term: str, models: ParserModels) -> ParserModels:
    weights = models.labeller.crf_weights * (np.array(TERMS) != term)
    return replace(models, labeller=replace(models.labeller, crf_weights=weights))
