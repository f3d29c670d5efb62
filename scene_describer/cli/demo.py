"""`scene-describer demo`"""

import argparse
from pathlib import Path

from scene_describer.ros.tools.workspace import enter_workspace, require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", type=Path, help="a bag or folder to play in place of the rendered walk"
    )
    parser.add_argument(
        "--output", type=Path, default=Path("output"), metavar="DIR", help="for the pictures and the sound"
    )


def run(arguments: argparse.Namespace) -> int:
    enter_workspace()
    require_ros()
    from scene_describer.ros.tools.demo import run_demo

    run_demo(arguments.output, arguments.source)
    return 0
