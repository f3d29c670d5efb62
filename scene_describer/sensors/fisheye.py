"""The equidistant (Kannala-Brandt) lens, as OpenCV's rational model, which every later stage knows."""

import math
from functools import lru_cache

import numpy as np

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError

_MAX_ANGLE = 80  # Degrees off the axis. Nearer to 90, depth along z no longer says where a point is.
_MAX_ERROR = 0.25  # Pixels between the two models, anywhere in the image.


@lru_cache(maxsize=8)
def rational_lens(camera: Camera, fisheye: tuple[float, ...]) -> tuple[float, ...]:
    """The eight coefficients that bend rays as the fisheye's k1 to k4 do, out to the image's corners."""
    corner = math.hypot(
        max(camera.cx, camera.width - camera.cx) / camera.fx,
        max(camera.cy, camera.height - camera.cy) / camera.fy,
    )
    angles = np.radians(np.linspace(0.1, _MAX_ANGLE, 800))
    radii = angles * np.polynomial.polynomial.polyval(angles**2, (1, *fisheye))
    count = int(np.argmax(radii >= corner)) + 1
    if radii.max() < corner or (np.diff(radii[:count]) <= 0).any():
        raise InputError(
            f"the fisheye's corners are over {_MAX_ANGLE} degrees off its axis; use rectified images"
        )
    slopes, radii = np.tan(angles[:count]), radii[:count]
    powers, ratios = slopes[:, None] ** (2, 4, 6), radii / slopes
    weights = slopes / (1 + slopes**2) ** 2
    for _ in range(4):  # Dividing by the last denominator turns the linear error into the radius's.
        terms = np.hstack([powers, -ratios[:, None] * powers]) * weights[:, None]
        fitted = np.linalg.lstsq(terms, (ratios - 1) * weights, rcond=None)[0]
        weights = slopes / (1 + powers @ fitted[3:])
    if not np.abs(weights * (1 + powers @ fitted[:3]) - radii).max() * camera.fx < _MAX_ERROR:
        raise InputError("the fisheye's coefficients are not those of a smooth lens; use rectified images")
    k1, k2, k3, k4, k5, k6 = fitted.tolist()
    return k1, k2, 0.0, 0.0, k3, k4, k5, k6
