"""Learns what utterances are after, from the examples in research/training/answers/utterances.txt."""

import argparse
from pathlib import Path

from scene_describer.language.dialogue.circumlocutions import DESCRIPTIONS
from scene_describer.research.training.answers.intents import learn_intents, load_encoder
from scene_describer.research.training.answers.variations import read_utterances

_EPOCHS = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, help="the file for the intent model")


def run(arguments: argparse.Namespace) -> int:
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    utterances = read_utterances()
    encoder, pieces = load_encoder([text for text, _ in (*utterances, *read_utterances(DESCRIPTIONS))])
    learn_intents(utterances, encoder, pieces, _EPOCHS).save(arguments.output)
    print(arguments.output)
    return 0
