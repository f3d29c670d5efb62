"""`scene-describer evaluate names`"""

import argparse
from contextlib import closing
from pathlib import Path

from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.own_names import NAMES, score_frames


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the NYU folder")
    parser.add_argument("--split", default="val")
    parser.add_argument(
        "--others", type=int, default=0, help="frames without a listed class, to count false names in"
    )
    parser.add_argument("--frames", type=int, default=50, help="frames with a listed class")


def run(arguments: argparse.Namespace) -> None:
    data = DataSet(arguments.data)
    with closing(SceneEstimator(EstimatorSettings(own_names=NAMES), None)) as estimator:
        for count, listed in ((arguments.frames, True), (arguments.others, False)):
            if count > 0:
                tally = score_frames(data, arguments.split, count, estimator.estimate, listed)
                print(
                    f"{tally['frames']} frames with {tally['regions']} regions:"
                    f" {tally['found']}/{tally['listed']} named; {tally['right']} names right,"
                    f" {tally['false']} false"
                )
