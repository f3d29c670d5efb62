"""A recording whose frames are decoded only when they are wanted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.sensors.depth_units import checked_metres


@dataclass(frozen=True)
class SourceOptions:
    """What the user knows better than the recording."""

    camera: Path | None = None
    depth_scale: float | None = None
    fps: float | None = None
    """Zero makes stills."""
    poses: Path | Literal["auto", "none"] = "auto"
    fixed_frame: str = ""
    """The frame of a bag's TF or odometry in which its poses are wanted."""


@dataclass(frozen=True)
class PendingFrame:
    name: str
    stamp: float | None
    load: Callable[[], Frame]
    """Raises InputError if this frame is broken. The others may still be fine."""


@dataclass(frozen=True)
class Source:
    """Iterate over it for frames, or over `pending()` to skip some and to outlive broken ones."""

    pending: Callable[[], Iterator[PendingFrame]]
    count: int
    """Exact for files, and an upper bound for a bag."""

    def __iter__(self) -> Iterator[Frame]:
        return (frame.load() for frame in self.pending())


def recorded_depth(values: Array, depth_scale: float | None) -> Array:
    """Metres. Unlike a live one, a recorded depth image in which nothing was measured is refused."""
    depth = checked_metres(values, depth_scale)
    if not depth.any():
        raise InputError("the depth image is empty: no pixel holds a distance between 0 and 65 m")
    return depth
