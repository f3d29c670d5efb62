"""Learns from human questions which of the objects that fit a person would name."""

import argparse
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.answers import load_questions
from scene_describer.research.training.answers.lessons import learn_ranker


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a labelled data set with questions.jsonl.gz")
    parser.add_argument("--scenes", type=Path, help="the split's `describe --format jsonl`, to skip parsing")
    parser.add_argument("--output", type=Path, required=True, help="the file for the ranker")
    parser.add_argument(
        "--coverage", type=float, default=0.42, help="the share of questions to answer (default: %(default)s)"
    )
    parser.add_argument("--epochs", type=int, default=16, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")


def run(arguments: argparse.Namespace) -> int:
    if not 0 < arguments.coverage <= 1 or arguments.epochs < 1 or arguments.seed < 0:
        raise InputError("--coverage must be above 0 and at most 1, --epochs 1 or more, and --seed 0 or more")
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    questions = load_questions(DataSet(arguments.data), "train", arguments.scenes)
    ranker = learn_ranker(
        questions, coverage=arguments.coverage, epochs=arguments.epochs, seed=arguments.seed
    )
    ranker.save(arguments.output)
    print(arguments.output)
    return 0
