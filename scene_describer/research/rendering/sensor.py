"""Spoils a perfect rendering as a depth camera would."""

from functools import partial

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.research.rendering.renderer import Renderer

KINECT = Camera(640, 480, 525.0, 525.0, 319.5, 239.5)

_BASELINE = 0.075
_DISPARITY_STEPS = 8 * 580 * _BASELINE
"""Disparity times depth, in the sensor's eighths of a pixel. One step is 26 mm at 3 m."""
_RANGE = (0.5, 8.0)


def capture(
    renderer: Renderer, camera: Camera, pose: Array, random: np.random.Generator, oversampling: int = 1
) -> tuple[Array, Array]:
    """RGB uint8, and depth in metres with zeros for holes."""
    size = (camera.width, camera.height)
    color, depth, facing = renderer.render(
        camera.resized(size[0] * oversampling, size[1] * oversampling), pose
    )
    color = cv2.resize(color, size, interpolation=cv2.INTER_AREA)
    depth, facing = (
        cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT) for image in (depth, facing)
    )
    return _photograph(color, camera, random), structured_light_depth(
        depth, facing, color.max(axis=-1), camera, random
    )


def _photograph(color: Array, camera: Camera, random: np.random.Generator) -> Array:
    rays = camera.back_project(np.ones(color.shape[:2], np.float32))
    vignette = 1 - 0.25 * (rays[..., :1] ** 2 + rays[..., 1:2] ** 2)
    exposure = 255 * (0.52 / float(color.mean())) ** 0.4 * random.normal(1, 0.006)
    grain = 2 * random.standard_normal(color.shape, dtype=np.float32)
    return (
        cv2.GaussianBlur(color * vignette * exposure + 2 * grain, (3, 3), 0.6).clip(0, 255).astype(np.uint8)
    )


def structured_light_depth(
    depth: Array, facing: Array, brightness: Array, camera: Camera, random: np.random.Generator
) -> Array:
    """As a Kinect v1 measures: in steps, with ragged edges and shadows."""
    blotches = partial(_blotches, camera, random)
    rows, columns = np.indices(depth.shape, dtype=np.float32)
    ragged = (columns + 0.8 * blotches(4), rows + 0.8 * blotches(4))
    depth = cv2.remap(depth, *ragged, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE).clip(0.01)
    measured = _DISPARITY_STEPS / np.round(_DISPARITY_STEPS / depth + 0.35 * blotches(8)).clip(1)
    # The projector sits beside the camera, so near things cast a shadow in which nothing is measured.
    lit_from = columns + camera.fx * _BASELINE / depth
    shadowed = lit_from < np.maximum.accumulate(lit_from, axis=1) - 1.5
    weak_echo = facing * np.minimum(1, 5 * brightness) < 0.13 + 0.04 * blotches(6)
    holes = (
        shadowed | weak_echo | (depth < _RANGE[0]) | (depth > _RANGE[1]) | (columns >= camera.width * 0.9875)
    )
    return np.where(holes, 0, measured).astype(np.float32)


def stereo_depth(
    depth: Array, facing: Array, brightness: Array, camera: Camera, random: np.random.Generator
) -> Array:
    """As a RealSense measures: in waves, with edges that swell and melt into what is behind them."""
    blotches = partial(_blotches, camera, random)
    rows, columns = np.indices(depth.shape, dtype=np.float32)
    wobbly = (columns + blotches(10), rows + blotches(10))
    depth = cv2.remap(depth, *wobbly, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE).clip(0.01)
    disparity = 1 / cv2.erode(depth, np.ones((random.integers(1, 4),) * 2, np.uint8))
    smooth = cv2.bilateralFilter(disparity, 0, random.uniform(0.03, 0.25), random.uniform(1, 3))
    waves = random.uniform(0.001, 0.004) * (blotches(6) + blotches(16))
    lit_from = columns + camera.fx * 0.05 * disparity
    shadowed = lit_from < np.maximum.accumulate(lit_from, axis=1) - random.choice([1.5, 5, 99])
    return np.where(shadowed | (facing < 0.05 * blotches(8)), 0, 1 / (smooth + waves).clip(0.05)).astype(
        np.float32
    )


def _blotches(camera: Camera, random: np.random.Generator, width: int) -> Array:
    coarse = random.standard_normal((camera.height // width, camera.width // width), dtype=np.float32)
    return cv2.resize(coarse, (camera.width, camera.height))
