"""Upright boxes: cuboids in a frame whose z is up, so that one angle turns them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Boxes:
    """One box, or one for each row. Lengths are metres."""

    center: Array
    """(..., 3)"""
    size: Array
    """(..., 3): whole sides along the box's own axes, the last of which is up."""
    yaw: Array
    """(...): radians about z."""

    @classmethod
    def from_array(cls, values: Any) -> "Boxes":
        """From (..., 7) numbers in the order of files: centre, size, yaw."""
        values = np.asarray(values, float)
        return cls(values[..., :3], values[..., 3:6], values[..., 6])

    @classmethod
    def stacked(cls, boxes: Sequence["Boxes"]) -> "Boxes":
        """Single boxes as the rows of one."""
        centers, sizes = [box.center for box in boxes], [box.size for box in boxes]
        yaws = np.array([box.yaw for box in boxes], float).reshape(-1)
        return cls(np.array(centers, float).reshape(-1, 3), np.array(sizes, float).reshape(-1, 3), yaws)

    def to_array(self) -> Array:
        return np.concatenate([self.center, self.size, np.asarray(self.yaw)[..., None]], axis=-1)

    def __len__(self) -> int:
        return len(self.yaw)

    def __getitem__(self, rows: Any) -> "Boxes":
        return Boxes(self.center[rows], self.size[rows], self.yaw[rows])

    def __iter__(self) -> Iterator["Boxes"]:
        return (self[row] for row in range(len(self)))

    @property
    def height(self) -> Array:
        return self.size[..., 2]

    @property
    def top(self) -> Array:
        return self.center[..., 2] + self.height / 2

    @property
    def bottom(self) -> Array:
        return self.center[..., 2] - self.height / 2

    @property
    def footprint_area(self) -> Array:
        return self.size[..., 0] * self.size[..., 1]

    @property
    def volume(self) -> Array:
        return self.size.prod(axis=-1)

    @property
    def diagonal(self) -> Array:
        return np.linalg.norm(self.size, axis=-1)

    def grown(self, metres: Any) -> "Boxes":
        """With that much added to each side, or to each of the three its own amount."""
        return Boxes(self.center, self.size + metres, self.yaw)
