"""`scene-describer evaluate goals`"""

import argparse
from collections import Counter
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.geometry.goals import NoGoal, Robot
from scene_describer.pipeline.estimator import EstimatorSettings, load_parser
from scene_describer.research.evaluation import goals
from scene_describer.research.evaluation.reporting import markdown_table

_COLUMNS = (
    "Objects",
    "With a goal",
    "Free and reachable",
    "Inside something",
    "Route fits",
    "Least clearance, m",
    "Median gap, m",
    "Free cells that are not",
    "Occupied cells that are not",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seeds", type=int, nargs="+", default=range(500, 509), help="one room for each")
    parser.add_argument("--robot-radius", type=float, default=Robot.radius, metavar="METRES")
    parser.add_argument("--stand-off", type=float, default=Robot.stand_off, metavar="METRES")


def run(arguments: argparse.Namespace) -> None:
    if min(arguments.seeds) < 0:
        raise InputError("seeds must not be negative")
    robot, parse = Robot(arguments.robot_radius, arguments.stand_off), load_parser(EstimatorSettings())
    rooms = tqdm(arguments.seeds, unit="room", disable=None)
    report([moment for seed in rooms for moment in goals.moments(seed, parse)], robot)


def report(moments: Sequence[goals.Moment], robot: Robot) -> None:
    outcomes = {moment: list(goals.verdicts(moment, robot)) for moment in moments}
    groups = {name.capitalize(): [one for one in moments if one.name == name] for name in goals.MOMENTS}
    for mount in goals.MOUNTS:
        groups[f"Camera at {mount.height:g} m"] = [one for one in moments if one.mount == mount]
    rows = [
        (name, *_row(group, [each for one in group for each in outcomes[one]]))
        for name, group in (groups | {"All": list(moments)}).items()
        if group
    ]
    print(markdown_table(("", *_COLUMNS), rows))
    refusals = Counter(one for each in outcomes.values() for one in each if isinstance(one, NoGoal))
    for reason, count in refusals.most_common():
        print(f"No goal for {count}: {reason.value}")


def _row(moments: Sequence[goals.Moment], outcomes: Sequence[goals.Verdict | NoGoal]) -> list[object]:
    found = [one for one in outcomes if isinstance(one, goals.Verdict)]
    free, not_free, occupied, not_occupied = sum(map(goals.cell_counts, moments), np.zeros(4, int))
    return [
        len(outcomes),
        _share(len(found), len(outcomes)),
        _share(sum(one.reachable for one in found), len(found)),
        sum(one.inside for one in found),
        _share(sum(one.route_fits for one in found), len(found)),
        f"{min(one.clearance for one in found):.2f}" if found else "",
        f"{np.median([one.gap for one in found]):.2f}" if found else "",
        f"{not_free / max(free, 1):.2%}",
        f"{not_occupied / max(occupied, 1):.1%}",
    ]


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.0%})" if total else "0"
