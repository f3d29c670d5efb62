"""Measures `find` on phrases that people wrote."""

import argparse
from collections.abc import Iterator, Sequence

from scene_describer.core.errors import InputError
from scene_describer.language.dialogue.finding.finder import load_finder
from scene_describer.research.commands.train_references import add_data_arguments
from scene_describer.research.datasets.references import ReferringPhrase, read_references
from scene_describer.research.evaluation.references import Outcome, find_all, report
from scene_describer.research.training.answers.references import learn_finder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--folds", type=int, default=4, help="of rooms; 0 measures the shipped finder (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    phrases = read_references(arguments.scenes, arguments.phrases)
    if arguments.folds and not 2 <= arguments.folds <= len({phrase.room for phrase in phrases}):
        raise InputError("--folds must be 0, or from 2 to the number of rooms")
    outcomes = (
        cross_validated(phrases, arguments.folds) if arguments.folds else find_all(phrases, load_finder())
    )
    print(report(list(outcomes)))
    return 0


def cross_validated(phrases: Sequence[ReferringPhrase], folds: int) -> Iterator[Outcome]:
    """Each phrase is put to a finder that has learned from other rooms only."""
    rooms = sorted({phrase.room for phrase in phrases})
    for fold in range(folds):
        held_out = set(rooms[fold::folds])
        finder = learn_finder([phrase for phrase in phrases if phrase.room not in held_out])
        yield from find_all([phrase for phrase in phrases if phrase.room in held_out], finder)
