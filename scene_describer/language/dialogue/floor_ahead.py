"""What the map of space shows along a straight line from the camera, and what lies about on the floor."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.poses import transform
from scene_describer.core.scene import SceneObject
from scene_describer.core.space import CELL_SIZE, Cell, Grid
from scene_describer.geometry.routes import gaps_to
from scene_describer.geometry.upright import to_box, upright_rotation
from scene_describer.graph.measurements import centers
from scene_describer.language.dialogue.situation import Situation

UNDERFOOT = 0.3  # Metres from the camera, where the robot itself stands.
LOW = 0.4  # Metres. What is lower is easily overlooked, and tripped over.
_SLACK = 0.15  # Metres by which an object's surface may stick out of its cuboid.
_FRONT = 0.3  # Metres of an obstacle's depth that tell what it is.
_MIN_LITTER_CELLS, _MIN_LITTER_HEIGHT = 3, 0.1  # Less, or metres lower, may be the floor's noise.
_LITTER_RANGE = 4.0  # Metres.


@dataclass(frozen=True)
class Obstacle:
    distance: float
    height: float
    owners: Sequence[SceneObject]
    """The sure objects that it is a part of."""
    bearing: float = 0.0


class FloorAhead:
    """Directions and places are complex numbers in the camera's upright frame: right, and forward."""

    def __init__(self, situation: Situation, grid: Grid) -> None:
        self._situation, self.grid = situation, grid
        self._upright = upright_rotation(situation.scene.up)

    def from_grid(self, places: Array) -> Array:
        x, y, _ = (transform(self.grid.pose, np.pad(places, ((0, 0), (0, 1)))) @ self._upright.T).T
        foot = transform(self.grid.pose, self.grid.camera * (1, 1, 0)) @ self._upright.T
        return x - foot[0] + 1j * (y - foot[1])

    def first_obstacle(
        self, heading: complex, length: float, half_width: float, ignored: Sequence[SceneObject] = ()
    ) -> Obstacle | None:
        along, places = self._corridor(heading, length, half_width)
        heights = self.grid.sample(self.grid.heights, places) / 100
        # Until the floor has been seen, it may itself be among the low things.
        solid = heights > (0 if self.grid.floor_seen else LOW)
        for one in ignored:
            solid &= self._gaps(one, places.reshape(-1, 2)).reshape(solid.shape) > 2 * _SLACK
        if not solid.any():
            return None
        distance = float(along[solid.any(axis=1)][0])
        front = solid & (along < distance + _FRONT)[:, None]
        owners = self._owners(places[front], heights[front], ignored)
        return Obstacle(distance, float(heights[front].max()), owners)

    def seen_stretch(self, heading: complex, length: float, half_width: float) -> tuple[float, float] | None:
        """From where to where the first stretch of floor goes that was seen to be free in its whole width."""
        along, places = self._corridor(heading, length, half_width)
        free = (self.grid.sample(self.grid.cells, places) == Cell.FREE).all(axis=1)
        if not free.any():
            return None
        first = int(free.argmax())
        count = int(np.append(free[first:], False).argmin())
        return float(along[first]), float(along[first + count - 1])

    def litter(self) -> list[Obstacle]:
        """Low things with free floor around them, which belong to no recognised object. The nearest first."""
        grid, found = self.grid, []
        ring = np.ones((5, 5), np.uint8)
        grown = cv2.dilate((grid.cells == Cell.OCCUPIED).astype(np.uint8), ring)
        _, pieces, boxes, _ = cv2.connectedComponentsWithStats(grown)
        for number, (left, top, width, height, _) in enumerate(boxes[1:], 1):
            window = np.s_[top : top + height, left : left + width]
            piece = pieces[window] == number
            cells, heights = grid.cells[window][piece], grid.heights[window] * piece / 100
            if not (_MIN_LITTER_HEIGHT <= heights.max() <= LOW and (heights > 0).sum() >= _MIN_LITTER_CELLS):
                continue
            places = grid.places(heights > 0) + np.multiply((left, top), CELL_SIZE)
            place = self.from_grid(places.mean(axis=0)[None])[0]
            amid_floor = np.mean(cells[cells != Cell.OCCUPIED] == Cell.FREE) > 0.6
            if amid_floor and abs(place) < _LITTER_RANGE and not self._owners(places, heights[heights > 0]):
                bearing = float(np.degrees(np.arctan2(place.real, place.imag)))
                found.append(Obstacle(abs(place), float(heights.max()), (), bearing))
        return sorted(found, key=lambda one: one.distance)

    def _corridor(self, heading: complex, length: float, half_width: float) -> tuple[Array, Array]:
        """Distances along it, and for each a row of places across it."""
        along = np.arange(UNDERFOOT, length, CELL_SIZE / 2)
        x, y = self.grid.from_optical[:2, :3] @ (np.array([heading.real, heading.imag, 0]) @ self._upright)
        across = np.linspace(-half_width, half_width, round(4 * half_width / CELL_SIZE) + 1)
        offsets = (along[:, None] + 1j * across) * complex(x, y)
        return along, self.grid.camera[:2] + np.stack([offsets.real, offsets.imag], axis=-1)

    def _gaps(self, one: SceneObject, places: Array) -> Array:
        return gaps_to(to_box(one.cuboid, self.grid.from_optical), places)

    def _owners(
        self, places: Array, heights: Array, ignored: Sequence[SceneObject] = ()
    ) -> list[SceneObject]:
        """The object that accounts for most of these cells, if one does. A picture is not its wall."""
        situation, shares = self._situation, {}
        near = np.abs(centers(situation.boxes) - self.from_grid(places[:1])) < situation.boxes.size.max(1) + 1
        for one in situation.members(situation.sure & near):
            box = to_box(one.cuboid, self.grid.from_optical)
            if one not in ignored and not one.kind.is_a("rug") and box.bottom < 2 * LOW:
                share = np.mean((gaps_to(box, places) < _SLACK) & (heights > box.bottom))
                shares[one] = share + 0.1 * min(float(box.volume), 1) if share > 0.4 else 0
        return [max(shares, key=shares.__getitem__)] if any(shares.values()) else []
