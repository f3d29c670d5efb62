"""A box in space."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from scene_describer.core.arrays import Array, Quaternion, Vector, as_vector
from scene_describer.core.poses import rotation_matrix, to_quaternion, transform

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
        return cls(as_vector(center), as_vector(size), to_quaternion(axes))

    @cached_property
    def axes(self) -> Array:
        return rotation_matrix(self.orientation)

    @cached_property
    def corners(self) -> Array:
        return (_CORNER_SIGNS * self.size) @ self.axes.T + self.center

    @property
    def volume(self) -> float:
        return self.size[0] * self.size[1] * self.size[2]

    def transformed(self, pose: Array) -> "Cuboid":
        """This cuboid after a 4x4 rigid transform."""
        center = transform(pose, np.array(self.center))
        return Cuboid.from_axes(center, np.array(self.size), pose[:3, :3] @ self.axes)
