"""`scene-describer benchmark`"""

import argparse
from itertools import islice, product
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.perception.parser import VisualParser
from scene_describer.research.benchmarks.scaling import measure_scaling
from scene_describer.research.benchmarks.speed import WHOLE, parser_contender, race
from scene_describer.research.evaluation.reporting import markdown_table
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.sources import open_source

_PEERS = ("DETR", "SmolVLM")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", default=SAMPLE, help="frames, as for `describe` (the rendered sample)"
    )
    parser.add_argument(
        "--frames", type=int, default=30, metavar="N", help="how many, spread over the source"
    )
    parser.add_argument("--preset", choices=PRESETS, action="append", help="may be repeated (default)")
    parser.add_argument("--device", choices=DEVICES, action="append", help="may be repeated (auto)")
    parser.add_argument("--peers", choices=_PEERS, nargs="*", default=list(_PEERS), help="none for none")
    parser.add_argument(
        "--scaling", action="store_true", help="also try ten times the pixels, objects and frames"
    )
    parser.add_argument("--backbone", type=Path, help="a folder with the backbone's weights")


def run(arguments: argparse.Namespace) -> None:
    if not 1 <= arguments.frames <= 1000:
        raise InputError(f"--frames is {arguments.frames}; give 1 to 1000")
    source = open_source(arguments.source, poses="none")  # Odometry is part of the time.
    chosen = islice(source.pending(), 0, None, max(source.count // arguments.frames, 1))
    frames = [pending.load() for pending in islice(chosen, arguments.frames)]

    parsers = {
        f"{preset}, {device}": VisualParser(arguments.backbone, None, device, preset)
        for preset, device in product(arguments.preset or ["default"], arguments.device or ["auto"])
    }
    contenders = {name: parser_contender(parser, name.split()[-1]) for name, parser in parsers.items()}
    for name in arguments.peers:
        from scene_describer.research.benchmarks.peers import PEERS

        contenders[name] = PEERS[name]()
    timings = race(contenders, frames)

    own = [timings[name] for name in parsers]
    rows = [[stage, *(f"{each[stage]:.1f}" for each in own)] for stage in own[0]]
    for name in arguments.peers:
        taken = timings[name][WHOLE]
        rows.append(
            [f"times as fast as {name} ({taken:.0f} ms)", *(f"{taken / each[WHOLE]:.1f}" for each in own)]
        )
    print(markdown_table(["Median, ms", *parsers], rows))
    if arguments.scaling:
        print("", _scaling_table(next(iter(parsers.values()))), sep="\n")


def _scaling_table(parser: VisualParser) -> str:
    def growth(before: float, after: float) -> str:
        return f"{before:.1f} to {after:.1f} ({after / before:.1f} times)"

    rows = (
        [
            f"{few.size:,} to {many.size:,} {name}",
            growth(few.milliseconds, many.milliseconds),
            growth(few.peak_bytes / 1e6, many.peak_bytes / 1e6),
        ]
        for name, few, many in measure_scaling(parser, list(open_source(SAMPLE)))
    )
    return markdown_table(["From", "Time, ms", "Peak memory, MB"], rows)
