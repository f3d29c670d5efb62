"""Tells a live node which frames it can skip."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame

_GRID = (40, 30)
_SAMPLES_PER_CELL = 4
_CHANGED_CELLS = 3
"""At 640x480 a cell is 16 pixels wide, so three are a mug at 2 m."""
_COLOR_STEP, _NEARNESS_STEP = 18, 0.015  # In 8-bit levels and 1/m: above the noise of a cell's mean.
_SETTLE_TIME = 3.0
"""Seconds of frames that the tracker needs to confirm a change."""


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A frame as a coarse grid of means, in which sensor noise has averaged out."""

    color: Array
    nearness: Array
    """Inverse depth, whose noise is the same at every range; NaN in cells with holes or edges."""
    measured: float

    @classmethod
    def of(cls, frame: Frame) -> "Thumbnail":
        size = (_GRID[0] * _SAMPLES_PER_CELL, _GRID[1] * _SAMPLES_PER_CELL)
        color = cv2.resize(frame.color, size, interpolation=cv2.INTER_LINEAR).astype(np.float32)
        depth = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST)
        nearness = np.divide(1, depth, out=np.full_like(depth, np.nan), where=depth > 0)
        mean = _cell_means(nearness)
        smooth = _cell_means(nearness**2) - mean**2 < 0.02**2
        return cls(_cell_means(color), np.where(smooth, mean, np.nan), np.count_nonzero(depth) / depth.size)

    def differs_from(self, other: "Thumbnail") -> bool:
        gain = (other.color.mean() + 1) / (self.color.mean() + 1)
        # Auto-exposure is no change, but a light that is switched is.
        if not 0.75 < gain < 1 / 0.75 or abs(self.measured - other.measured) > 0.1:
            return True
        recoloured = np.abs(self.color * gain - other.color).max(axis=-1) > _COLOR_STEP
        reshaped = np.abs(self.nearness - other.nearness) > _NEARNESS_STEP
        return int(np.count_nonzero(recoloured | reshaped)) >= _CHANGED_CELLS


class Stillness:
    """Passes a frame that differs from the last changed one, and those of the next few seconds."""

    def __init__(self) -> None:
        self._reference: Thumbnail | None = None
        self._changed_at = self._passed_at = 0.0

    def passes(self, frame: Frame, time: float, refresh: float) -> bool:
        """In a still scene, one frame passes every `refresh` seconds."""
        thumbnail = Thumbnail.of(frame)
        if self._reference is None or time < self._passed_at or thumbnail.differs_from(self._reference):
            self._reference, self._changed_at = thumbnail, time
        if time - self._changed_at > _SETTLE_TIME and time - self._passed_at < refresh:
            return False
        self._passed_at = time
        return True


def _cell_means(image: Array) -> Array:
    return cv2.resize(image, _GRID, interpolation=cv2.INTER_AREA)
