"""What lies just outside each region."""

from dataclasses import dataclass

import numpy as np

from scene_describer.arrays import Array
from scene_describer.geometry.layout import Cells

DEPTH_EDGE = 0.04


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
        grid = np.pad(np.arange(masks.shape[1]).reshape(cells.shape), 1, constant_values=-1)
        around = np.stack(
            [grid[:-2, 1:-1], grid[2:, 1:-1], grid[1:-1, :-2], grid[1:-1, 2:]], axis=-1
        ).reshape(-1, 4)
        region, cell = np.divmod(np.flatnonzero(masks), masks.shape[1])
        neighbours = around[cell]
        rim, side = np.nonzero(~masks[region[:, None], neighbours] | (neighbours < 0))
        region, cell, beyond = region[rim], cell[rim], neighbours[rim, side]
        return cls(
            region,
            cell,
            beyond,
            beyond < 0,
            np.log(cells.widths[beyond] / cells.widths[cell]) * (beyond >= 0),
        )

    def mean(self, values: Array) -> Array:
        return np.bincount(self.region, values) / np.bincount(self.region)

    def cut_off(self) -> Array:
        """The share of each outline that meets the image's edge or something nearer."""
        return self.mean(self.at_border | (self.depth_step < -DEPTH_EDGE))
