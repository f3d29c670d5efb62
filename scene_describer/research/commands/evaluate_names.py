"""Measures own names on classes that the parser does not know."""

import argparse
from contextlib import closing
from pathlib import Path

from scene_describer.perception.naming.own_names_matcher import NameMatcher
from scene_describer.perception.naming.siglip import Siglip
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.own_names import NAMES, score_frames, score_regions, true_regions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the NYU folder")
    parser.add_argument("--split", default="val")
    parser.add_argument("--others", type=int, default=400, help="true regions of other classes to try")
    parser.add_argument("--frames", type=int, default=50, help="frames to try end to end")


def run(arguments: argparse.Namespace) -> int:
    data = DataSet(arguments.data)
    regions, matcher = (
        true_regions(data, arguments.split, max(0, arguments.others)),
        NameMatcher(NAMES, Siglip()),
    )
    tally = score_regions(regions, lambda image: match.name if (match := matcher.match(image)) else "")
    print(
        f"true regions of {len(NAMES)} listed classes: {tally['right']}/{tally['listed']} named rightly, ",
        end="",
    )
    print(f"{tally['confused']} given another listed name")
    print(f"true regions of other classes: {tally['false']}/{tally['others']} given a listed name")

    with closing(SceneEstimator(EstimatorSettings(own_names=NAMES), None)) as estimator:
        tally = score_frames(data, arguments.split, max(0, arguments.frames), estimator.estimate)
    print(f"end to end, {tally['frames']} frames with {tally['regions']} regions: ", end="")
    print(f"{tally['found']}/{tally['listed']} named; {tally['right']} names right, {tally['false']} false")
    return 0
