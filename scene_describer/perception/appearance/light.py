"""The light that a frame was taken in, as far as the image tells."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array

_DIM_LEVEL = 0.25
"""Of full scale. If even the image's highlights are darker, its colours are mostly noise."""
_MIN_VARIETY = 0.012
"""Of full scale: how far the most colourful pixels must lie from being shades of one colour."""
_CLIPPED = 0.98


@dataclass(frozen=True, eq=False)
class Light:
    tint: Array
    """The colour of a white thing, as RGB with a mean of 1."""
    level: float
    """How bright a white thing is, as a share of full scale."""

    @classmethod
    def of(cls, rgb: Array, shell: Array) -> "Light":
        """From (n, 3) colours in 0 to 1, and each one's probability of being wall or ceiling.

        Those are usually near white, and so is whatever else is bright and pale.
        """
        channels = rgb.T.copy()
        brightest = channels.max(axis=0)
        saturation = 1 - channels.min(axis=0) / (brightest + 1e-3)
        weights = (shell + 0.15) * brightest**2 * (brightest < _CLIPPED) * np.exp(-4 * saturation) + 1e-6
        white = weights @ rgb / weights.sum() + 1e-3
        return cls(white / white.mean(), float(white.mean()))


def cell_colors(color: Array, shape: tuple[int, int]) -> Array:
    """(cells, 3) in 0 to 1."""
    small = cv2.resize(color, (shape[1] * 4, shape[0] * 4))
    cells = cv2.resize(small, shape[::-1], interpolation=cv2.INTER_AREA)
    return cells.reshape(-1, 3).astype(np.float32) / 255


def shows_colors(rgb: Array) -> bool:
    """False in dim light, and for a gray or infrared image, even one that is tinted."""
    # A lamp, a window or a white border is clipped however dark the room is.
    rgb = rgb[rgb.max(axis=1) < _CLIPPED]
    if not len(rgb) or np.quantile(rgb.max(axis=1), 0.95) < _DIM_LEVEL:
        return False
    shade = rgb.sum(axis=0) / np.linalg.norm(rgb.sum(axis=0))
    off_shade = np.linalg.norm(rgb - np.outer(rgb @ shade, shade), axis=1)
    return bool(np.quantile(off_shade, 0.998) >= _MIN_VARIETY)
