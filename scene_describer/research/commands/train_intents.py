"""Learns what utterances are after, from the examples in research/training/answers/utterances.txt."""

import argparse
from pathlib import Path

from scene_describer.research.training.answers.intents import embed_words, learn_intents, read_utterances


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, help="the file for the intent model")


def run(arguments: argparse.Namespace) -> int:
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    examples = read_utterances()
    learn_intents(examples, embed_words(examples)).save(arguments.output)
    print(arguments.output)
    return 0
