"""Follows recordings as the product does, and renders the rooms with scripted changes."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.mapping.odometry import Odometry
from scene_describer.pipeline.estimator import EstimatorSettings, Parse, SceneEstimator
from scene_describer.research.evaluation.reporting import Stopwatch
from scene_describer.research.rendering.paths import wander
from scene_describer.research.rendering.recording import TRUTH_VERSION, Filming, record
from scene_describer.research.rendering.rooms import furnish
from scene_describer.research.rendering.script import write_script
from scene_describer.research.rendering.sensor import KINECT
from scene_describer.sensors.sources import open_source

_FILMING = Filming(KINECT.resized(480, 360), rate=2.0, hand_held=True)
_CHANGES_PER_ROOM = 6
_TAIL = 5.0


@dataclass(frozen=True, eq=False)
class Run:
    estimator: SceneEstimator
    poses: list[Array | None] = field(default_factory=list)
    """The recording's own."""
    scenes: list[Scene] = field(default_factory=list)
    parsed: dict[int, Scene] = field(default_factory=dict)
    """What the parser gave, by the keyframe's index."""
    watch: Stopwatch = field(default_factory=lambda: Stopwatch(time.process_time))
    """Processor time of each "frame"."""


def frames_of(folder: Path, every: int = 1) -> Iterator[Frame]:
    return (one.load() for one in islice(open_source(folder).pending(), 0, None, every))


def follow(frames: Iterable[Frame], parse: Parse, *, by_odometry: bool, settings: EstimatorSettings) -> Run:
    def noting(frame: Frame) -> Scene:
        scene = parse(frame)
        run.parsed.setdefault(len(run.scenes), scene)
        return scene

    run = Run(SceneEstimator(settings, Odometry(), lambda _: noting))
    for frame in frames:
        scene = run.watch.time(
            "frame", run.estimator.estimate, replace(frame, pose=None) if by_odometry else frame
        )
        run.poses.append(frame.pose)
        run.scenes.append(replace(scene, space=None))
    return run


def changing_room(cache: Path, seed: int) -> Path:
    folder = cache / f"hand-held-changing-{seed}"
    if not (folder / "truth.json").exists():
        room, path = furnish(seed), wander(seed)
        steps = write_script(room, path, _CHANGES_PER_ROOM, seed)
        record(folder, room, path, steps[-1].time + _TAIL, _FILMING, steps)
    return folder


def unchanged_room(cache: Path, seed: int, minutes: float) -> Path:
    folder = cache / f"hand-held-unchanged-{seed}-{minutes:g}min"
    if not (folder / "truth.json").exists():
        record(folder, furnish(seed), wander(seed), 60 * minutes, _FILMING)
    return folder


def read_truth(folder: Path) -> dict[str, Any]:
    truth = json.loads((folder / "truth.json").read_text())
    if truth.get("version") != TRUTH_VERSION:
        raise InputError(f"{folder} was rendered by another version; delete it")
    return truth
