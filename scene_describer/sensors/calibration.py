"""A checked Camera from a CameraInfo message or a calibration file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_text, user_path
from scene_describer.sensors.limits import check_image_size

MAX_CALIBRATION_BYTES = 65536
_LENS_LENGTHS = (4, 5, 8, 12, 14)
_FISHEYE_MODELS = ("equidistant", "fisheye", "kannala brandt4", "ftheta")
_FIELD_OF_VIEW = (10, 150)  # Degrees across. No depth camera lies outside.
_MAX_OFF_CENTER = 0.2  # Of the image's side. A principal point farther out belongs to another size.


def camera_from_info(message: Any, *, rectified: bool = False) -> Camera:
    """From a ROS 1 or ROS 2 CameraInfo. Rectified images follow P, whatever D still holds."""
    k, d, p = (getattr(message, name if hasattr(message, name) else name.upper()) for name in "kdp")
    if rectified and p[0] > 0:
        k = [*p[0:3], *p[4:7], *p[8:11]]
    camera = checked_camera(
        message.width, message.height, k, () if rectified else d, message.distortion_model
    )
    roi = message.roi
    if roi.width and roi.height:
        check_image_size(roi.width, roi.height)
        camera = replace(
            camera,
            width=roi.width,
            height=roi.height,
            cx=camera.cx - roi.x_offset,
            cy=camera.cy - roi.y_offset,
        )
    width, height = camera.width // (message.binning_x or 1), camera.height // (message.binning_y or 1)
    check_image_size(width, height)
    return camera if (width, height) == (camera.width, camera.height) else camera.resized(width, height)


def read_camera(path: str | PathLike[str]) -> Camera:
    """From a file as `camera_calibration` writes it, or as `ros2 topic echo` prints a CameraInfo."""
    file = user_path("the calibration", path)
    with errors_prefixed_with(file):
        return camera_from_fields(read_fields(file))


def read_fields(path: Path) -> dict[str, Any]:
    """The first document of a YAML file, with its keys in lower case."""
    text = read_text(path, MAX_CALIBRATION_BYTES)
    try:
        document = next(yaml.safe_load_all(text), None)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"not valid YAML: {' '.join(str(error).split())[:200]}") from None
    if not isinstance(document, Mapping):
        raise InputError("not a ROS camera calibration: it needs image_width, image_height and camera_matrix")
    return _lowered(document)


def camera_from_fields(fields: Mapping[str, Any]) -> Camera:
    width, height = (numbers_of(fields, (f"image_{side}", side), 1)[0] for side in ("width", "height"))
    if not (width.is_integer() and height.is_integer()):
        raise InputError(f"the image size {width}x{height} is not in whole pixels")
    lens_keys = ("distortion_coefficients", "d")
    return checked_camera(
        int(width),
        int(height),
        numbers_of(fields, ("camera_matrix", "k"), 9),
        numbers_of(fields, lens_keys) if any(fields.get(key) for key in lens_keys) else (),
        model if isinstance(model := fields.get("distortion_model"), str) else "",
    )


def numbers_of(fields: Mapping[str, Any], keys: Sequence[str], count: int | None = None) -> list[float]:
    """The number, list, rows or `data` under the first of `keys` that is there."""
    key = next((key for key in keys if key in fields), None)
    if key is None:
        raise InputError(f"{keys[0]} is missing")
    value = _lowered(fields[key]).get("data") if isinstance(fields[key], Mapping) else fields[key]
    rows: list[Any] = value if isinstance(value, list) else [value]
    try:
        numbers = [float(item) for row in rows[:32] for item in (row if isinstance(row, list) else [row])]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{key} holds something that is not a number") from None
    if count is not None and len(numbers) != count:
        raise InputError(f"{key} has {len(numbers)} numbers instead of {count}")
    return numbers


def checked_camera(
    width: int, height: int, matrix: Sequence[float], lens: Sequence[float] = (), model: str = ""
) -> Camera:
    """`matrix` is K by rows. The lens model is chosen by the length of `lens`, since drivers mislabel it."""
    check_image_size(width, height)
    if not all(map(math.isfinite, (*matrix, *lens))):
        raise InputError("the calibration holds NaN or infinity; calibrate the camera")
    fx, _, cx, _, fy, cy = map(float, matrix[:6])
    if fx <= 0 or fy <= 0:
        raise InputError(f"the focal lengths are {fx:g} and {fy:g}; calibrate the camera")
    angle = math.degrees(2 * math.atan(width / 2 / fx))
    if not (_FIELD_OF_VIEW[0] < angle < _FIELD_OF_VIEW[1] and 0.5 < fx / fy < 2):
        raise InputError(
            f"focal lengths of {fx:g} and {fy:g} pixels cannot be right for {width}x{height} images"
        )
    if max(abs(cx / width - 0.5), abs(cy / height - 0.5)) > _MAX_OFF_CENTER:
        raise InputError(
            f"the principal point ({cx:g}, {cy:g}) is far from the centre of {width}x{height}; "
            "the intrinsics belong to another image size"
        )
    return Camera(int(width), int(height), fx, fy, cx, cy, _checked_lens(lens, model))


def fit_camera(camera: Camera, width: int, height: int) -> Camera:
    """The calibration for an image that may have been scaled, but not cropped."""
    if (width, height) == (camera.width, camera.height):
        return camera
    if not same_shape((width, height), (camera.width, camera.height)):
        raise InputError(
            f"the calibration is for {camera.width}x{camera.height}, but the image is {width}x{height}"
        )
    return camera.resized(width, height)


def same_intrinsics(first: Camera, second: Camera) -> bool:
    """Whether they agree within a pixel, once they are brought to one size."""
    return np.allclose(first.resized(second.width, second.height).matrix, second.matrix, atol=1)


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether two sizes have one aspect ratio, but for rounding."""
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=0.01)


def _checked_lens(lens: Sequence[float], model: str) -> tuple[float, ...]:
    if not any(lens):
        return ()
    if model.strip().lower() in _FISHEYE_MODELS:
        raise InputError(f"the {model} lens model is not supported; use rectified images")
    if len(lens) not in _LENS_LENGTHS:
        raise InputError(f"there are {len(lens)} distortion coefficients; a lens has 4, 5, 8, 12 or 14")
    return tuple(map(float, lens))


def _lowered(fields: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in fields.items()}
