"""`scene-describer train names`"""

import argparse
from pathlib import Path

from scene_describer.perception.naming.siglip import Siglip
from scene_describer.perception.naming.vocabulary import save_text_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")


def run(arguments: argparse.Namespace) -> int:
    save_text_vectors(Siglip(), arguments.output)
    return 0
