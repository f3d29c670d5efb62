"""`scene-describer convert-nyu`"""

import argparse
from importlib.util import find_spec
from pathlib import Path

from scene_describer.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labelled", type=Path, help="nyu_depth_v2_labeled.mat")
    parser.add_argument("splits", type=Path, help="splits.mat")
    parser.add_argument("class_mapping", type=Path, help="classMapping40.mat, by Gupta et al.")
    parser.add_argument("--output", type=Path, required=True, help="a new folder")


def run(arguments: argparse.Namespace) -> None:
    if not find_spec("h5py"):
        raise InputError("convert-nyu needs h5py: install scene_describer with its extra [train]")
    from scene_describer.research.datasets.nyu_conversion import convert_nyu

    count = convert_nyu(arguments.labelled, arguments.splits, arguments.class_mapping, arguments.output)
    print(f"Wrote {count} frames to {arguments.output}")
