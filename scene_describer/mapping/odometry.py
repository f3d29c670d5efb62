"""The pose of a bare camera, from its images alone."""

import threading
import time
from collections import deque

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.poses import separation
from scene_describer.mapping.alignment import Alignment, align, resemblance
from scene_describer.mapping.keyframe import Keyframe, Snapshot
from scene_describer.mapping.stillness import Glance

_MAX_KEYFRAMES = 80
_KEYFRAME_SPACING = 0.45
_KEYFRAME_OVERLAP = 0.6
_DRIFT_COST = 0.15
_MIN_SAMPLES = 200
_RESTART_AFTER = 3.0
_MAX_RATE = 10.0


class Odometry:
    """Its fixed frame is the optical frame of the first usable image. Thread-safe.

    Each frame is aligned to the nearest keyframe, so drift does not grow while the camera stays in one place.
    When lost, it searches its keyframes; after three seconds of that it goes on from the last known pose.
    """

    def __init__(self, budget: float = 0.15) -> None:
        """`budget` is the share of one core that `follow` may use."""
        self._budget = budget
        self._lock = threading.Lock()
        self._keyframes: list[Keyframe] = []
        """Least recently used first."""
        self._latest: Keyframe | None = None
        self._glance: Glance | None = None
        self._answers: deque[tuple[float | None, Array | None]] = deque(maxlen=64)
        self._lost_at: float | None = None
        self._searches = 0
        self._resting_until = 0.0

    @property
    def lost(self) -> bool:
        return self._lost_at is not None

    def follow(self, frame: Frame) -> Array | None:
        """Like `pose`, but skips the frame, giving None, when that is needed to keep within the budget."""
        started = time.monotonic()
        if started < self._resting_until:
            return None
        pose = self.pose(frame)
        cost = min(time.monotonic() - started, 0.05)  # Loading Open3D must not earn a long rest.
        self._resting_until = started + max(cost / self._budget, 1 / _MAX_RATE)
        return pose

    def pose(self, frame: Frame) -> Array | None:
        with self._lock:
            for stamp, pose in self._answers:
                if stamp is not None and stamp == frame.stamp and pose is not None:
                    return pose
            pose = self._estimate(frame)
            self._answers.append((frame.stamp, pose))
            return pose

    def _estimate(self, frame: Frame) -> Array | None:
        glance = Glance.of(frame)
        if self._latest and self._glance and not self.lost and not glance.differs_from(self._glance):
            return self._latest.pose
        snapshot, now = Snapshot.of(frame), frame.stamp or 0.0
        usable = len(snapshot.samples[0]) >= _MIN_SAMPLES
        pose = self._locate(snapshot) if usable else None
        if pose is None:
            if self._lost_at is None or now < self._lost_at:
                self._lost_at = now
            if not usable or (self._latest and now - self._lost_at < _RESTART_AFTER):
                return None
            pose = self._latest.pose if self._latest else np.eye(4)
            self._keyframes = [Keyframe(snapshot, pose)]
        self._latest, self._glance, self._lost_at = Keyframe(snapshot, pose), glance, None
        return pose

    def _locate(self, snapshot: Snapshot) -> Array | None:
        if self._latest is None:
            return None
        last = self._latest.pose
        nearest = min(self._keyframes, key=lambda keyframe: separation(keyframe.pose, last))
        options: list[tuple[Alignment, Keyframe]] = []
        for reference in (nearest,) if nearest.snapshot is self._latest.snapshot else (nearest, self._latest):
            if found := align(snapshot, reference.snapshot, reference.to_camera @ last):
                options.append((found, reference))
                if found.clean:
                    break
        if not options:
            options = [
                (found, one) for one in self._search(snapshot) if (found := align(snapshot, one.snapshot))
            ]
        if not options:
            return None
        # A keyframe is preferred, because errors add up from one frame to the next.
        best, reference = max(
            options, key=lambda pair: pair[0].quality - _DRIFT_COST * (pair[1] is self._latest)
        )
        pose = reference.pose @ best.motion
        self._keep(Keyframe(snapshot, pose), reference, best.overlap)
        return pose

    def _search(self, snapshot: Snapshot) -> list[Keyframe]:
        """The keyframe that looks most alike, and two more in turn."""
        self._searches += 2
        in_turn = (self._keyframes[(self._searches + step) % len(self._keyframes)] for step in (0, 1))
        alike = max(self._keyframes, key=lambda keyframe: resemblance(snapshot, keyframe.snapshot))
        return list(dict.fromkeys([alike, *in_turn]))

    def _keep(self, current: Keyframe, reference: Keyframe, overlap: float) -> None:
        if reference in self._keyframes:
            self._keyframes.remove(reference)
            self._keyframes.append(reference)
        gap = min(separation(keyframe.pose, current.pose) for keyframe in self._keyframes)
        outdated = reference is self._latest or overlap < _KEYFRAME_OVERLAP
        if gap > _KEYFRAME_SPACING or (outdated and gap >= separation(reference.pose, current.pose)):
            self._keyframes = [*self._keyframes[1 - _MAX_KEYFRAMES :], current]
