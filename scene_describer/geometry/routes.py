"""Where a round robot fits, and how it gets there. Places are x and y in the frame of the space's grid."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.scene import SceneObject
from scene_describer.core.space import CELL_SIZE, HEADROOM, Cell, Grid
from scene_describer.geometry.upright import beyond_sides, to_box

FLAT = 0.06  # Metres. Nothing lower is an obstacle.
_LARGE = 1.5  # Square metres. So large a cuboid may span free floor, as that of a bent counter does.
_BLIND_RANGE = 3.5  # Metres to the nearest floor that a level camera at head height sees.
_OWN_PLACE = 0.6  # Metres. The robot may start closer to things than it would plan to.
_BEARINGS = 720
_COMFORT = 0.3  # Metres of further clearance that are worth a detour.
_STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


def gaps_to(box: Boxes, places: Array) -> Array:
    """From each of (n, 2) places to a box's footprint; zero inside it."""
    beyond = beyond_sides(box, np.pad(places, ((0, 0), (0, 1))))[0, :, :2]
    return np.linalg.norm(np.maximum(beyond, 0), axis=1)


def line(start: Array, end: Array) -> Array:
    """Places so close together that no cell between two ends is skipped."""
    return np.linspace(start, end, int(2 * np.linalg.norm(end - start) / CELL_SIZE) + 2)


def obstacle_cells(grid: Grid, objects: Iterable[SceneObject]) -> Array:
    """By depth and by recognition: a black chair gives no depth, and people are not mapped."""
    blocked = grid.cells == Cell.OCCUPIED
    small, large = np.zeros((2, *blocked.shape), np.uint8)
    for one in objects:
        box = to_box(one.cuboid, grid.from_optical)
        if not (one.doubtful or one.kind.is_a("rug")) and box.top > FLAT and box.bottom < HEADROOM:
            middle, size = box.center[:2] / CELL_SIZE - 0.5, box.size[:2] / CELL_SIZE
            corners = cv2.boxPoints((middle.tolist(), size.tolist(), float(np.degrees(box.yaw))))
            layer = small if box.footprint_area < _LARGE or one.kind.moves else large
            cv2.fillConvexPoly(layer, np.rint(corners.clip(-1e4, 1e4)).astype(np.int32), 1)
    return blocked | (small > 0) | ((large > 0) & (grid.cells != Cell.FREE))


class Routes:
    """From the floor under the camera."""

    def __init__(self, grid: Grid, objects: Iterable[SceneObject], radius: float) -> None:
        self.grid, self._radius = grid, radius
        self._blocked = obstacle_cells(grid, objects)
        self.clearance = _distances_from(self._blocked)
        """Metres from each cell's middle to the nearest obstacle."""
        free = (grid.cells == Cell.FREE) & ~self._blocked
        self.fits = _distances_from(np.pad(~free, 1, constant_values=True))[1:-1, 1:-1] >= radius
        """Where all the floor under the robot was seen to be free."""
        self._passable = ((free | self._blind_zone()) & (self.clearance >= radius)) | self._own_place()

    @property
    def lengths(self) -> Array:
        """Of the route to each cell, with tight places counted longer. Infinite where there is none."""
        return self._search[0].reshape(self._passable.shape)

    def to(self, place: Array) -> Array:
        """The (n, 2) corners of the route to a place that has one, from the camera's own on."""
        columns, before = self._passable.shape[1], self._search[1]
        cells = [self._index(place)]
        while before[cells[-1]] >= 0:
            cells.append(before[cells[-1]])
        places = (np.column_stack(np.divmod(cells[::-1], columns))[:, ::-1] + 0.5) * CELL_SIZE
        corners = [0]
        while (start := corners[-1]) < len(places) - 1:
            ends = range(len(places) - 1, start + 1, -1)
            corners.append(
                next((end for end in ends if self._cuts_short(places[start : end + 1])), start + 1)
            )
        return places[corners]

    def _cuts_short(self, places: Array) -> bool:
        """Whether the straight line between a route's ends can be taken, and is hardly tighter than it."""
        straight, sample = line(places[0], places[-1]), self.grid.sample
        needed = min(sample(self.clearance, places).min(), self._radius + _COMFORT / 2) - CELL_SIZE
        return bool(
            sample(self._passable, straight).all() and sample(self.clearance, straight).min() >= needed
        )

    @cached_property
    def _search(self) -> tuple[Array, Array]:
        rows, columns = np.nonzero(self._passable)
        padded, size = np.pad(self._passable, 1), self._passable.size
        tightness = (self._radius + _COMFORT - self.clearance[rows, columns]).clip(0, _COMFORT) / _COMFORT
        width, edges = self._passable.shape[1], []
        for down, across in _STEPS:
            # A diagonal step may not slip between two cells that touch at a corner.
            joined = padded[rows + 1 + down, columns + 1 + across]
            joined &= padded[rows + 1 + down, columns + 1] & padded[rows + 1, columns + 1 + across]
            starts = (rows * width + columns)[joined]
            costs = CELL_SIZE * np.hypot(down, across) * (1 + tightness[joined])
            edges.append((costs, starts, starts + down * width + across))
        costs, starts, ends = map(np.concatenate, zip(*edges, strict=True))
        graph = csr_matrix((costs, (starts, ends)), (size, size))
        return dijkstra(graph, False, self._index(self.grid.camera[:2]), return_predecessors=True)

    def _index(self, place: Array) -> int:
        cell = np.floor(place[::-1] / CELL_SIZE).astype(int)
        return int(np.ravel_multi_index(tuple(cell), self._blocked.shape, mode="clip"))

    def _blind_zone(self) -> Array:
        """The floor below the camera's view, where nothing shows between the camera and free floor."""
        angles = np.linspace(0, 2 * np.pi, _BEARINGS, endpoint=False)
        ranges = np.arange(0, _BLIND_RANGE, CELL_SIZE / 2)
        rays = self.grid.camera[:2] + ranges[:, None] * np.stack([np.cos(angles), np.sin(angles)], 1)[:, None]
        cells = self.grid.sample(np.where(self._blocked, np.uint8(Cell.OCCUPIED), self.grid.cells), rays)
        cells[:, ranges < _OWN_PLACE / 2] = Cell.LOOKED_OVER
        ends = (cells != Cell.LOOKED_OVER).argmax(axis=1)
        to_free_floor = cells[np.arange(_BEARINGS), ends] == Cell.FREE
        crossed = rays[to_free_floor[:, None] & (np.arange(len(ranges)) < ends[:, None])]
        zone = np.zeros(self._blocked.shape, bool)
        zone.flat[
            np.ravel_multi_index(tuple((crossed.T[::-1] // CELL_SIZE).astype(int)), zone.shape, "clip")
        ] = 1
        return zone

    def _own_place(self) -> Array:
        """Around the robot, and no nearer to anything than it is. A camera may also hang over a table."""
        grid = self.grid
        y, x = ((np.arange(side) + 0.5) * CELL_SIZE for side in grid.cells.shape)
        near = np.hypot(x - grid.camera[0], y[:, None] - grid.camera[1]) < _OWN_PLACE
        here = self._index(grid.camera[:2])
        if self._blocked.flat[here]:
            return near & (grid.heights < 100 * min(grid.camera[2], HEADROOM) - 10)
        return near & (self.clearance >= min(self._radius, self.clearance.flat[here] - CELL_SIZE / 4))


def _distances_from(cells: Array) -> Array:
    """To the edge of the nearest of these cells."""
    steps = cv2.distanceTransform((~cells).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return (np.minimum(steps, 1e4) - 0.5) * CELL_SIZE
