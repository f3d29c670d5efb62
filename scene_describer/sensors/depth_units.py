"""From the numbers in a depth image to metres."""

import math
from collections.abc import Iterable

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.sensors.limits import MAX_RANGE

MILLIMETRES = 1000.0
_MIN_RANGE = 0.03  # Metres. No depth camera measures nearer.
_USUAL_RANGE = 2.0  # Metres to the middle of an indoor view.
_SATURATED = 65535  # How 7-Scenes and some drivers mark a pixel that was not measured.


def scale_of(values: Array, stated: float | None = None) -> float:
    """Units per metre. Integers are millimetres and floats are metres, unless it is stated."""
    if stated is None:
        return 1.0 if values.dtype.kind == "f" else MILLIMETRES
    if not 0 < stated < np.inf:
        raise InputError(f"the depth scale is {stated}; it must be a positive number of units per metre")
    return float(stated)


def to_metres(values: Array, depth_scale: float | None = None) -> Array:
    """float32, with 0 where nothing was measured."""
    scale = scale_of(values, depth_scale)
    with np.errstate(over="ignore", invalid="ignore"):
        depth = np.divide(values, scale, dtype=np.float32)
        if values.dtype != np.uint16 or scale < MILLIMETRES:
            depth[~((depth > 0) & (depth <= MAX_RANGE))] = 0  # Written so that NaN fails too.
    if values.dtype.kind != "f":
        depth[values == _SATURATED] = 0
    return depth


def checked_metres(values: Array, depth_scale: float | None = None) -> Array:
    """Like `to_metres`, but refuses distances that no depth camera measures, and names a scale that fits."""
    scale, sample = scale_of(values, depth_scale), values[::4, ::4]
    with np.errstate(invalid="ignore"):
        sample = sample[np.isfinite(sample) & (sample > 0) & (sample != _SATURATED)]
    if sample.size:
        near, middle, far = np.quantile(sample.astype(float), (0.05, 0.5, 0.95)).tolist()
        if near / scale > MAX_RANGE or far / scale < _MIN_RANGE:
            fitting = nearest_scale(middle / _USUAL_RANGE, (1, 1000, 10000))
            coarse = fitting == 1 and values.dtype.kind != "f"
            raise InputError(
                f"at {scale:g} units per metre the view is {middle / scale:.3g} m away; "
                + scale_advice(fitting)
                + (", but whole metres are too coarse: record millimetres or floats" if coarse else "")
            )
    return to_metres(values, scale)


def nearest_scale(scale: float, choices: Iterable[float]) -> float:
    return min(choices, key=lambda choice: abs(math.log(choice) - math.log(max(scale, 1e-9))))


def scale_advice(scale: float) -> str:
    return f"--depth-scale {scale:g} would fit (in ROS, depth_scale:={scale:g})"
