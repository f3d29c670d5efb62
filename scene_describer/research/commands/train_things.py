"""`scene-describer train things`"""

import argparse
from pathlib import Path

from tqdm import tqdm

from scene_describer.core.downloads import cache_folder
from scene_describer.perception.model_files import arrays_of, save_arrays
from scene_describer.perception.parser import VisualParser
from scene_describer.perception.things.segmentation import THINGS_FILE
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.training.things.examples import cached_example, makers
from scene_describer.research.training.things.recipe import Example, train_things


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a labelled folder of rooms, of which `train` is used")
    parser.add_argument("table_tops", type=Path, help="a folder with instances/, of which learn* is used")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--rendered", type=int, default=700, metavar="N", help="made-up table tops to add")
    parser.add_argument(
        "--cache", type=Path, default=cache_folder() / "things", metavar="DIR", help="2 MB a frame"
    )


def run(arguments: argparse.Namespace) -> int:
    parser, examples = VisualParser(), []
    for name, make in tqdm(
        [*makers(DataSet(arguments.data), arguments.table_tops, arguments.rendered)], disable=None
    ):
        if found := cached_example(make, arguments.cache / name, parser):
            examples.append(Example.of(name, *found))
    arguments.output.mkdir(parents=True, exist_ok=True)
    save_arrays(dict(arrays_of(train_things(examples))), arguments.output / THINGS_FILE)
    return 0
