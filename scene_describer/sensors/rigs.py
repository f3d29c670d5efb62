"""The calibration files of a folder: the colour camera, and the depth sensor if it is not registered."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform
from scene_describer.core.text_files import errors_prefixed_with, read_text
from scene_describer.sensors.calibration import (
    MAX_CALIBRATION_BYTES,
    camera_from_fields,
    checked_camera,
    numbers_of,
    read_camera,
    read_fields,
)
from scene_describer.sensors.registration import DepthSensor

Size = tuple[int, int]
Rig = Callable[[Size, Size], tuple[Camera, DepthSensor | None]]
"""Gives the calibration for a colour size and a depth size."""

# The Azure Kinect's depth modes: the side of the binned sensor, and where the image starts in it.
_AZURE_DEPTH_MODES = {
    (640, 576): (1024, 192, 180),
    (320, 288): (512, 96, 90),
    (1024, 1024): (1024, 0, 0),
    (512, 512): (512, 0, 0),
}


def fixed_rig(camera: Camera, depth_sensor: DepthSensor | None = None) -> Rig:
    return lambda *_: (camera, depth_sensor)


def read_rig(camera: Path, depth_camera: Path | None = None) -> Rig:
    """From ROS calibration files, or from the Azure Kinect's factory calibration, which is JSON."""
    if camera.suffix.lower() == ".json":
        with errors_prefixed_with(camera):
            return partial(_azure_rig, camera, read_text(camera, MAX_CALIBRATION_BYTES))
    return fixed_rig(read_camera(camera), _read_depth_sensor(depth_camera) if depth_camera else None)


def _read_depth_sensor(path: Path) -> DepthSensor:
    with errors_prefixed_with(path):
        fields = read_fields(path)
        translation, rotation = numbers_of(fields, ["translation"], 3), numbers_of(fields, ["rotation"], 4)
        return DepthSensor(camera_from_fields(fields), rigid_transform(translation, rotation))


def _azure_rig(
    path: Path, text: str, color_size: Size, depth_size: Size
) -> tuple[Camera, DepthSensor | None]:
    with errors_prefixed_with(path):
        try:
            entries = json.loads(text.rstrip("\0"))["CalibrationInformation"]["Cameras"]
            cameras = {entry["Purpose"].removeprefix("CALIBRATION_CameraPurpose"): entry for entry in entries}
            return _azure_cameras(cameras["PhotoVideo"], cameras["Depth"], color_size, depth_size)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                "not an Azure Kinect factory calibration; other cameras need ROS's YAML"
            ) from None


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
