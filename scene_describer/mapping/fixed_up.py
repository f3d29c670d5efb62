"""Carries the up vector from frame to frame, since the z of a pose's fixed frame may point anywhere."""

from collections import deque

import numpy as np

from scene_describer.core.arrays import Array, Vector, as_vector
from scene_describer.core.scene import Scene, View

_MIN_FRAMES = 3  # The first are judged on their own, so that one wrong frame does not mislead the rest.
_MAX_FRAMES = 9  # Few enough to follow odometry's drift, and to recover soon after the fixed frame jumps.


class FixedUp:
    """Up in the fixed frame, by the consensus of recent frames."""

    def __init__(self) -> None:
        self._ups: deque[Array] = deque(maxlen=_MAX_FRAMES)

    def hint(self, pose: Array | None) -> Vector | None:
        """Up in the optical frame of a camera with this pose."""
        if pose is None or len(self._ups) < _MIN_FRAMES or not np.isfinite(pose).all():
            return None
        ups = np.array(self._ups)
        medoid = ups[np.linalg.norm(ups[:, None] - ups, axis=2).sum(axis=1).argmin()]
        return as_vector(medoid @ pose[:3, :3])

    def add(self, scene: Scene) -> None:
        if scene.camera_pose is not None and scene.view is View.CLEAR:
            self._ups.append(scene.camera_pose[:3, :3] @ scene.up)
