"""Measures answers against those that people gave."""

import argparse
from pathlib import Path

from tqdm import tqdm

from scene_describer.language.dialogue.ranker import load_ranker
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.answers import ask_all, load_questions, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a labelled data set with questions.jsonl.gz")
    parser.add_argument("--split", default="val", help="default: %(default)s")
    parser.add_argument("--scenes", type=Path, help="the split's `describe --format jsonl`, to skip parsing")
    parser.add_argument("--ranker", type=Path, help="the output of `train answers`; default: the shipped one")


def run(arguments: argparse.Namespace) -> int:
    ranker = load_ranker(arguments.ranker)
    questions = load_questions(DataSet(arguments.data), arguments.split, arguments.scenes)
    seen, guessed = (
        list(ask_all(tqdm(questions, leave=False, disable=None), ranker, guess=guess))
        for guess in (False, True)
    )
    print(report(seen, guessed))
    return 0
