"""Measures the map and its change reports, on real walks and in rendered rooms."""

import argparse
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Change, Scene
from scene_describer.geometry.upright import upright_pose
from scene_describer.pipeline.estimator import EstimatorSettings, Parse, load_parser
from scene_describer.research.evaluation import tracking
from scene_describer.research.evaluation.endurance import walk_on
from scene_describer.research.evaluation.parse_cache import cached
from scene_describer.research.evaluation.reporting import markdown_table
from scene_describer.research.evaluation.tracking_measures import (
    DEADLINE,
    largest_identities,
    match_changes,
    position_errors,
)
from scene_describer.research.rendering.compositing import composited, plan_inserts

_SOURCES = {"odometry": True, "own poses": False}
_Script = Sequence[Mapping[str, Any]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    walks = parser.add_argument_group("real walks, in which nothing changes")
    walks.add_argument(
        "--walks", type=Path, nargs="+", default=[], help="recordings; rendered rooms are then left out"
    )
    walks.add_argument("--tum", type=Path, help="one such recording, beside the rendered rooms")
    walks.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth frame")
    walks.add_argument(
        "--composite",
        type=int,
        nargs="+",
        metavar="SEED",
        help="put rendered changes into them; needs their poses",
    )
    walks.add_argument(
        "--loop", type=float, metavar="MINUTES", help="walk forth and back, and show time and memory"
    )
    rooms = parser.add_argument_group("rendered rooms")
    rooms.add_argument("--seeds", type=int, nargs="*", help="rooms with scripted changes (300 to 304)")
    rooms.add_argument("--minutes", type=float, help="length of the unchanged room (10); 0 skips it")
    rooms.add_argument("--unchanged-seed", type=int, default=109, help="which room stays unchanged")
    parser.add_argument("--no-open-vocabulary", dest="open_vocabulary", action="store_false")
    parser.add_argument(
        "--cache", type=Path, default=Path("output/tracking"), help="keeps the rendered rooms"
    )
    parser.add_argument(
        "--reuse-scenes", action="store_true", help="do not parse again what the cache has parsed"
    )


def run(arguments: argparse.Namespace) -> None:
    seeds = ([] if arguments.walks else range(300, 305)) if arguments.seeds is None else arguments.seeds
    minutes = (0 if arguments.walks else 10) if arguments.minutes is None else arguments.minutes
    if not all(0 <= length <= 600 for length in (minutes, arguments.loop or 0)):
        raise InputError("--minutes and --loop must be from 0 to 600")
    if min(*seeds, *(arguments.composite or ()), arguments.unchanged_seed, arguments.every - 1) < 0:
        raise InputError("seeds must not be negative, and --every must be at least 1")
    settings = EstimatorSettings(open_vocabulary=arguments.open_vocabulary)
    parser = cache(lambda: load_parser(settings))

    def parse(frame: Frame) -> Scene:
        return parser()(frame)

    reusing = arguments.reuse_scenes or arguments.loop
    bench = _Bench(cached(parse, arguments.cache / "parsed") if reusing else parse, settings)
    for folder in [*arguments.walks, *filter(None, [arguments.tum])]:
        if arguments.loop:
            bench.loop(folder, arguments.every, arguments.loop)
        elif arguments.composite:
            bench.composite(folder, arguments.every, arguments.composite)
        else:
            bench.unchanged(folder, arguments.every)
    if seeds:
        bench.changing([tracking.changing_room(arguments.cache, seed) for seed in seeds])
    if minutes:
        bench.unchanged(tracking.unchanged_room(arguments.cache, arguments.unchanged_seed, minutes), 1)


class _Bench:
    def __init__(self, parse: Parse, settings: EstimatorSettings) -> None:
        self._parse, self._settings = parse, settings

    def unchanged(self, folder: Path, every: int) -> None:
        has_poses = _first_frames(folder)[0].pose is not None
        for source, by_odometry in _SOURCES.items():
            if by_odometry or has_poses:
                run = self._follow(tracking.frames_of(folder, every), by_odometry)
                _print_heading(f"{folder.resolve().name}, by {source}", [run], by_odometry)
                _print_false([change for scene in run.scenes for change in scene.changes])
                _print_inventory(run)

    def changing(self, folders: Sequence[Path]) -> None:
        scripts = [tracking.read_truth(folder)["changes"] for folder in folders]
        for source, by_odometry in _SOURCES.items():
            runs = [self._follow(tracking.frames_of(folder), by_odometry) for folder in folders]
            _print_heading(f"{len(runs)} rooms with scripted changes, by {source}", runs, by_odometry)
            _print_outcomes(scripts, runs)

    def composite(self, folder: Path, every: int, seeds: Sequence[int]) -> None:
        frames = self._levelled(list(tracking.frames_of(folder, every)), folder)
        scripts, runs = [], {source: list[tracking.Run]() for source in _SOURCES}
        for seed in seeds:
            inserts = plan_inserts(frames, seed)
            scripts.append(
                [
                    {
                        "kind": one.kind.value,
                        "stamp": one.stamp,
                        "label": one.item.label,
                        "center": one.item.box.center,
                    }
                    for one in inserts
                ]
            )
            changed = list(composited(frames, inserts))
            for source, by_odometry in _SOURCES.items():
                runs[source].append(self._follow(changed, by_odometry))
        for source, by_odometry in _SOURCES.items():
            _print_heading(
                f"{folder.resolve().name} with composited changes, by {source}", runs[source], by_odometry
            )
            _print_outcomes(scripts, runs[source])

    def loop(self, folder: Path, every: int, minutes: float) -> None:
        _first_frames(folder, every)
        stretches = walk_on(list(tracking.frames_of(folder, every)), self._parse, minutes)
        header = ("Minutes", "ms a frame", "Peak MB", "File MB", "Sure objects", "False reports")
        print(markdown_table(header, ([f"{value:.4g}" for value in astuple(one)] for one in stretches)))

    def _follow(self, frames: Iterable[Frame], by_odometry: bool) -> tracking.Run:
        return tracking.follow(frames, self._parse, by_odometry=by_odometry, settings=self._settings)

    def _levelled(self, frames: Sequence[Frame], folder: Path) -> list[Frame]:
        """Those that have a pose, which then leads to a world whose z is up."""
        posed = [(one, one.pose) for one in frames if one.pose is not None and np.isfinite(one.pose).all()]
        if not posed:
            raise InputError(f"{folder}: changes can be composited only into a recording that has poses")
        ups = [pose[:3, :3] @ self._parse(frame).up for frame, pose in posed[:: len(posed) // 12 + 1]]
        up = np.median(ups, axis=0)
        level = upright_pose(up)
        return [replace(frame, pose=level @ pose) for frame, pose in posed]


def _first_frames(folder: Path, every: int = 1) -> list[Frame]:
    frames = [frame for frame, _ in zip(tracking.frames_of(folder, every), range(2), strict=False)]
    if len(frames) < 2 or frames[0].stamp is None:
        raise InputError(f"{folder}: a walk has two or more frames, with stamps or a known frame rate")
    return frames


def _print_heading(title: str, runs: Sequence[tracking.Run], by_odometry: bool) -> None:
    scenes = [scene for run in runs for scene in run.scenes]
    spent = 1000 * np.mean([seconds for run in runs for seconds in run.watch.laps["frame"]])
    print(
        f"{title}: {len(scenes)} frames, {sum(one.keyframe for one in scenes)} keyframes, "
        f"{sum(one.camera_pose is None for one in scenes)} without a pose, "
        f"{spent:.0f} ms of processor time a frame"
    )
    errors = np.concatenate(
        [position_errors([one.camera_pose for one in run.scenes], run.poses) for run in runs]
    )
    if by_odometry and len(errors):
        print(f"  position error: {100 * np.sqrt(np.mean(errors**2)):.1f} cm RMS")


def _print_inventory(run: tracking.Run) -> None:
    last = next((scene for scene in reversed(run.scenes) if scene.camera_pose is not None), run.scenes[-1])
    names = Counter(one.name for one in last.objects if not one.doubtful)
    print(
        f"  {last.room.label}, with {names.total()} sure objects:",
        ", ".join(f"{n} {name}" for name, n in names.most_common()),
    )
    poses = {
        index: pose
        for index in run.parsed
        if (pose := run.poses[index]) is not None and np.isfinite(pose).all()
    }
    if poses:
        parsed, tracked = [run.parsed[index] for index in poses], [run.scenes[index] for index in poses]
        identities = largest_identities(parsed, tracked, list(poses.values()))
        print("  ids kept:", ", ".join(f"{one.name} {one.kept}/{one.seen}" for one in identities))


def _print_outcomes(scripts: Sequence[_Script], runs: Sequence[tracking.Run]) -> None:
    matches = [
        match_changes(script, run.scenes, run.poses) for script, run in zip(scripts, runs, strict=True)
    ]
    outcomes = [outcome for answered, _ in matches for outcome in answered]
    timely = [outcome for outcome in outcomes if outcome.in_time]
    delay = np.median([outcome.delay or 0.0 for outcome in timely] or [np.nan])
    print(
        f"  {len(timely)} of {len(outcomes)} within {DEADLINE:g} s, median {delay:.2f} s; "
        f"{sum(one.is_named for one in timely)} of them under the right name; "
        f"{sum(one.delay is not None for one in outcomes) - len(timely)} more later"
    )
    for kind in sorted({outcome.kind for outcome in outcomes}):
        group = [outcome for outcome in outcomes if outcome.kind == kind]
        missed = [f"[missed {one.label}]" for one in group if not one.in_time]
        misnamed = [f"[{one.label} as {one.spoken}]" for one in group if one.in_time and not one.is_named]
        print(f"    {kind}: {len(group) - len(missed)}/{len(group)}", *missed, *misnamed)
    _print_false([change for _, unfounded in matches for change in unfounded])


def _print_false(changes: Sequence[Change]) -> None:
    details = (
        f"[{one.kind.value} {one.subject.name if one.subject else ''} at {one.stamp:.1f}]" for one in changes
    )
    print(f"  false reports: {len(changes)}", *details)
