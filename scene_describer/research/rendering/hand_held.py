"""What a camera in the hand adds: blur, a rolling shutter, changing exposure and poor registration."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.poses import transform
from scene_describer.mapping.pose_graph import small_motion, step_of
from scene_describer.research.rendering.paths import CameraPath

_READOUT, _SHUTTER, _DEPTH_LAG = 0.03, 0.025, 0.012  # Seconds.
_TREMOR = np.radians(12)  # A second, about each axis. It is too quick to show in the path.
_EXPOSURE_SWING, _EXPOSURE_PERIOD = 0.25, 6.7  # A share, and seconds.
_MISREGISTRATION = (0.008, -0.005)  # Radians across and down, which are 3 cm at 3 m.
_BLUR_STEPS = 5
_INSTANT = 0.01  # Seconds.


def shaken(
    color: Array, depth: Array, camera: Camera, path: CameraPath, time: float, random: np.random.Generator
) -> tuple[Array, Array]:
    """From the images that a still camera takes at that point of the path."""
    velocity = step_of(np.linalg.solve(path(time + _INSTANT), path(time))) / _INSTANT
    velocity[:3] += random.normal(0, _TREMOR, 3)
    points = camera.back_project(np.where(depth > 0, depth, np.median(depth[depth > 0]))).reshape(-1, 3)
    before, after = (
        camera.project(one) for one in (points, transform(small_motion(velocity * _INSTANT), points))
    )
    flow = (after - before).reshape(*depth.shape, 2) / _INSTANT
    pixels = np.moveaxis(np.indices(depth.shape)[::-1], 0, -1)
    read_at = (pixels[..., 1:] / camera.height - 0.5) * _READOUT

    def taken(image: Array, delay: float, interpolation: int, offset: Array | float = 0.0) -> Array:
        places = (pixels - flow * (read_at + delay) - offset).astype(np.float32)
        return cv2.remap(
            image, places[..., 0], places[..., 1], interpolation, borderMode=cv2.BORDER_REPLICATE
        )

    delays = np.linspace(-_SHUTTER / 2, _SHUTTER / 2, _BLUR_STEPS)
    blurred = np.mean([taken(color, delay, cv2.INTER_LINEAR) for delay in delays], axis=0)
    gain = 1 + _EXPOSURE_SWING * np.sin(2 * np.pi * time / _EXPOSURE_PERIOD)
    offset = np.multiply(_MISREGISTRATION, camera.fx)
    return (gain * blurred).clip(0, 255).astype(np.uint8), taken(depth, _DEPTH_LAG, cv2.INTER_NEAREST, offset)
