"""The tracking benchmark: renders its rooms, parses each recording once and tracks it twice."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.poses import rigid_transform
from scene_describer.core.scene import Scene
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.tracker import Tracker
from scene_describer.pipeline.scene_json import read_scenes, to_json, to_line
from scene_describer.research.evaluation.reporting import Stopwatch
from scene_describer.research.rendering.paths import wander
from scene_describer.research.rendering.recording import TRUTH_VERSION, Filming, record
from scene_describer.research.rendering.rooms import furnish
from scene_describer.research.rendering.script import write_script
from scene_describer.research.rendering.sensor import KINECT
from scene_describer.sensors.sources import open_source

ODOMETRY, TRUE_POSES = "odometry", "true poses"

_FILMING = Filming(KINECT.resized(480, 360), rate=2.0)
_CHANGES_PER_ROOM = 6
_TAIL = 5.0


@dataclass(frozen=True, eq=False)
class Run:
    poses: list[Array]
    parsed: list[Scene]
    tracked: dict[str, list[Scene]]
    """By the source of the poses."""
    watch: Stopwatch
    """CPU time of "odometry" and "tracker"."""


def changing_room(cache: Path, seed: int) -> Path:
    folder = cache / f"changing-{seed}"
    if not (folder / "truth.json").exists():
        room, path = furnish(seed), wander(seed)
        steps = write_script(room, path, _CHANGES_PER_ROOM, seed)
        record(folder, room, path, steps[-1].time + _TAIL, _FILMING, steps)
    return folder


def unchanged_room(cache: Path, seed: int, minutes: float) -> Path:
    folder = cache / f"unchanged-{seed}-{minutes:g}min"
    if not (folder / "truth.json").exists():
        record(folder, furnish(seed), wander(seed), 60 * minutes, _FILMING)
    return folder


def read_truth(folder: Path) -> dict[str, Any]:
    truth = json.loads((folder / "truth.json").read_text())
    if truth.get("version") != TRUTH_VERSION:
        raise InputError(f"{folder} was rendered by another version; delete it")
    return truth


def true_poses(folder: Path, stamps: list[float]) -> list[Array]:
    """The nearest rows of a TUM folder's groundtruth.txt."""
    path = folder / "groundtruth.txt"
    try:
        rows = np.loadtxt(path, ndmin=2, usecols=range(8), encoding="utf-8-sig")
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    poses = []
    for stamp in stamps:
        near = rows[np.abs(rows[:, 0] - stamp) < 0.1]
        row = min(near, key=lambda row: abs(row[0] - stamp), default=None)
        if row is None:
            raise InputError(f"{path}: there is no pose within 0.1 s of {stamp:.3f}")
        with errors_prefixed_with(f"{path} at {stamp:.3f}"):
            poses.append(rigid_transform(row[1:4], row[4:]))
    return poses


def parse_recording(folder: Path, parse: Callable[[Frame], Scene], output: Path) -> None:
    source = open_source(folder)
    frames = tqdm(source, total=source.count, desc=f"parsing {folder.name}", unit="frame", disable=None)
    output.write_text("".join(to_line(to_json(parse(frame))) + "\n" for frame in frames))


def track_recording(folder: Path, scenes: Path) -> Run:
    source, parsed = open_source(folder), list(read_scenes(scenes))
    poses = true_poses(folder, [frame.stamp or 0.0 for frame in source.pending()])
    run = Run(poses, parsed, {ODOMETRY: [], TRUE_POSES: []}, Stopwatch(time.process_time))
    odometry, by_odometry, by_truth = Odometry(), Tracker(), Tracker()
    frames = tqdm(source, total=source.count, desc=f"tracking {folder.name}", unit="frame", disable=None)
    for frame, scene, pose in zip(frames, parsed, poses, strict=True):
        estimate = run.watch.time("odometry", odometry.pose, frame)
        run.tracked[ODOMETRY].append(run.watch.time("tracker", by_odometry.update, frame, scene, estimate))
        run.tracked[TRUE_POSES].append(by_truth.update(frame, scene, pose))
    return run
