"""`scene-describer evaluate things`"""

import argparse
from collections import Counter
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.perception.naming.crops import is_whole
from scene_describer.perception.network.presets import PRESETS
from scene_describer.pipeline.scene_describer import SceneDescriber
from scene_describer.research.datasets.table_tops import read_table_tops
from scene_describer.research.evaluation.reporting import markdown_table
from scene_describer.research.evaluation.table_tops import (
    matches,
    score_table_top,
    score_teaching,
    taught_name,
)

_SHARES = {
    "Found": ("found", "things"),
    "False sure objects on the table, to the true ones found": ("false_on_table", "found"),
    "Named": ("named", "nameable"),
    "Given names that are true": ("true_names", "names"),
    "Heights within 2 cm": ("good_heights", "heights"),
    "Taught things that are known again": ("known", "shown"),
    "Taught names on the right thing": ("known", "given"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, help="a folder with instances/, YCB-Video's scenes, or a .mat of boxes"
    )
    parser.add_argument("--frames", default="*", metavar="PATTERN", help="such as 'test*'")
    parser.add_argument("--every", type=int, default=1, metavar="N")
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--no-open-vocabulary", dest="open_vocabulary", action="store_false")
    parser.add_argument(
        "--teach", action="store_true", help="teach each thing at its first whole view, and score that"
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="for each frame's overlay")


def run(arguments: argparse.Namespace) -> None:
    describer = SceneDescriber(preset=arguments.preset, open_vocabulary=arguments.open_vocabulary)
    tally: Counter[str] = Counter()
    taught: set[str] = set()
    for top in tqdm(
        read_table_tops(arguments.data, arguments.frames, max(1, arguments.every)), unit="frame", disable=None
    ):
        result = describer.describe(top.frame)
        tally.update(
            score_teaching(top, result.scene, taught)
            if arguments.teach
            else score_table_top(top, result.scene)
        )
        tally.update(frames=1)
        for truth, item in matches(top.things, result.scene.objects) if arguments.teach else ():
            if truth.instance and truth.instance not in taught and is_whole(item, result.scene):
                describer.teach(taught_name(truth.instance), item.id)
                taught.add(truth.instance)
        if arguments.output:
            arguments.output.mkdir(parents=True, exist_ok=True)
            Image.fromarray(result.overlay()).save(arguments.output / f"{top.frame.name}.png")
    if not tally["frames"]:
        raise InputError(f"{arguments.data} has no frames named {arguments.frames}")
    rows = [
        (measure, f"{100 * tally[part] / tally[whole]:.1f}", f"{tally[part]} of {tally[whole]}")
        for measure, (part, whole) in _SHARES.items()
        if tally[whole] and part in tally
    ]
    print(markdown_table(("Measure", "Percent", "Cases"), rows))
