"""Finds the object that a phrase means."""

import argparse

from scene_describer.cli import ask
from scene_describer.geometry.goals import Robot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ask.add_conversation_arguments(parser, "PHRASE", "always give the likeliest object, and never ask back")
    robot = parser.add_argument_group("goal, in metres")
    robot.add_argument("--robot-radius", type=float, default=Robot.radius, metavar="M", help="(%(default)s)")
    robot.add_argument(
        "--stand-off",
        type=float,
        default=Robot.stand_off,
        metavar="M",
        help="from the robot's middle to the object (%(default)s)",
    )
    parser.set_defaults(ranker=None)


def run(arguments: argparse.Namespace) -> int:
    return ask.converse(arguments, finding=True)
