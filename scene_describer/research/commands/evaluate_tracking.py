"""Measures object identity and change reports."""

import argparse
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from scene_describer.core.errors import InputError
from scene_describer.core.scene import Change
from scene_describer.perception.parser import VisualParser
from scene_describer.research.evaluation import tracking
from scene_describer.research.evaluation.tracking_measures import (
    DEADLINE,
    largest_identities,
    match_changes,
    position_errors,
)

_SOURCES = (tracking.ODOMETRY, tracking.TRUE_POSES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tum", type=Path, help="a TUM folder of an unchanged scene, with groundtruth.txt")
    parser.add_argument(
        "--seeds", type=int, nargs="*", default=range(300, 305), help="rooms with scripted changes"
    )
    parser.add_argument("--minutes", type=float, default=10, help="length of the unchanged room; 0 skips it")
    parser.add_argument("--unchanged-seed", type=int, default=109, help="which room stays unchanged")
    parser.add_argument(
        "--cache", type=Path, default=Path("output/tracking"), help="keeps the rendered rooms"
    )
    parser.add_argument(
        "--reuse-scenes", action="store_true", help="do not parse again what the cache has parsed"
    )


def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.minutes <= 600 or min(*arguments.seeds, arguments.unchanged_seed, 0) < 0:
        raise InputError("--minutes must be from 0 to 600, and seeds must not be negative")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    parser = cache(VisualParser)

    def tracked(folder: Path) -> tracking.Run:
        scenes = arguments.cache / f"{folder.resolve().name}.jsonl"
        if not (arguments.reuse_scenes and scenes.exists()):
            tracking.parse_recording(folder, parser().parse, scenes)
        return tracking.track_recording(folder, scenes)

    if arguments.tum:
        _print_unchanged(arguments.tum.resolve().name, tracked(arguments.tum))
    if arguments.seeds:
        folders = [tracking.changing_room(arguments.cache, seed) for seed in arguments.seeds]
        _print_changing(folders, [tracked(folder) for folder in folders])
    if arguments.minutes:
        folder = tracking.unchanged_room(arguments.cache, arguments.unchanged_seed, arguments.minutes)
        _print_unchanged(folder.name, tracked(folder))


def _print_unchanged(title: str, run: tracking.Run) -> None:
    _print_heading(title, [run])
    for source in _SOURCES:
        identities = largest_identities(run.parsed, run.tracked[source], run.poses)
        kept = ", ".join(
            f"{one.name} {one.kept}/{one.seen} ({one.kept / one.seen:.1%})" for one in identities
        )
        print(f"  by {source}: ids kept: {kept}")
        _print_false(match_changes([], run.tracked[source], run.poses)[1])


def _print_changing(folders: Sequence[Path], runs: Sequence[tracking.Run]) -> None:
    _print_heading(f"{len(runs)} rooms with scripted changes", runs)
    for source in _SOURCES:
        matches = [
            match_changes(tracking.read_truth(folder)["changes"], run.tracked[source], run.poses)
            for folder, run in zip(folders, runs, strict=True)
        ]
        outcomes = [outcome for answered, _ in matches for outcome in answered]
        timely = [outcome for outcome in outcomes if outcome.in_time]
        named = sum(outcome.reported_label == outcome.label for outcome in timely)
        delay = np.median([outcome.delay or 0.0 for outcome in timely] or [np.nan])
        print(
            f"  by {source}: {len(timely)}/{len(outcomes)} ({len(timely) / len(outcomes):.1%}) within "
            f"{DEADLINE:g} s, median {delay:.2f} s; {named} of them under the right label"
        )
        for kind in sorted({outcome.kind for outcome in outcomes}):
            group = [outcome for outcome in outcomes if outcome.kind == kind]
            missed = [outcome.label for outcome in group if not outcome.in_time]
            print(
                f"    {kind}: {len(group) - len(missed)}/{len(group)}",
                *(f"[missed {label}]" for label in missed),
            )
        _print_false([change for _, unfounded in matches for change in unfounded])


def _print_heading(title: str, runs: Sequence[tracking.Run]) -> None:
    estimates = [[scene.camera_pose for scene in run.tracked[tracking.ODOMETRY]] for run in runs]
    errors = np.concatenate(
        [position_errors(own, run.poses) for own, run in zip(estimates, runs, strict=True)]
    )
    error = np.sqrt(np.mean(errors**2))
    frames = sum(map(len, estimates))
    odometry = np.median([seconds for run in runs for seconds in run.watch.laps["odometry"]])
    tracker = np.median([seconds for run in runs for seconds in run.watch.laps["tracker"]])
    print(f"{title}: {frames} frames")
    print(f"  odometry: lost in {frames - len(errors)}, position error {100 * error:.1f} cm RMS")
    print(f"  median CPU time a frame: odometry {1000 * odometry:.0f} ms, tracker {1000 * tracker:.0f} ms")


def _print_false(changes: Sequence[Change]) -> None:
    details = (
        f"[{one.kind.value} {one.subject.name if one.subject else ''} at {one.stamp:.1f}]" for one in changes
    )
    print(f"    false reports: {len(changes)}", *details)
