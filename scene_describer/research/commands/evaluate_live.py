"""`scene-describer evaluate live`"""

import argparse
import os
import subprocess
from importlib.util import find_spec
from itertools import chain

from scene_describer.core.errors import InputError
from scene_describer.perception.network.presets import PRESETS
from scene_describer.ros.tools.workspace import enter_workspace, require_ros

_MEASURES = ("start-up", "still", "soak", "malformed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only", nargs="+", choices=_MEASURES, default=_MEASURES, help="the measures to take"
    )
    parser.add_argument("--minutes", type=int, default=30, help="of the soak (default: %(default)s)")
    parser.add_argument("--messages", type=int, default=1000, help="to corrupt (default: %(default)s)")
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--verbose", action="store_true", help="show the nodes' logs")


def run(arguments: argparse.Namespace) -> None:
    if arguments.minutes < 2 or arguments.messages < 1:
        raise InputError("the soak needs at least 2 minutes, and --messages at least 1")
    if not find_spec("psutil"):
        raise InputError("this benchmark needs psutil; run `pip install psutil`")
    enter_workspace()
    require_ros()
    from scene_describer.research.benchmarks.live import measures
    from scene_describer.research.benchmarks.live.bench import open_bench

    with open_bench(arguments.preset, None if arguments.verbose else subprocess.DEVNULL) as bench:
        bench.start()  # It also fills the caches.
        rows = {
            "start-up": measures.start_up(bench),
            "still": measures.still_scene(bench),
            "soak": measures.soak(bench, arguments.minutes),
            "malformed": measures.malformed(bench, arguments.messages),
        }
        for name, value in chain.from_iterable(rows[one] for one in _MEASURES if one in arguments.only):
            print(f"{name:<40}{value}", flush=True)
    print(f"{'Load average':<40}{os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")
