"""The room around the camera, in the upright frame: its axes, floor, walls and free space."""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.surface import Surface
from scene_describer.geometry.upright import upright_rotation

_MIN_WALL_SHARE = 0.015  # Of the cells. A smaller plane is as likely the side of a cupboard.
_MIN_FLOOR_SHARE = 0.004  # Of the cells. Furniture hides most of a floor.
_PARALLEL = 0.85  # The cosine between normals that count as one surface's, given their noise.
_WALL_SLACK = 0.08  # Metres by which noise spreads a wall's points to either side.


@dataclass(frozen=True, eq=False)
class Cells:
    """A surface turned upright, with one row for each cell of the network's output."""

    surface: Surface
    rotation: Array
    """p_upright = rotation @ p_optical."""
    shape: tuple[int, int]
    points: Array
    normals: Array
    measured: Array
    flat: Array
    widths: Array
    """Each cell's width in metres."""

    @classmethod
    def of(cls, surface: Surface, up: Array, stride: int = 2) -> "Cells":
        rotation = upright_rotation(up).astype(np.float32)
        points, normals, measured, flat = (
            field[::stride, ::stride]
            for field in (surface.points, surface.normals, surface.measured, surface.flat)
        )
        return cls(
            surface,
            rotation,
            measured.shape,
            points.reshape(-1, 3) @ rotation.T,
            normals.reshape(-1, 3) @ rotation.T,
            measured.ravel(),
            flat.ravel(),
            points[..., 2].ravel() * (stride / surface.camera.fx),
        )

    def seen_through(self, points: Array) -> Array:
        """Whether the camera measured something well behind each upright point, so that it is empty air."""
        x, y, z = np.moveaxis(points @ self.rotation, -1, 0)
        camera, ahead = self.surface.camera, np.maximum(z, 0.05)
        column = np.rint(x / ahead * camera.fx + camera.cx).astype(int)
        row = np.rint(y / ahead * camera.fy + camera.cy).astype(int)
        inside = (z > 0.05) & (column >= 0) & (column < camera.width) & (row >= 0) & (row < camera.height)
        row, column = row * inside, column * inside
        beyond = self.surface.points[row, column, 2] > z * 1.02 + 0.05
        return inside & self.surface.measured[row, column] & beyond


@dataclass(frozen=True, eq=False)
class RoomLayout:
    yaw: float
    """The direction of the room's axes, modulo a quarter turn."""
    floor: float
    """The floor's z, so minus the camera's height."""
    walls: Array
    """Rows (nx, ny, distance): a point is `nx x + ny y + distance` in front of that wall."""


def cell_counts(masks: Array) -> Array:
    """Of each row of (regions, cells)."""
    return masks.sum(axis=1, dtype=np.int32)


def averaging(masks: Array) -> Array:
    """The matrix that turns values for each cell into each region's mean."""
    return masks * (1 / cell_counts(masks)[:, None]).astype(np.float32)


def find_layout(cells: Cells, floor_cells: Array, wall_cells: Array, unseen_floor: float) -> RoomLayout:
    """Fits planes to the depth of the cells that may be floor or wall; `unseen_floor` stands in for none."""
    yaw = _room_yaw(cells, wall_cells)
    floor = visible_floor(cells, floor_cells)
    return RoomLayout(yaw, unseen_floor if floor is None else floor, _walls(cells, wall_cells, yaw))


def visible_floor(cells: Cells, floor_cells: Array) -> float | None:
    """The floor's z, if enough of it shows."""
    heights = cells.points[floor_cells & cells.flat & (cells.normals[:, 2] > _PARALLEL), 2]
    if len(heights) < _MIN_FLOOR_SHARE * len(cells.points):
        return None
    floor = float(np.median(heights))
    # A table top can pass for a floor, but it has things beneath it.
    return floor if (cells.points[cells.measured, 2] < floor - 0.25).mean() < 0.02 else None


def _room_yaw(cells: Cells, wall_cells: Array) -> float:
    upright = cells.flat & (np.abs(cells.normals[:, 2]) < 0.3)
    normals, weights = cells.normals[upright], 1.0 + 2 * wall_cells[upright]
    quadrupled = np.exp(4j * np.arctan2(normals[:, 1], normals[:, 0]))
    mode = np.angle((quadrupled * weights).sum())
    for _ in range(2):
        mode = np.angle((quadrupled * weights * np.exp(2 * (quadrupled * np.exp(-1j * mode)).real)).sum())
    return float(mode / 4)


def _walls(cells: Cells, wall_cells: Array, yaw: float) -> Array:
    usable = wall_cells & cells.flat
    points, normals = cells.points[usable, :2], cells.normals[usable, :2]
    everything = cells.points[cells.measured, :2]
    walls = []
    for quarter in range(4):
        normal = np.array([np.cos(yaw + quarter * np.pi / 2), np.sin(yaw + quarter * np.pi / 2)])
        distances = np.sort(-points[normals @ normal > _PARALLEL] @ normal)
        first, last = distances.searchsorted([distances - _WALL_SLACK, distances + _WALL_SLACK])
        planes = distances[(last - first >= _MIN_WALL_SHARE * len(cells.points)) & (distances > 0)]
        if len(planes):
            distance = np.median(planes[planes > planes[-1] - 0.2])
            # A pillar or a partition has much of the room behind it, and bounds nothing.
            if (everything @ normal + distance < -0.3).mean() < 0.12:
                walls.append([*normal, distance])
    return np.array(walls).reshape(-1, 3)
