"""What a recording's calibration says: the colour camera, an unregistered depth sensor, the depth's unit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.sensors.calibration import checked_camera
from scene_describer.sensors.calibration_files import (
    Fields,
    Size,
    camera_from_fields,
    matrix_of,
    numbers_of,
    read_fields,
    stated_size,
)
from scene_describer.sensors.registration import DepthSensor, coaxial_sensor

Rig = Callable[[Size, Size], tuple[Camera, DepthSensor | None]]
"""Gives the calibration for a colour size and a depth size."""

_SCALE_KEYS = (
    "depth_scale",
    "scale",
    "factor_depth",
    "m_depthshift",
    "depthmapfactor",
    "rgbd.depthmapfactor",
)
_DEPTH_MATRIX = "m_calibrationdepthintrinsic"

# The Azure Kinect's depth modes: the side of the binned sensor, and where the image starts in it.
_AZURE_DEPTH_MODES = {
    (640, 576): (1024, 192, 180),
    (320, 288): (512, 96, 90),
    (1024, 1024): (1024, 0, 0),
    (512, 512): (512, 0, 0),
}


@dataclass(frozen=True)
class Calibration:
    rig: Rig
    depth_scale: float | None = None
    fps: float | None = None


def fixed_calibration(camera: Camera, depth_sensor: DepthSensor | None = None) -> Calibration:
    return Calibration(lambda *_: (camera, depth_sensor))


def read_calibration(path: Path, depth_camera: Path | None = None) -> Calibration:
    """`path` may also be the numbers fx,fy,cx,cy. `depth_camera` calibrates depth that is not registered."""
    sensor = _read_depth_sensor(depth_camera) if depth_camera else None
    with errors_prefixed_with(path):
        fields = read_fields(path)
        if "calibrationinformation" in fields:
            return Calibration(partial(_azure_rig, path, fields["calibrationinformation"]))
        camera_from_fields(fields) if stated_size(fields) else matrix_of(fields)  # To fail at once.
        depth_matrix = matrix_of(fields, [_DEPTH_MATRIX]) if _DEPTH_MATRIX in fields else None
        scale, fps = _stated(fields, _SCALE_KEYS), _stated(fields, ["fps"])
    sibling = path.with_name(path.name.replace("_color.txt", "_depth.txt"))
    if sibling != path and sibling.exists():
        with errors_prefixed_with(sibling):
            depth_matrix = matrix_of(read_fields(sibling))

    def rig(color_size: Size, depth_size: Size) -> tuple[Camera, DepthSensor | None]:
        with errors_prefixed_with(path):
            camera = camera_from_fields(fields, color_size)
            if sensor or depth_matrix is None:
                return camera, sensor
            return camera, coaxial_sensor(checked_camera(*depth_size, depth_matrix), camera)

    # The RealSense SDK and its tools give metres per unit.
    return Calibration(rig, round(1 / scale, 2) if scale and scale < 1 else scale, fps)


def _stated(fields: Fields, keys: Sequence[str]) -> float | None:
    if not any(fields.get(key) for key in keys):
        return None
    value = numbers_of(fields, [key for key in keys if fields.get(key)], 1)[0]
    if not 1e-6 < value < 1e7:
        raise InputError(f"{keys[0]} is {value:g}; it must be a positive number")
    return value


def _read_depth_sensor(path: Path) -> DepthSensor:
    with errors_prefixed_with(path):
        fields = read_fields(path)
        translation, rotation = numbers_of(fields, ["translation"], 3), numbers_of(fields, ["rotation"], 4)
        return DepthSensor(camera_from_fields(fields), rigid_transform(translation, rotation))


def _azure_rig(
    path: Path, factory: Any, color_size: Size, depth_size: Size
) -> tuple[Camera, DepthSensor | None]:
    with errors_prefixed_with(path):
        try:
            entries = factory["Cameras"]
            cameras = {entry["Purpose"].removeprefix("CALIBRATION_CameraPurpose"): entry for entry in entries}
            return _azure_cameras(cameras["PhotoVideo"], cameras["Depth"], color_size, depth_size)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            raise InputError("not a whole Azure Kinect factory calibration") from None


def _azure_cameras(
    color: Mapping[str, Any], depth: Mapping[str, Any], color_size: Size, depth_size: Size
) -> tuple[Camera, DepthSensor | None]:
    width, height = color_size
    full_height = width * 3 / 4  # The 16:9 modes are the middle of the 4:3 sensor.
    camera = _azure_camera(color, color_size, (width, full_height), (0, (full_height - height) / 2))
    if depth_size not in _AZURE_DEPTH_MODES:
        return camera, None
    side, left, top = _AZURE_DEPTH_MODES[depth_size]
    to_color = np.eye(4)
    to_color[:3, :3], to_color[:3, 3] = (
        np.reshape(color["Rt"]["Rotation"], (3, 3)),
        color["Rt"]["Translation"],
    )
    return camera, DepthSensor(_azure_camera(depth, depth_size, (side, side), (left, top)), to_color)


def _azure_camera(
    entry: Mapping[str, Any], size: Size, sensor: tuple[float, float], corner: tuple[float, float]
) -> Camera:
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = map(float, entry["Intrinsics"]["ModelParameters"])
    cx, cy = cx * sensor[0] - corner[0] - 0.5, cy * sensor[1] - corner[1] - 0.5
    matrix = (fx * sensor[0], 0, cx, 0, fy * sensor[1], cy, 0, 0, 1)
    return checked_camera(*size, matrix, (k1, k2, p1, p2, k3, k4, k5, k6))
