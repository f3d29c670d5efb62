"""One registered colour and depth pair."""

from dataclasses import dataclass

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.camera import Camera
from scene_describer.core.detection import Detection


@dataclass(frozen=True, eq=False)
class Frame:
    color: Array
    """(height, width, 3) uint8, RGB."""
    depth: Array
    """(height, width) float32 metres along z, registered to the colour; 0 where nothing was measured."""
    camera: Camera
    name: str = ""
    stamp: float | None = None
    """Seconds. A frame without a stamp is a still and is never tracked."""
    up_hint: Vector | None = None
    """Up according to an IMU or TF. It is checked against the depth before it is used."""
    pose: Array | None = None
    """The recording's own 4x4 transform from the optical frame to a fixed one; NaN where it lost track."""
    depth_scale: float | None = None
    """The units per metre that the depth was read with, so that a better number can be suggested."""
    detections: tuple[Detection, ...] = ()
    """What the user's own detector found in it."""
