"""A box in space."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from transforms3d.quaternions import mat2quat, quat2mat

from scene_describer.core.arrays import Array, Vector, as_vector

Quaternion = tuple[float, float, float, float]

_CORNER_SIGNS = np.array(list(product((-0.5, 0.5), repeat=3)))
EDGES = tuple((corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit)
"""The twelve edges, as pairs of rows of `Cuboid.corners`."""


@dataclass(frozen=True)
class Cuboid:
    """Metres, with full side lengths. Its own z axis is up, and `orientation` is (x, y, z, w)."""

    center: Vector
    size: Vector
    orientation: Quaternion

    @classmethod
    def from_axes(cls, center: Array, size: Array, axes: Array) -> "Cuboid":
        """`axes` is a rotation matrix whose columns are the cuboid's own axes."""
        w, x, y, z = map(float, mat2quat(axes))
        return cls(as_vector(center), as_vector(size), (x, y, z, w))

    @cached_property
    def axes(self) -> Array:
        x, y, z, w = self.orientation
        return quat2mat((w, x, y, z))

    @cached_property
    def corners(self) -> Array:
        return (_CORNER_SIGNS * self.size) @ self.axes.T + self.center

    @property
    def volume(self) -> float:
        return self.size[0] * self.size[1] * self.size[2]

    def transformed(self, pose: Array) -> "Cuboid":
        """This cuboid after a 4x4 rigid transform."""
        rotation = pose[:3, :3]
        return Cuboid.from_axes(
            rotation @ self.center + pose[:3, 3], np.array(self.size), rotation @ self.axes
        )
