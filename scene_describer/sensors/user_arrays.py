"""A Frame from the arrays that a user's own program holds."""

import math
from numbers import Real

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError, check_type
from scene_describer.core.frame import Frame
from scene_describer.sensors.calibration import checked_camera
from scene_describer.sensors.depth_units import scale_of, to_metres
from scene_describer.sensors.limits import MAX_RANGE
from scene_describer.sensors.registration import make_frame


def frame_from_arrays(
    color: Array,
    depth: Array,
    camera: Camera,
    *,
    depth_scale: float | None = None,
    name: str = "",
    stamp: float | None = None,
) -> Frame:
    """A checked Frame from RGB and registered depth as a sensor gives it, holes and all.

    Integer depth is millimetres and float depth is metres, unless `depth_scale` gives the units per metre.
    """
    check_type("colour", color, np.ndarray, "a NumPy array")
    check_type("depth", depth, np.ndarray, "a NumPy array")
    check_type("depth_scale", depth_scale, Real | None, "a number")
    check_type("stamp", stamp, Real | None, "a number of seconds")
    if stamp is not None and not math.isfinite(stamp):
        raise InputError(f"the stamp is {stamp}; it must be a finite number of seconds")
    seconds = None if stamp is None else float(stamp)
    metres, scale = _metres(depth, depth_scale), scale_of(depth, depth_scale)
    return make_frame(color, metres, _checked(camera), name=str(name), stamp=seconds, depth_scale=scale)


def _metres(depth: Array, depth_scale: float | None) -> Array:
    if depth.dtype.kind not in "uif" or depth.itemsize == 1:
        raise InputError(f"depth must hold floats, or integers of 16 bits or more, not {depth.dtype}")
    metres = to_metres(depth, depth_scale)
    if not metres.any() and (np.isfinite(depth) & (depth > 0)).any():
        raise InputError(
            f"all of the depth is beyond {MAX_RANGE:.0f} m; for millimetres, set depth_scale=1000"
        )
    return metres


def _checked(camera: Camera) -> Camera:
    """With plain numbers throughout, whether they came from a list, NumPy or OpenCV."""
    check_type("camera", camera, Camera, "a Camera")
    try:
        lens = [] if camera.distortion is None else np.array(camera.distortion, float).ravel().tolist()
        size, matrix = (int(camera.width), int(camera.height)), camera.matrix.ravel().tolist()
    except (TypeError, ValueError, OverflowError):
        raise InputError("the camera holds something that is not a number") from None
    return checked_camera(*size, matrix, lens)
