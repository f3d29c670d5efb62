"""Learns from people's phrases which object a phrase means."""

import argparse
from pathlib import Path

from scene_describer.research.datasets.references import read_references
from scene_describer.research.training.answers.references import learn_finder


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenes", type=Path, help="scene JSON, one scene a line")
    parser.add_argument("phrases", type=Path, nargs="+", help="JSON Lines of frame, question and target")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--output", type=Path, required=True, help="the file for the finder")


def run(arguments: argparse.Namespace) -> int:
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    learn_finder(read_references(arguments.scenes, arguments.phrases)).save(arguments.output)
    print(arguments.output)
    return 0
