"""`scene-describer evaluate live`"""

import argparse
import os
import subprocess
from importlib.util import find_spec
from itertools import chain

from scene_describer.core.errors import InputError
from scene_describer.perception.network.presets import PRESETS
from scene_describer.ros.tools.workspace import enter_workspace, require_ros
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.sources import open_source

_MEASURES = ("start-up", "still", "person", "walk", "soak", "malformed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only", nargs="+", choices=_MEASURES, default=_MEASURES, help="the measures to take"
    )
    parser.add_argument("--walk", default=SAMPLE, metavar="SOURCE", help="a recording (default: the sample)")
    parser.add_argument("--fps", type=float, help="of the walk's image files, if they have no stamps")
    parser.add_argument("--cores", type=int, default=0, help="that the nodes keep to (default: all)")
    parser.add_argument("--minutes", type=int, default=30, help="of the soak (default: %(default)s)")
    parser.add_argument("--messages", type=int, default=1000, help="to corrupt (default: %(default)s)")
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--verbose", action="store_true", help="show the nodes' logs")


def run(arguments: argparse.Namespace) -> None:
    if arguments.minutes < 2 or arguments.messages < 1 or arguments.cores < 0:
        raise InputError("--minutes must be at least 2, --messages at least 1, and --cores not negative")
    if not find_spec("psutil"):
        raise InputError("this benchmark needs psutil; run `pip install psutil`")
    enter_workspace()
    require_ros()
    from scene_describer.research.benchmarks.live import measures
    from scene_describer.research.benchmarks.live.bench import open_bench

    with open_bench(arguments.preset, None if arguments.verbose else subprocess.DEVNULL) as bench:
        bench.cores = arguments.cores
        seconds = bench.camera.add_walk(open_source(arguments.walk, fps=arguments.fps, poses="none"))
        bench.start()  # It also fills the caches.
        rows = {
            "start-up": measures.start_up(bench),
            "still": measures.still_scene(bench),
            "person": measures.person(bench),
            "walk": measures.walk(bench, seconds),
            "soak": measures.soak(bench, arguments.minutes, seconds),
            "malformed": measures.malformed(bench, arguments.messages),
        }
        for name, value in chain.from_iterable(rows[one] for one in _MEASURES if one in arguments.only):
            print(f"{name:<40}{value}", flush=True)
    print(f"{'Load average':<40}{os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")
