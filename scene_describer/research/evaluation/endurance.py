"""Whether time and memory stay bounded while a walk is repeated, forth and back."""

import resource
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

from scene_describer.core.frame import Frame
from scene_describer.mapping.odometry import Odometry
from scene_describer.pipeline.estimator import EstimatorSettings, Parse, SceneEstimator

_STRETCHES = 6


@dataclass(frozen=True)
class Stretch:
    minutes: float
    """At its end, as are the sizes."""
    milliseconds: float
    """The mean processor time of a frame."""
    peak_megabytes: float
    file_megabytes: float
    sure_objects: int
    changes: int


def walk_on(frames: Sequence[Frame], parse: Parse, minutes: float) -> Iterator[Stretch]:
    """Names are left out, and `parse` should be cached, so that the map's own cost shows."""
    estimator = SceneEstimator(EstimatorSettings(open_vocabulary=False), Odometry(), lambda _: parse)
    interval = ((frames[-1].stamp or 0.0) - (frames[0].stamp or 0.0)) / (len(frames) - 1)
    count, looped = max(1, round(60 * minutes / interval / _STRETCHES)), cycle([*frames, *frames[-2:0:-1]])
    for stretch in range(_STRETCHES):
        started, changes = time.process_time(), 0
        for number in range(stretch * count, (stretch + 1) * count):
            scene = estimator.estimate(replace(next(looped), stamp=number * interval))
            changes += len(scene.changes)
        spent = time.process_time() - started
        with tempfile.TemporaryDirectory() as folder:
            estimator.save_memory(path := Path(folder, "memory"))
            size = path.stat().st_size
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        sure = sum(not one.doubtful for one in scene.objects)
        yield Stretch(
            (stretch + 1) * count * interval / 60, 1000 * spent / count, peak, size / 1e6, sure, changes
        )
