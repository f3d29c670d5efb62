"""`scene-describer benchmark`"""

import argparse
from importlib.util import find_spec
from itertools import islice, product
from pathlib import Path

from tqdm import tqdm

from scene_describer.errors import InputError
from scene_describer.evaluation.speed import WHOLE, time_peer, time_stages
from scene_describer.perception.parser import VisualParser
from scene_describer.perception.presets import PRESETS
from scene_describer.perception.runtime import DEVICES
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.sources import open_source

_PEER_FRAMES = {"DETR": 12, "SmolVLM": 4}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", default=SAMPLE, help="frames, as for `describe` (the rendered sample)"
    )
    parser.add_argument(
        "--frames", type=int, default=30, metavar="N", help="how many, spread over the source"
    )
    parser.add_argument("--preset", choices=PRESETS, action="append", help="may be repeated (default)")
    parser.add_argument("--device", choices=DEVICES, action="append", help="may be repeated (auto)")
    parser.add_argument(
        "--peers", choices=_PEER_FRAMES, nargs="*", default=list(_PEER_FRAMES), help="none for none"
    )
    parser.add_argument("--backbone", type=Path, help="a folder with the backbone's weights")


def run(arguments: argparse.Namespace) -> int:
    if not 1 <= arguments.frames <= 1000:
        raise InputError(f"--frames is {arguments.frames}; give 1 to 1000")
    if arguments.peers and not find_spec("transformers"):
        raise InputError(
            "the peers need transformers: install the extra [photographs], or give --peers alone"
        )
    source = open_source(arguments.source)
    chosen = islice(source.pending(), 0, None, max(source.count // arguments.frames, 1))
    frames = [pending.load() for pending in islice(chosen, arguments.frames)]

    settings = list(product(arguments.preset or ["default"], arguments.device or ["auto"]))
    timings = {
        f"{preset}, {device}": time_stages(VisualParser(arguments.backbone, None, device, preset), frames)
        for preset, device in tqdm(settings, "parser", disable=None)
    }
    peers = {}
    for name in tqdm(arguments.peers, "peers", disable=None):
        from scene_describer.evaluation.peers import PEERS

        peers[name] = time_peer(PEERS[name](), frames[: _PEER_FRAMES[name]])

    print(f"| Median, ms | {' | '.join(timings)} |\n|{'---|' * (len(timings) + 1)}")
    for stage in next(iter(timings.values())):
        print(f"| {stage} | {' | '.join(f'{each[stage]:.1f}' for each in timings.values())} |")
    for name, taken in peers.items():
        ratios = " | ".join(f"{taken / each[WHOLE]:.1f}" for each in timings.values())
        print(f"| times as fast as {name} ({taken:.0f} ms) | {ratios} |")
    return 0
