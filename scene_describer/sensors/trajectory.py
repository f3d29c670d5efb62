"""Poses at known times, and between them."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array

MAX_LAG = 0.1  # Seconds from a moment to a lone pose that may stand for it.


def blended(first: Array, second: Array, share: float) -> Array:
    """The 4x4 pose that lies a share of the way from one to another."""
    turn = cv2.Rodrigues(first[:3, :3].T @ second[:3, :3])[0]
    pose = (1 - share) * first + share * second
    pose[:3, :3] = first[:3, :3] @ cv2.Rodrigues(share * turn)[0]
    return pose


def neighbours(stamps: Array, stamp: float, max_gap: float) -> tuple[int, int, float] | None:
    """The rows of sorted stamps around a moment, and its share of the way between them.

    Across a gap of over `max_gap` seconds, or beyond the ends, only a close one will do, and is given twice.
    """
    after = int(stamps.searchsorted(stamp))
    if 0 < after < len(stamps) and (gap := stamps[after] - stamps[after - 1]) <= max_gap:
        return after - 1, after, float((stamp - stamps[after - 1]) / gap)
    rows = [
        row for row in (after - 1, after) if 0 <= row < len(stamps) and abs(stamps[row] - stamp) <= MAX_LAG
    ]
    nearest = min(rows, key=lambda row: abs(stamps[row] - stamp), default=None)
    return None if nearest is None else (nearest, nearest, 0.0)


def no_pose() -> Array:
    """How a frame says that its recording lost track."""
    return np.full((4, 4), np.nan)
