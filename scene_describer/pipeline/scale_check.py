"""Notices depth in the wrong unit: the room has an odd size, and its objects are recognised at another."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, View
from scene_describer.sensors.depth_units import MILLIMETRES, scale_advice

_COMMON_SCALES = (1, 100, 1000, 5000, 10000)  # Units per metre.
_USUAL_RANGE = (0.55, 4.5)  # Metres to the middle of the view. Outside it, other scales are tried.
_USUAL_HEIGHT = (0.45, 2.3)  # Metres from the floor to the camera. Likewise.
_POSSIBLE_RANGE = (0.4, 8.0)  # Metres to the middle of the view, at a scale that is worth trying.
_MIN_FACTOR = 2.5  # Scales that are closer together cannot be told apart.
_RANGE_PRIOR, _HEIGHT_PRIOR = (1.5, 1.0), (1.1, 0.5)  # The median in metres, and the logarithm's spread.
_MIN_HEIGHT_PRIOR = 0.2  # Cameras on the smallest robots and on ceilings are rare, but real.
_SIZE_SPREAD = 0.3  # Of the logarithm of an object's size, about that of its kind.
_MIN_RATIO, _MIN_LEAD = 3.0, 0.5  # By which another scale's score must beat the present one's.
_RIVAL_SHARE = 0.5  # Of the best score. A scale that reaches it is named too.
_RETRY_FRAMES = 50  # After a view in which too little was recognised to tell.

_log = logging.getLogger(__name__)


class ScaleCheck:
    """It parses a frame again only while the room's size is odd and no earlier frame has settled why."""

    def __init__(self) -> None:
        self.problem = ""
        self._judged_range = math.nan
        self._frames_to_wait = 0.0

    def update(self, frame: Frame, scene: Scene, parse: Callable[[Frame], Scene]) -> None:
        sample = frame.depth[::16, ::16]
        if scene.view is View.DARK or np.count_nonzero(sample) < sample.size / 10:
            return
        middle = float(np.median(sample[sample > 0]))
        if not 1 / _MIN_FACTOR < middle / self._judged_range < _MIN_FACTOR:
            self.problem, self._frames_to_wait = "", 0
        self._frames_to_wait -= 1
        if self._frames_to_wait > 0 or not _is_odd(middle, scene.camera_height):
            return
        used, present = frame.depth_scale or MILLIMETRES, _score(scene, middle)
        scores = {
            scale: _score(parse(replace(frame, depth=frame.depth * np.float32(factor))), middle * factor)
            for scale in _COMMON_SCALES
            if _POSSIBLE_RANGE[0] < middle * (factor := used / scale) < _POSSIBLE_RANGE[1]
            and max(factor, 1 / factor) > _MIN_FACTOR
        }
        top = max(scores.values(), default=0.0)
        wrong = top > max(_MIN_RATIO * present, present + _MIN_LEAD)
        self._judged_range, self._frames_to_wait = middle, math.inf if wrong or present > 1 else _RETRY_FRAMES
        if wrong:
            best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
            self.problem = (
                f"all sizes and distances seem about {max(best / used, used / best):.3g} times too"
                f" {'large' if best > used else 'small'}: with depth at {used:g} units per metre the view is"
                f" {middle:.3g} m away; {scale_advice(best)}"
                + "".join(f", or perhaps {one}" for one in others if scores[one] > _RIVAL_SHARE * top)
            )
            _log.warning("warning: %s", self.problem)


def _is_odd(middle: float, height: float | None) -> bool:
    odd_height = height is not None and not _USUAL_HEIGHT[0] < height < _USUAL_HEIGHT[1]
    return odd_height or not _USUAL_RANGE[0] < middle < _USUAL_RANGE[1]


def _score(scene: Scene, middle: float) -> float:
    """About the number of recognised objects of their kind's usual size, less in a room of an odd size."""
    objects = sum(
        one.confidence * _likelihood(math.hypot(*one.cuboid.size), math.hypot(*size), _SIZE_SPREAD)
        for one in scene.objects
        if (size := one.kind.size)
    )
    height = max(_likelihood(scene.camera_height or 0.0, *_HEIGHT_PRIOR), _MIN_HEIGHT_PRIOR)
    return objects * height * _likelihood(middle, *_RANGE_PRIOR)


def _likelihood(value: float, median: float, spread: float) -> float:
    """Of a log-normal distribution, relative to its median's."""
    return math.exp(-0.5 * (math.log(value / median) / spread) ** 2) if value > 0 else 0.0
