"""What is free, occupied and unseen above the floor. It comes from depth alone, so nameless things count."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from scene_describer.core.arrays import Array
from scene_describer.core.poses import transform

CELL_SIZE = 0.05  # Metres, as is usual in a costmap.
HEADROOM = 1.8  # Metres. What hangs higher, such as a lintel, is in nobody's way.

_WALL_HEIGHT = 1.2  # Metres. One sees the rest of the room over anything lower.
_DOOR_WIDTH = 1.05  # Metres. What lies behind a narrower gap is another room.
_ARM_LENGTH = 0.5  # Metres. Nearer to the camera, the views of all directions touch.
_SIGHT = 8.0  # Metres.


class Cell(IntEnum):
    UNSEEN = 0
    LOOKED_OVER = 1
    """The camera has looked across it, but has not seen its floor."""
    FREE = 2
    """Its floor was seen, and nothing on it or above it."""
    OCCUPIED = 3


@dataclass(frozen=True, eq=False)
class Grid:
    """In its own frame z is up, the floor is at zero, and cell [row, column] starts at (column, row)."""

    cells: Array
    """(rows, columns) uint8, each a `Cell`."""
    heights: Array
    """Likewise, the top of what occupies each cell, in centimetres and up to the headroom."""
    pose: Array
    """The 4x4 transform from the grid's frame to the scene's optical frame."""
    floor_seen: bool
    """If not, as over a table, no cell is free and the floor's level is a guess."""

    @cached_property
    def from_optical(self) -> Array:
        return np.linalg.inv(self.pose)

    @property
    def camera(self) -> Array:
        """Its x, y and height."""
        return self.from_optical[:3, 3]

    def places(self, mask: Array) -> Array:
        """The (n, 2) x and y of the middles of some cells."""
        return (np.argwhere(mask)[:, ::-1] + 0.5) * CELL_SIZE

    def sample(self, layer: Array, places: Array) -> Array:
        """The values of a (rows, columns) array at (..., 2) x and y; zero beyond its edges."""
        column, row = np.moveaxis(np.floor(places / CELL_SIZE).astype(int), -1, 0)
        inside = (row >= 0) & (row < layer.shape[0]) & (column >= 0) & (column < layer.shape[1])
        return layer[row * inside, column * inside] * inside


@dataclass(frozen=True)
class RoomExtent:
    length: float
    width: float
    enclosed: float
    """The share of its outline at which something solid was seen. The room may go on beyond the rest."""


class Space:
    """Points and directions are in the scene's optical frame. A still's grid is made when first asked for."""

    def __init__(self, grid: Grid | Callable[[], Grid]) -> None:
        self._source = grid

    @property
    def grid(self) -> Grid:
        source = self._source
        self._source = grid = source if isinstance(source, Grid) else source()
        return grid

    @property
    def camera_height(self) -> float | None:
        """Above the floor, if that has been seen."""
        return float(self.grid.camera[2]) if self.grid.floor_seen else None

    def at(self, points: ArrayLike) -> Array:
        """The `Cell` under each of (..., 3) points."""
        grid = self.grid
        return grid.sample(grid.cells, transform(grid.from_optical, np.asarray(points, float))[..., :2])

    def floor_points(self, cell: Cell) -> Array:
        """The (n, 3) middles of all such cells, on the floor."""
        grid = self.grid
        return transform(grid.pose, np.pad(grid.places(grid.cells == cell), ((0, 0), (0, 1))))

    def looked_at(self, direction: ArrayLike) -> bool:
        """Whether the camera has ever looked at most of what lies that way, up to the first obstacle."""
        grid = self.grid
        heading = complex(*grid.from_optical[:2, :3] @ np.asarray(direction, float))
        fan = np.exp(1j * (np.angle(heading) + np.radians(np.linspace(-20, 20, 9))))
        rays = fan[:, None] * np.arange(_ARM_LENGTH, _SIGHT, CELL_SIZE)
        cells = grid.sample(grid.cells, grid.camera[:2] + np.stack([rays.real, rays.imag], axis=-1))
        ends = (cells == Cell.UNSEEN) | (cells == Cell.OCCUPIED)
        first = ends.argmax(axis=1)
        far_enough = first * CELL_SIZE > _SIGHT / 3
        return bool(np.mean((cells[np.arange(len(fan)), first] != Cell.UNSEEN) | far_enough) > 0.6)

    def room_extent(self) -> RoomExtent | None:
        """The rectangle around what has been seen of the camera's room, furniture included."""
        grid = self.grid
        if not grid.floor_seen:
            return None
        inside = (grid.cells != Cell.UNSEEN) & (grid.heights < 100 * _WALL_HEIGHT)
        door = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(_DOOR_WIDTH / CELL_SIZE),) * 2)
        roomy = cv2.morphologyEx(inside.astype(np.uint8), cv2.MORPH_OPEN, door, borderValue=0)
        if not roomy.any():
            return None
        pieces = cv2.connectedComponents(roomy, connectivity=4)[1]
        nearest = np.linalg.norm(grid.places(roomy) - grid.camera[:2], axis=1).argmin()
        room = (pieces == pieces[roomy > 0][nearest]).astype(np.uint8)
        outline = max(cv2.findContours(room, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0]
        near_solid = cv2.dilate((grid.cells == Cell.OCCUPIED).astype(np.uint8), np.ones((11, 11), np.uint8))
        width, length = sorted((side + 1) * CELL_SIZE for side in cv2.minAreaRect(outline)[1])
        return RoomExtent(length, width, float(near_solid[outline[:, 1], outline[:, 0]].mean()))
