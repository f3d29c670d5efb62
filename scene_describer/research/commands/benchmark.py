"""`scene-describer benchmark`"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice, product
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.network.runtime import DEVICES, MAX_INSTRUCTIONS
from scene_describer.perception.parser import VisualParser
from scene_describer.pipeline.scene_describer import SceneDescriber
from scene_describer.research.benchmarks.scaling import measure_scaling
from scene_describer.research.benchmarks.speed import PROCESSOR, WHOLE, WORDS, Contender, race
from scene_describer.research.benchmarks.stages import STAGES
from scene_describer.research.evaluation.reporting import Stopwatch, markdown_table
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.source import Source
from scene_describer.sensors.sources import open_source

_YOLOS = ("YOLOv8m", "YOLO11n-seg")
_PEERS = ("DETR", *_YOLOS, "SmolVLM")
_RUNTIMES = ("OpenVINO", "torch")
_MAX_STILLS, _MAX_WALK = 1000, 100_000
_WARM_UP_FRAMES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", default=SAMPLE, help="frames, as for `describe` (the rendered sample)"
    )
    parser.add_argument(
        "--frames",
        type=int,
        metavar="N",
        help="so many stills, spread over the source (30), or a walk's first",
    )
    parser.add_argument("--walk", action="store_true", help="as a sequence, with odometry and the map")
    parser.add_argument("--fps", type=float, metavar="N", help="for a walk whose images have no stamps")
    parser.add_argument("--preset", choices=PRESETS, action="append", help="may be repeated (default)")
    parser.add_argument("--device", choices=DEVICES, action="append", help="may be repeated (auto)")
    parser.add_argument(
        "--peers",
        choices=_PEERS,
        nargs="*",
        help="none for none (all; the YOLOs if ultralytics is installed)",
    )
    parser.add_argument(
        "--runtimes", choices=_RUNTIMES, nargs="+", default=_RUNTIMES, help="of the detectors (both)"
    )
    parser.add_argument("--avx2", action="store_true", help="hold OpenVINO to AVX2, as many robots are")
    parser.add_argument(
        "--scaling", action="store_true", help="also try ten times the pixels, objects and frames"
    )
    parser.add_argument("--backbone", type=Path, help="a folder with the backbone's weights")


def run(arguments: argparse.Namespace) -> None:
    walk, most = arguments.walk, _MAX_WALK if arguments.walk else _MAX_STILLS
    count = (most if walk else 30) if arguments.frames is None else arguments.frames
    if not 1 <= count <= most:
        raise InputError(f"--frames is {count}; give 1 to {most}")
    if arguments.avx2:
        os.environ[MAX_INSTRUCTIONS] = "AVX2"
    source = open_source(arguments.source, fps=arguments.fps, poses="none")  # Odometry is part of the time.
    if walk and any(one.stamp is None for one in islice(source.pending(), 1)):
        raise InputError(f"{arguments.source} has no time stamps; give its frame rate with --fps")

    peers = _peers(arguments.peers, arguments.runtimes)
    settings = list(product(arguments.preset or ["default"], arguments.device or ["auto"]))
    own = {
        f"{preset}, {device}": _product(
            SceneDescriber(preset=preset, device=device, backbone=arguments.backbone), source, walk
        )
        for preset, device in settings
    }
    frames = islice(source, count) if walk else _stills(source, count)
    watches = race(own | peers, tqdm(frames, total=min(count, source.count), disable=None), walk)
    print(_speed_table({name: watches[name] for name in own}, {name: watches[name] for name in peers}, walk))
    if arguments.scaling:
        preset, device = settings[0]
        print("", _scaling_table(VisualParser(arguments.backbone, None, device, preset)), sep="\n")


def _stills(source: Source, count: int) -> Iterator[Frame]:
    chosen = islice(source.pending(), 0, None, max(source.count // count, 1))
    return (replace(pending.load(), stamp=None) for pending in islice(chosen, count))


def _product(describer: SceneDescriber, source: Source, walk: bool) -> Contender:
    if walk:
        # A mean would include whatever is loaded on first use, such as the naming model.
        for frame in (*_stills(source, _WARM_UP_FRAMES), *islice(source, _WARM_UP_FRAMES)):
            describer.describe(frame)
        describer.reset()
    return Contender(describer.describe, warm_up=not walk)


def _peers(names: list[str] | None, runtimes: list[str]) -> dict[str, Contender]:
    usable = [name for name in _PEERS if name not in _YOLOS or find_spec("ultralytics")]
    contenders = {}
    for name in usable if names is None else names:
        if name not in usable:
            raise InputError(f"{name} needs `pip install ultralytics`, which is under the AGPL")
        from scene_describer.research.benchmarks import peers  # It loads torch.

        if name == "SmolVLM":
            contenders[f"{name} under torch"] = peers.smolvlm()
        else:
            contenders |= {f"{name} under {runtime}": peers.detector(name, runtime) for runtime in runtimes}
    return contenders


def _speed_table(own: dict[str, Stopwatch], peers: dict[str, Stopwatch], walk: bool) -> str:
    def ms(watch: Stopwatch, stage: str = WHOLE) -> float:
        return 1000 * float(np.mean(watch.laps[stage])) if walk else watch.ms(stage)

    stages = [stage for stage in (*STAGES, WORDS, WHOLE, PROCESSOR) if walk or stage != "odometry"]
    rows = [[stage, *(f"{ms(one, stage):.1f}" for one in own.values())] for stage in stages]
    if walk:
        rows.append(["slowest frame", *(f"{one.ms(WHOLE, 100):.1f}" for one in own.values())])
    for name, peer in peers.items():
        label = f"times the time of {name} ({ms(peer):.0f} ms; processor time {ms(peer, PROCESSOR):.0f})"
        rows.append([label, *(f"{ms(one) / ms(peer):.2f}" for one in own.values())])
    count = len(next(iter(own.values())).laps[WHOLE])
    return markdown_table([f"{'Mean' if walk else 'Median'} of {count} frames, ms", *own], rows)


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
