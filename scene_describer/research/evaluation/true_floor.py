"""Where a round robot really fits in a rendered room, from the room's own triangles."""

from collections.abc import Sequence

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.space import HEADROOM
from scene_describer.geometry.routes import gaps_to
from scene_describer.research.rendering.meshes import Part
from scene_describer.research.rendering.rooms import SIZE, FurnishedRoom

_CELL = 0.01  # Metres.
_DRIVEN_OVER = 0.03  # Metres, such as a rug's height.
_SUBPIXEL_BITS = 4


class TrueFloor:
    """Places are x and y in the room's frame."""

    def __init__(self, room: FurnishedRoom) -> None:
        blocked = _shadow(room.parts)
        self._clearance = _CELL * cv2.distanceTransform(1 - blocked, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        boxes = (item.box for item in room.items)
        self._boxes = [box for box in boxes if box.top > _DRIVEN_OVER and box.bottom < HEADROOM]

    def clearance(self, places: Array) -> Array:
        """Metres from (..., 2) places to the nearest obstacle; zero outside the room."""
        return _at(self._clearance, places)

    def is_inside_something(self, place: Array) -> bool:
        """A piece of furniture's box, a wall, or what lies beyond the walls."""
        return not self.clearance(place) or any(gaps_to(box, place[None])[0] == 0 for box in self._boxes)

    def connects(self, start: Array, places: Array, radius: float) -> Array:
        """Whether a robot can drive from `start` to each of (..., 2) places."""
        pieces = cv2.connectedComponents((self._clearance >= radius).astype(np.uint8), connectivity=4)[1]
        found = _at(pieces, places)
        return (found > 0) & (found == _at(pieces, start))


def _shadow(parts: Sequence[Part]) -> Array:
    """Of all triangles that reach between the floor and the headroom."""
    triangles = np.concatenate([part.corners for part in parts])
    heights = triangles[..., 2]
    in_the_way = triangles[(heights.max(axis=1) > _DRIVEN_OVER) & (heights.min(axis=1) < HEADROOM)]
    blocked = np.zeros(np.rint(SIZE[1::-1] / _CELL).astype(int) + 1, np.uint8)
    for corners in np.rint(in_the_way[..., :2] / _CELL * 2**_SUBPIXEL_BITS).astype(np.int32):
        cv2.fillConvexPoly(blocked, corners, 1, shift=_SUBPIXEL_BITS)
    return blocked


def _at(layer: Array, places: Array) -> Array:
    """The outermost cells are walls, and stand for all that lies beyond."""
    columns, rows = np.moveaxis(np.rint(places / _CELL).astype(int), -1, 0)
    return layer[rows.clip(0, len(layer) - 1), columns.clip(0, layer.shape[1] - 1)]
