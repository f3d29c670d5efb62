"""The pose of a bare camera, from its images alone."""

import threading
import time
from collections import deque

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.poses import separation
from scene_describer.mapping.alignment import Alignment, align, relocalisation_candidates
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.stillness import Thumbnail

_MAX_KEYFRAMES = 80
_KEYFRAME_SPACING = 0.45  # Metres of `separation`, within which alignment is reliable.
_KEYFRAME_OVERLAP = 0.6  # A keyframe that shares less of the view no longer serves it.
_DRIFT_COST = 0.15  # In alignment quality: what aligning to the previous frame must gain over a keyframe.
_MIN_SAMPLES = 200  # Of some 1,200. With less depth, nothing can be aligned.
_RESTART_AFTER = 3.0  # Seconds of being lost.
_MAX_RATE = 10.0  # Hz. A hand-held camera moves little in between.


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
        self._thumbnail: Thumbnail | None = None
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
        """From the frame's optical frame to the fixed frame; None while the camera is lost."""
        with self._lock:
            for stamp, pose in self._answers:
                if stamp is not None and stamp == frame.stamp and pose is not None:
                    return pose
            pose = self._estimate(frame)
            self._answers.append((frame.stamp, pose))
            return pose

    def _estimate(self, frame: Frame) -> Array | None:
        thumbnail = Thumbnail.of(frame)
        if self._latest and self._thumbnail and not self.lost and not thumbnail.differs_from(self._thumbnail):
            return self._latest.pose
        image, now = FeatureImage.of(frame), frame.stamp or 0.0
        usable = len(image.samples[0]) >= _MIN_SAMPLES
        pose = self._locate(image) if usable else None
        if pose is None:
            if self._lost_at is None or now < self._lost_at:
                self._lost_at = now
            if not usable or (self._latest and now - self._lost_at < _RESTART_AFTER):
                return None
            pose = self._latest.pose if self._latest else np.eye(4)
            self._keyframes = [Keyframe(image, pose)]
        self._latest, self._thumbnail, self._lost_at = Keyframe(image, pose), thumbnail, None
        return pose

    def _locate(self, image: FeatureImage) -> Array | None:
        if self._latest is None:
            return None
        last = self._latest.pose
        nearest = min(self._keyframes, key=lambda keyframe: separation(keyframe.pose, last))
        options: list[tuple[Alignment, Keyframe]] = []
        for reference in (nearest,) if nearest.image is self._latest.image else (nearest, self._latest):
            if found := align(image, reference.image, reference.to_camera @ last):
                options.append((found, reference))
                if found.clean:
                    break
        if not options:
            self._searches += 1
            candidates = relocalisation_candidates(image, self._keyframes, 1, self._searches)
            options = [(found, one) for one in candidates if (found := align(image, one.image))]
        if not options:
            return None
        # A keyframe is preferred, because errors add up from one frame to the next.
        best, reference = max(
            options, key=lambda pair: pair[0].quality - _DRIFT_COST * (pair[1] is self._latest)
        )
        pose = reference.pose @ best.motion
        self._keep(Keyframe(image, pose), reference, best.overlap)
        return pose

    def _keep(self, current: Keyframe, reference: Keyframe, overlap: float) -> None:
        if reference in self._keyframes:
            self._keyframes.remove(reference)
            self._keyframes.append(reference)
        gap = min(separation(keyframe.pose, current.pose) for keyframe in self._keyframes)
        outdated = reference is self._latest or overlap < _KEYFRAME_OVERLAP
        if gap > _KEYFRAME_SPACING or (outdated and gap >= separation(reference.pose, current.pose)):
            self._keyframes = [*self._keyframes[1 - _MAX_KEYFRAMES :], current]
