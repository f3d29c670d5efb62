"""`scene-describer evaluate gravity`"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.geometry.roll import turn_matrix, turned_frame
from scene_describer.mapping.odometry import Odometry
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator
from scene_describer.research.datasets.up_vectors import table_normal
from scene_describer.research.evaluation.reporting import markdown_table
from scene_describer.sensors.sources import open_source

_TOLERANCE = 8  # Degrees.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", help="recordings whose own poses have z up")
    parser.add_argument(
        "--table", action="store_true", help="the truth is the table, in unrolled views of one"
    )
    parser.add_argument(
        "--sequence", action="store_true", help="follow the frames by odometry, not as stills"
    )
    parser.add_argument(
        "--roll", type=int, choices=(0, 90, 180, 270), default=0, help="degrees to turn each image"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth frame")
    parser.add_argument("--prefix", default="", help="take only the frames whose names start with this")
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--models", type=Path, help="a folder of the parser's models")
    parser.add_argument("--device", choices=DEVICES, default="auto")


def run(arguments: argparse.Namespace) -> int:
    if arguments.every < 1:
        raise InputError("--every must be at least 1")
    settings = EstimatorSettings(preset=arguments.preset, device=arguments.device, models=arguments.models)
    estimator, rows = SceneEstimator(settings, None), []
    for path in arguments.sources:
        errors = _errors(path, estimator, arguments)
        misses = [f"{name} ({error:.0f})" for name, error in errors.items() if error > _TOLERANCE]
        median, worst = (f"{value:.1f}" for value in np.quantile(list(errors.values()), (0.5, 1)))
        rows.append((path, len(errors), len(errors) - len(misses), median, worst, ", ".join(misses[:8])))
    header = ("Source", "Frames", f"Within {_TOLERANCE} degrees", "Median", "Worst", "First misses")
    print(markdown_table(header, rows))
    return 0


def _errors(path: str, estimator: SceneEstimator, arguments: argparse.Namespace) -> dict[str, float]:
    """Degrees, by frame. The estimator is given neither the recording's poses nor its hints."""
    estimator.clear_memory()
    estimator.odometry, turns, errors = Odometry(), arguments.roll // 90, {}
    chosen = (one for one in open_source(path).pending() if one.name.startswith(arguments.prefix))
    for pending in tqdm(islice(chosen, 0, None, arguments.every), unit="frame", disable=None):
        frame = pending.load()
        if arguments.table:
            truth = table_normal(frame)
        elif frame.pose is not None and np.isfinite(frame.pose).all():
            truth = frame.pose[2, :3]
        else:
            continue
        bare = replace(frame, pose=None, up_hint=None, stamp=frame.stamp if arguments.sequence else None)
        cosine = turn_matrix(turns) @ truth @ estimator.estimate(turned_frame(bare, turns)).up
        errors[frame.name] = float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))
    if not errors:
        raise InputError(f"{path}: no chosen frame has a pose; for views of a table, give --table")
    return errors
