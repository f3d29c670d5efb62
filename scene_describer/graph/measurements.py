"""Measurements between every pair of upright boxes, in metres. Row is source, column is target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.boxes import Boxes
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.scene import Scene
from scene_describer.geometry.upright import upright_rotation

_CORNERS = np.array([0.5 + 0.5j, 0.5 - 0.5j, -0.5 - 0.5j, -0.5 + 0.5j])


def upright_boxes(cuboids: Sequence[Cuboid], up: Vector) -> Boxes:
    """The cuboids in the upright frame: x right, y forward, z up."""
    rotation = upright_rotation(up)
    rows = np.array([(*one.center, *one.size, *one.orientation) for one in cuboids], float).reshape(-1, 10)
    x, y, z, w = rows[:, 6:].T
    heading = rotation @ np.stack([w * w + x * x - y * y - z * z, 2 * (x * y + z * w), 2 * (x * z - y * w)])
    return Boxes(rows[:, :3] @ rotation.T, rows[:, 3:6], np.arctan2(heading[1], heading[0]))


def centers(boxes: Boxes) -> Array:
    """Seen from above, as complex numbers x + iy."""
    return boxes.center[:, 0] + 1j * boxes.center[:, 1]


def footprints(boxes: Boxes) -> Array:
    """The (n, 4) corners seen from above, as complex numbers."""
    own = _CORNERS.real * boxes.size[:, :1] + 1j * _CORNERS.imag * boxes.size[:, 1:2]
    return own * np.exp(1j * boxes.yaw[:, None]) + centers(boxes)[:, None]


def inward_normals(scene: Scene) -> Array:
    """Of its walls, as complex numbers."""
    normals = np.array([wall.normal for wall in scene.walls]).reshape(-1, 3) @ upright_rotation(scene.up).T
    return normals[:, 0] + 1j * normals[:, 1]


def ranges(boxes: Boxes) -> Array:
    """How far one walks from the camera to each box's nearest side."""
    return _outside(-centers(boxes) * np.exp(-1j * boxes.yaw), *boxes.size[:, :2].T / 2)


def bearings(boxes: Boxes) -> Array:
    """Degrees to the right of straight ahead."""
    return np.degrees(np.arctan2(boxes.center[:, 0], boxes.center[:, 1]))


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

    @cached_property
    def wider_half(self) -> Array:
        return np.maximum(self.half_width, self.half_width.T)

    @cached_property
    def narrower_half(self) -> Array:
        return np.minimum(self.half_width, self.half_width.T)


def measure_pairs(boxes: Boxes) -> Pairs:
    centres, turn = centers(boxes), np.exp(-1j * boxes.yaw)
    half_x, half_y = boxes.size[:, :2].T / 2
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
    rise = boxes.bottom[:, None] - boxes.top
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
