"""The best view so far of each object, in memory."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.geometry.roll import quarter_turns
from scene_describer.visualization.palette import object_color

_MAX_PICTURES = 2000  # About 30 MB.
_MAX_SIDE = 384  # Pixels.
_CONTEXT, _LEAST_CONTEXT = 0.2, 16  # Around the box: a share of its longer side, and pixels.
_BETTER = 1.2  # A view replaces the one that is kept if it is worth this many times as much.
_CUT_OFF = 0.25  # The worth of a pixel, if the image's edge cuts the object.
_PROJECTED = 0.1  # Likewise, if the parser did not find it there, so that its box is only the map's.


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    stamp: float | None
    worth: float


class Album:
    def __init__(self) -> None:
        self._pictures: dict[int, Picture] = {}

    def get(self, object_id: int) -> Picture | None:
        return self._pictures.get(object_id)

    def forget(self, object_id: int) -> None:
        self._pictures.pop(object_id, None)

    def clear(self) -> None:
        self._pictures.clear()

    def add(self, scene: Scene, color: Array) -> None:
        for item in scene.objects:
            kept, worth = self.get(item.id), _worth(item, scene)
            if worth > (_BETTER * kept.worth if kept else 0):
                self.forget(item.id)
                self._pictures[item.id] = Picture(_cropped(color, item, scene), scene.stamp, worth)
        for oldest in list(self._pictures)[:-_MAX_PICTURES]:
            self.forget(oldest)


def _worth(item: SceneObject, scene: Scene) -> float:
    (left, top, width, height), (right, bottom) = item.box2d, scene.image_size
    if item.visibility is not Visibility.VISIBLE or left >= right or top >= bottom:
        return 0.0
    whole = min(left, top, right - left - width, bottom - top - height) > 2
    return width * height * (1 if whole else _CUT_OFF) * (_PROJECTED if item.mask is None else 1)


def _cropped(color: Array, item: SceneObject, scene: Scene) -> bytes:
    """Upright, with a frame around the object that is meant."""
    left, top, width, height = item.box2d
    image = cv2.resize(color, scene.image_size)
    cv2.rectangle(image, (left - 2, top - 2, width + 4, height + 4), object_color(item.id), 2)
    context = max(round(_CONTEXT * max(width, height)), _LEAST_CONTEXT)
    rows = slice(max(top - context, 0), top + height + context)
    crop = np.rot90(image[rows, max(left - context, 0) : left + width + context], quarter_turns(scene.up))
    shrink = min(_MAX_SIDE / max(crop.shape), 1)
    crop = cv2.resize(crop.copy(), None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", crop[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()
