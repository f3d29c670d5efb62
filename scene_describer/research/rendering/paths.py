"""How the camera moves."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from scene_describer.core.arrays import Array

CameraPath = Callable[[float], Array]
"""The pose at a time."""

_OPTICAL_TO_UPRIGHT = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def sway(period: float) -> CameraPath:
    """A small closed loop in front of the back wall, so that a recording of one period can be repeated."""

    def pose(time: float) -> Array:
        phase = 2 * np.pi * time / period
        sine, cosine = np.sin(phase), np.cos(phase)
        position = 2.9 + 0.16 * sine, 0.85 + 0.08 * cosine, 1.35 + 0.02 * sine
        return _pose(np.array([*position, -12 + cosine, sine, 3.5 + 4 * sine]))

    return pose


def wander(seed: int) -> CameraPath:
    """Pans to and fro across the room while drifting about, by hand, and never repeats itself."""
    random = np.random.default_rng(seed)
    middle = np.array([2.5, 0.85, 1.35, -16, 0, 0])
    reaches = np.array([[0.5, 0.3, 0.08, 3, 1.5, 36], [0.06, 0.05, 0.02, 1.5, 1, 5]])
    periods = np.array([random.uniform(17, 29, 6), random.uniform(3, 7, 6)])
    phases = random.uniform(0, 2 * np.pi, (2, 6))
    return lambda time: _pose(middle + (reaches * np.sin(2 * np.pi * time / periods + phases)).sum(axis=0))


def through(stops: Mapping[float, Sequence[float]]) -> CameraPath:
    """Smoothly, from rest to rest, through the state (as for `_pose`) that is given for each time."""
    states = CubicSpline([*stops], [*stops.values()], bc_type="clamped")
    return lambda time: _pose(states(time))


def _pose(state: Array) -> Array:
    """From x, y and z, then pitch, roll and yaw in degrees."""
    pitch, roll, yaw = state[3:]
    turn = Rotation.from_euler("yxz", (roll, pitch, yaw), degrees=True).as_matrix()
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = turn @ _OPTICAL_TO_UPRIGHT, state[:3]
    return pose
