"""A checked Camera from a CameraInfo message or bare numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.sensors.fisheye import rational_lens
from scene_describer.sensors.limits import check_image_size

_LENS_LENGTHS = (4, 5, 8, 12, 14)
_FISHEYE_MODELS = ("equidistant", "equi", "fisheye", "kannalabrandt", "kannalabrandt4", "kannalabrandt8")
_UNSUPPORTED_MODELS = ("ftheta", "fov", "omni", "mei", "doublesphere")
_MAX_COEFFICIENT = 100  # Those of real fisheyes are around 0.1.
_FIELD_OF_VIEW = (10, 150)  # Degrees across. No depth camera lies outside.
_MAX_OFF_CENTER = 0.2  # Of the image's side. A principal point farther out belongs to another size.


def camera_from_info(message: Any, *, rectified: bool = False) -> Camera:
    """From a ROS 1 or ROS 2 CameraInfo. Rectified images follow P, whatever D still holds."""
    k, d, p = (getattr(message, name if hasattr(message, name) else name.upper()) for name in "kdp")
    k, rectified = usable_matrix(k, p, rectified)
    lens = ((), "") if rectified else (d, message.distortion_model)
    camera = checked_camera(message.width, message.height, k, *lens)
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


def usable_matrix(
    k: Sequence[float], p: Sequence[float], rectified: bool = False
) -> tuple[Sequence[float], bool]:
    """K or the left of P, and whether it is P. Drivers of rectified images may leave K zero or identity."""
    if p[0] > 1 and (rectified or k[0] in (0, 1)):
        return [*p[0:3], *p[4:7], *p[8:11]], True
    return k, rectified


def checked_camera(
    width: int, height: int, matrix: Sequence[float], lens: Sequence[float] = (), model: str = ""
) -> Camera:
    """`matrix` is K by rows. But for a fisheye, the length of `lens` gives the model: drivers mislabel it."""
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
    camera = Camera(int(width), int(height), fx, fy, cx, cy)
    return replace(camera, distortion=_checked_lens(camera, tuple(map(float, lens)), model))


def fit_camera(camera: Camera, width: int, height: int) -> Camera:
    """The calibration for an image that may have been scaled, but not cropped."""
    if (width, height) == (camera.width, camera.height):
        return camera
    if not same_shape((width, height), (camera.width, camera.height)):
        raise InputError(
            f"the calibration is for {camera.width}x{camera.height}, but the image is {width}x{height}"
        )
    return camera.resized(width, height)


def same_intrinsics(first: Camera, second: Camera, pixels: float = 1.0) -> bool:
    """Whether they agree within so many pixels, once they are brought to one size."""
    return np.allclose(first.resized(second.width, second.height).matrix, second.matrix, atol=pixels)


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether two sizes have one aspect ratio, but for rounding."""
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=0.01)


def _checked_lens(camera: Camera, lens: tuple[float, ...], model: str) -> tuple[float, ...]:
    model = "".join(filter(str.isalnum, model.lower()))
    if model in _FISHEYE_MODELS:  # Even with all its coefficients zero, it is no pinhole.
        if any(lens[4:]) or max(map(abs, lens), default=0) > _MAX_COEFFICIENT:
            raise InputError("an equidistant lens has four small distortion coefficients")
        return rational_lens(camera, lens[:4])
    if model in _UNSUPPORTED_MODELS:
        raise InputError(f"the {model} lens model is not supported; use rectified images")
    if any(lens) and len(lens) not in _LENS_LENGTHS:
        raise InputError(f"there are {len(lens)} distortion coefficients; a lens has 4, 5, 8, 12 or 14")
    return lens if any(lens) else ()
