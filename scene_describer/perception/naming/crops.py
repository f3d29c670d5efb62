"""An object's picture, as the namer sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import Trait
from scene_describer.core.recognition import Embedding
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.geometry.roll import quarter_turns

_MARGIN = 0.12
"""Of the object's side. A little of the surroundings helps, and more brings in the neighbours."""
_FADE = 0.8
_EDGE_PIXELS = 4
_SHARP_PIXELS = 200
"""A larger view shows the model nothing more."""
_CUT_OFF_QUALITY = 0.3
_HUES, _GRAYS = 12, 3


@dataclass(frozen=True, eq=False)
class Crop:
    image: Array
    """Upright, with its neighbours faded out, lest it be given their name."""
    colors: Array
    length: float
    whole: bool
    quality: float

    def embedding(self, vector: Array) -> Embedding:
        return Embedding(vector, self.colors, self.length, self.whole, self.quality)


def is_whole(item: SceneObject, scene: Scene) -> bool:
    left, top, width, height = item.box2d
    return (
        min(left, top, scene.image_size[0] - left - width, scene.image_size[1] - top - height) > _EDGE_PIXELS
    )


def view_quality(item: SceneObject, scene: Scene) -> float:
    """From 0 to 1."""
    side = min(1.0, (item.box2d[2] * item.box2d[3]) ** 0.5 / _SHARP_PIXELS)
    return side * (1.0 if is_whole(item, scene) else _CUT_OFF_QUALITY)


def window_around(box2d: tuple[int, int, int, int]) -> tuple[slice, slice]:
    """With a little of its surroundings; more of them beside a narrow box."""
    left, top, width, height = box2d
    across = round(_MARGIN * width + max(0, 0.7 * height - width) / 2)
    down = round(_MARGIN * height + max(0, 0.7 * width - height) / 2)
    return np.s_[max(0, top - down) : top + height + down, max(0, left - across) : left + width + across]


def crop_of(frame: Frame, scene: Scene, item: SceneObject) -> Crop:
    window, shape = window_around(item.box2d), frame.depth.shape
    color, own = frame.color[window], _painted([item], shape)[window]
    others = [one for one in scene.objects if one.id != item.id and _crowds(one, item)]
    sigma = max(1, max(own.shape) / 80)
    neighbours = (
        cv2.dilate(_painted(others, shape)[window], np.ones((2 * round(2 * sigma) + 1,) * 2, np.uint8)) & ~own
    )
    weights = _FADE * cv2.GaussianBlur(neighbours.astype(np.float32), (0, 0), sigma)
    faded = (color + weights[..., None] * (np.float32(128) - color)).astype(np.uint8)
    return Crop(
        np.rot90(faded, quarter_turns(scene.up)).copy(),
        _histogram(color[own > 0] if own.any() else color.reshape(-1, 3)),
        max(item.cuboid.size),
        is_whole(item, scene),
        view_quality(item, scene),
    )


def box_overlap(first: tuple[int, int, int, int], second: tuple[int, int, int, int]) -> float:
    """The share of the smaller image box that lies in the other."""
    across, down = (
        min(first[n] + first[n + 2], second[n] + second[n + 2]) - max(first[n], second[n]) for n in (0, 1)
    )
    return max(across, 0) * max(down, 0) / max(min(first[2] * first[3], second[2] * second[3]), 1)


def _crowds(other: SceneObject, item: SceneObject) -> bool:
    if other.doubtful or other.mask is None or other.kind.has(Trait.FURNISHING):
        return False
    return box_overlap(other.box2d, item.box2d) > 0


def _painted(objects: Sequence[SceneObject], shape: tuple[int, ...]) -> Array:
    """An image that is 1 on their masks, or on the whole box of one that has none."""
    image = np.zeros(shape, np.uint8)
    for one in objects:
        left, top, width, height = one.box2d
        part = image[top : top + height, left : left + width]
        if part.size:
            mask = np.ones((1, 1), bool) if one.mask is None else one.mask
            part[cv2.resize(mask.astype(np.uint8), part.shape[::-1]) > 0] = 1
    return image


def _histogram(pixels: Array) -> Array:
    """Over hues and shades of grey, softly, so that it changes little with the light."""
    hue, saturation, value = cv2.cvtColor(
        pixels[None, :: len(pixels) // 2000 + 1] / np.float32(255), cv2.COLOR_RGB2HSV
    )[0].T
    tinted = np.clip((saturation - 0.15) / 0.3, 0, 1) * np.clip(value / 0.15 - 0.5, 0, 1)
    hues = np.exp(8 * (np.cos(np.radians(hue - np.linspace(0, 360, _HUES, endpoint=False)[:, None])) - 1))
    grays = np.exp(-(((value - np.linspace(0.05, 0.8, _GRAYS)[:, None]) / 0.3) ** 2))
    counts = np.concatenate([hues / hues.sum(axis=0) @ tinted, grays / grays.sum(axis=0) @ (1 - tinted)])
    return np.sqrt(counts / counts.sum()).astype(np.float32)
