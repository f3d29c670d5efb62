"""Measurements between every pair of upright boxes, in metres. Row is source, column is target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.scene import Scene
from scene_describer.geometry.upright import upright_rotation

_CORNERS = np.array([0.5 + 0.5j, 0.5 - 0.5j, -0.5 - 0.5j, -0.5 + 0.5j])


def upright_boxes(cuboids: Sequence[Cuboid], up: Vector) -> Array:
    """The (n, 7) upright boxes of cuboids: `geometry.upright.to_box` for many at once."""
    rotation = upright_rotation(up)
    rows = np.array([(*one.center, *one.size, *one.orientation) for one in cuboids], float).reshape(-1, 10)
    x, y, z, w = rows[:, 6:].T
    heading = rotation @ np.stack([w * w + x * x - y * y - z * z, 2 * (x * y + z * w), 2 * (x * z - y * w)])
    return np.column_stack([rows[:, :3] @ rotation.T, rows[:, 3:6], np.arctan2(heading[1], heading[0])])


def footprints(boxes: Array) -> Array:
    """The (n, 4) corners seen from above, as complex numbers x + iy."""
    own = _CORNERS.real * boxes[:, 3:4] + 1j * _CORNERS.imag * boxes[:, 4:5]
    return own * np.exp(1j * boxes[:, 6:7]) + boxes[:, 0:1] + 1j * boxes[:, 1:2]


def inward_normals(scene: Scene) -> Array:
    """Of its walls, as complex numbers."""
    normals = np.array([wall.normal for wall in scene.walls]).reshape(-1, 3) @ upright_rotation(scene.up).T
    return normals[:, 0] + 1j * normals[:, 1]


def from_walls(boxes: Array, scene: Scene) -> Array:
    """(boxes, corners, walls): how far each corner of a footprint is in front of each wall."""
    distances = [wall.distance for wall in scene.walls]
    return (footprints(boxes)[..., None] * inward_normals(scene).conj()).real + distances


def ranges(boxes: Array) -> Array:
    """How far one walks from the camera to each box's nearest side."""
    camera = -(boxes[:, 0] + 1j * boxes[:, 1]) * np.exp(-1j * boxes[:, 6])
    return _outside(camera, boxes[:, 3] / 2, boxes[:, 4] / 2)


def bearings(boxes: Array) -> Array:
    """Degrees to the right of straight ahead."""
    return np.degrees(np.arctan2(boxes[:, 0], boxes[:, 1]))


@dataclass(frozen=True, eq=False)
class Pairs:
    gap: Array
    """Between the footprints; minus the depth of their overlap if they overlap."""
    inset: Array
    """How far the source's centre is inside the target's footprint; negative outside."""
    rise: Array
    """From the target's top up to the source's bottom."""
    vertical_gap: Array
    """Between the two spans of height; negative if they overlap."""
    rightward: Array
    """From the target's centre to the source's, across the camera's line of sight to the pair."""
    onward: Array
    """The same, along that line."""
    half_width: Array
    """Half of the source's extent across that line."""
    half_depth: Array
    """Half of the source's extent along that line."""

    @cached_property
    def apart(self) -> Array:
        """The shortest way from box to box."""
        return np.hypot(np.maximum(self.gap, 0), np.maximum(self.vertical_gap, 0))


def measure_pairs(boxes: Array) -> Pairs:
    centres = boxes[:, 0] + 1j * boxes[:, 1]
    turn = np.exp(-1j * boxes[:, 6])
    half_x, half_y = boxes[:, 3] / 2, boxes[:, 4] / 2
    offset = centres[:, None] - centres
    local = offset * turn
    clear_x, clear_y = np.abs(local.real) - half_x, np.abs(local.imag) - half_y

    # Separating axes tell overlap; apart, the gap runs from a corner of one footprint to the other.
    own_x, own_y = _half_extents(turn / turn[:, None], half_x, half_y)
    apart = np.maximum(clear_x - own_x, clear_y - own_y)
    apart = np.maximum(apart, apart.T)
    corners = (footprints(boxes).T[:, :, None] - centres) * turn
    to_corner = _outside(corners, half_x, half_y).min(axis=0)

    sight = centres[:, None] + centres
    to_sight = sight.conj() / np.maximum(np.abs(sight), 1e-9)
    seen = offset * to_sight
    half_depth, half_width = _half_extents(to_sight / turn[:, None], half_x, half_y)
    rise = (boxes[:, 2] - boxes[:, 5] / 2)[:, None] - (boxes[:, 2] + boxes[:, 5] / 2)
    return Pairs(
        gap=np.where(apart > 0, np.minimum(to_corner, to_corner.T), apart),
        inset=-np.maximum(clear_x, clear_y),
        rise=rise,
        vertical_gap=np.maximum(rise, rise.T),
        rightward=-seen.imag,
        onward=seen.real,
        half_width=half_width,
        half_depth=half_depth,
    )


def _half_extents(heading: Array, half_x: Array, half_y: Array) -> tuple[Array, Array]:
    along, across = np.abs(heading.real), np.abs(heading.imag)
    half_x, half_y = half_x[:, None], half_y[:, None]
    return along * half_x + across * half_y, across * half_x + along * half_y


def _outside(points: Array, half_x: Array, half_y: Array) -> Array:
    x, y = np.maximum(np.abs(points.real) - half_x, 0), np.maximum(np.abs(points.imag) - half_y, 0)
    return np.sqrt(x * x + y * y)
