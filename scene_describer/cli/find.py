"""Finds the object that a phrase means."""

import argparse

from scene_describer.cli import ask
from scene_describer.cli.conversation import add_robot_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ask.add_conversation_arguments(parser, "PHRASE", "always give the likeliest object, and never ask back")
    add_robot_arguments(parser)
    parser.set_defaults(ranker=None)


def run(arguments: argparse.Namespace) -> int:
    return ask.converse(arguments, finding=True)
