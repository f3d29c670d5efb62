"""A frame as another camera would have seen it: other fields of view, light, blur, noise and holes."""

from dataclasses import replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame

_CLOSE_ZOOMS = (1.6, 4.0)  # Closer still, the image is a blur.


def random_view(width: int, height: int, random: np.random.Generator) -> Array:
    """A 2x3 map of pixels: a zoom and a shift, mirrored half of the time."""
    zoom = float(np.exp(random.uniform(np.log(0.75), np.log(1.8))))
    left, top = random.uniform(0, 1, 2) * (1 - zoom) * (width, height)
    if random.random() < 0.5:
        return np.array([[-zoom, 0, width - 1 - left], [0, zoom, top]])
    return np.array([[zoom, 0, left], [0, zoom, top]])


def close_view(mask: Array, random: np.random.Generator) -> Array:
    """Likewise, but zoomed in on what `mask` marks."""
    size = np.array(mask.shape[::-1])
    corner, sides = np.reshape(cv2.boundingRect(mask.astype(np.uint8)), (2, 2))
    zoom = np.clip(random.uniform(0.4, 0.9) * (size / sides).min(), *_CLOSE_ZOOMS)
    shift = np.clip(random.uniform(0.3, 0.7, 2) * size - zoom * (corner + sides / 2), (1 - zoom) * size, 0)
    if random.random() < 0.5:
        return np.array([[-zoom, 0, size[0] - 1 - shift[0]], [0, zoom, shift[1]]])
    return np.column_stack([zoom * np.eye(2), shift])


def warp_labels(image: Array, view: Array, outside: int = 0, size: tuple[int, int] | None = None) -> Array:
    """`size` is the result's width and height, by default the image's."""
    size = size or (image.shape[1], image.shape[0])
    return cv2.warpAffine(image, view, size, flags=cv2.INTER_NEAREST, borderValue=(outside,))


def warp_frame(frame: Frame, view: Array, size: tuple[int, int] | None = None) -> Frame:
    camera = replace(frame.camera, width=size[0], height=size[1]) if size else frame.camera
    cx, cy = view @ (camera.cx, camera.cy, 1)
    camera = replace(camera, fx=camera.fx * view[1, 1], fy=camera.fy * view[1, 1], cx=cx, cy=cy)
    color = cv2.warpAffine(frame.color, view, (camera.width, camera.height), borderValue=(124, 116, 104))
    return replace(frame, color=color, depth=warp_labels(frame.depth, view, size=size), camera=camera)


def degrade(frame: Frame, random: np.random.Generator) -> Frame:
    gains = random.uniform(0.65, 1.35) * random.uniform(0.88, 1.12, 3)
    curve = 255 * np.linspace(0, 1, 256)[:, None] ** random.uniform(0.7, 1.35) * gains
    color = cv2.LUT(frame.color, curve.clip(0, 255).astype(np.uint8)[None])
    if random.random() < 0.25:
        color = cv2.blur(
            color, tuple(random.permutation([random.integers(2, 8), random.integers(1, 4)]).tolist())
        )
    if random.random() < 0.25:
        noise = random.standard_normal(color.shape, dtype=np.float32) * random.uniform(2, 8)
        color = (color + noise).clip(0, 255).astype(np.uint8)
    depth = frame.depth + _blotches(frame.depth.shape, 4, random) * frame.depth**2 * random.uniform(0, 0.003)
    degraded = replace(frame, color=color, depth=depth.astype(np.float32))
    return with_holes(degraded, random.uniform(0.03, 0.25), random) if random.random() < 0.5 else degraded


def with_holes(frame: Frame, share: float, random: np.random.Generator) -> Frame:
    """Drops the depth of `share` of the pixels as a Kinect does: at depth edges and on dark surfaces."""
    measured = frame.depth > 0
    if not measured.any():
        return frame
    window = np.ones((7, 7), np.uint8)
    step = cv2.dilate(frame.depth, window) - cv2.erode(
        np.where(measured, frame.depth, np.inf).astype(np.float32), window
    )
    edges = np.minimum(step.clip(0) / (0.1 * frame.depth + 1e-6), 1)
    darkness = np.clip(
        1 - cv2.blur(cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY), (5, 5)) / np.float32(80), 0, 1
    )
    risk = edges + darkness + 0.2 * _blotches(frame.depth.shape, 16, random)
    threshold = np.quantile(risk[measured][::7], max(1 - share / measured.mean(), 0.3))
    return replace(frame, depth=np.where(risk > threshold, np.float32(0), frame.depth))


def _blotches(shape: tuple[int, ...], size: int, random: np.random.Generator) -> Array:
    return cv2.resize(
        random.standard_normal((shape[0] // size, shape[1] // size), dtype=np.float32), shape[::-1]
    )
