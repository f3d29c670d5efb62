"""What lies just outside each region."""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.room_layout import Cells

DEPTH_EDGE = 0.04  # The step in log depth that counts as an occlusion; a slanted surface gives less.


@dataclass(frozen=True, eq=False)
class Outlines:
    """One row for each step from a cell of a region to a neighbour outside it."""

    region: Array
    cell: Array
    beyond: Array
    at_border: Array
    """The step leaves the image, and `beyond` means nothing."""
    depth_step: Array
    """The log of the depth beyond over the depth inside."""

    @classmethod
    def of(cls, masks: Array, cells: Cells) -> "Outlines":
        rows, columns = cells.shape
        # A frame of empty cells lets a step be a shift along the flattened masks.
        framed = np.zeros((len(masks), rows + 2, columns + 2), bool)
        framed[:, 1:-1, 1:-1] = masks.reshape(-1, rows, columns)
        numbers = np.full(framed.shape[1:], -1)
        numbers[1:-1, 1:-1] = np.arange(rows * columns).reshape(rows, columns)
        steps = (-columns - 2, columns + 2, -1, 1)
        rims = [np.flatnonzero(framed.ravel() > np.roll(framed.ravel(), -step)) for step in steps]
        region, place = np.divmod(np.concatenate(rims), numbers.size)
        cell, beyond = numbers.take(place), numbers.take(place + np.repeat(steps, [len(rim) for rim in rims]))
        depth_step = np.log(cells.widths[beyond] / cells.widths[cell]) * (beyond >= 0)
        return cls(region, cell, beyond, beyond < 0, depth_step)

    def mean(self, values: Array) -> Array:
        return np.bincount(self.region, values) / np.bincount(self.region)

    def cut_off(self) -> Array:
        """The share of each outline that meets the image's edge or something nearer."""
        return self.mean(self.at_border | (self.depth_step < -DEPTH_EDGE))
