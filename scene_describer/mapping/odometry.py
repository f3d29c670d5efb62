"""The pose of a bare camera, from its images alone."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.mapping.alignment import Alignment, align, refined, relocalisation_candidates
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.pose_graph import small_motion, step_of
from scene_describer.mapping.stillness import Thumbnail

_MAX_KEYFRAMES = 8  # Closing longer loops is the map's job.
_KEYFRAME_OVERLAP = 0.65  # A keyframe that shares less of the view no longer serves it.
_DRIFT_COST = 0.1  # In alignment quality: what aligning to the previous frame must gain over the keyframe.
_MIN_SAMPLES = 100  # Of some 1,200. With less depth, nothing can be aligned.
_RESTART_AFTER = 1.0  # Seconds of being lost.
_PREDICTABLE = 0.11  # Seconds in which a camera's speed hardly changes.
_COASTING = 0.5  # Seconds for which its last speed is still the best guess.


class Odometry:
    """Its fixed frame is the optical frame of the first usable image.

    Each frame is aligned to the latest keyframe, so drift does not grow while the camera stays in one place.
    When lost, it searches its few keyframes; after a second of that it goes on from the last known pose.
    """

    def __init__(self) -> None:
        self.restarts = 0
        """How often it has gone on from a guess, so that earlier and later poses are unrelated."""
        self.correction = np.eye(4)
        """What the map has learned of the drift. `pose` does not apply it."""
        self._keyframes: list[Keyframe] = []
        """The one in use is last."""
        self._latest: Keyframe | None = None
        self._velocity = np.zeros(6)
        """Radians and metres a second, in the latest frame."""
        self._thumbnail: Thumbnail | None = None
        self._lost_at: float | None = None
        self._searches = 0

    @property
    def lost(self) -> bool:
        return self._lost_at is not None

    def pose(self, frame: Frame) -> Array | None:
        """From the frame's optical frame to the fixed frame; None while the camera is lost."""
        thumbnail = Thumbnail.of(frame)
        if self._latest and self._thumbnail and not self.lost and not thumbnail.differs_from(self._thumbnail):
            return self._latest.pose
        image, now = FeatureImage.of(frame), frame.stamp or 0.0
        usable = len(image.samples[0]) >= _MIN_SAMPLES
        pose = self._locate(image, self._latest, now) if usable and self._latest else None
        if pose is None:
            if self._lost_at is None or now < self._lost_at:
                self._lost_at = now
            if not usable or (self._latest and now - self._lost_at < _RESTART_AFTER):
                return None
            self.restarts += self._latest is not None
            pose = self._latest.pose if self._latest else np.eye(4)
            self._keyframes = [Keyframe(image, pose)]
        if self._latest and now > self._latest.time:
            self._velocity = step_of(self._latest.to_camera @ pose) / (now - self._latest.time)
        self._latest, self._thumbnail, self._lost_at = Keyframe(image, pose, now), thumbnail, None
        return pose

    def _locate(self, image: FeatureImage, latest: Keyframe, now: float) -> Array | None:
        keyframe, elapsed = self._keyframes[-1], now - latest.time
        step = small_motion(self._velocity * (elapsed if 0 < elapsed < _COASTING else 0.0))
        guesses = (latest.pose @ step, latest.pose)
        options: list[tuple[Alignment, Keyframe]] = []
        if 0 < elapsed < _PREDICTABLE:
            quick = refined(image, keyframe.image, keyframe.to_camera @ guesses[0], near=True)
            options += [(quick, keyframe)] if quick.convincing else []
        for reference in (keyframe,) if keyframe.image is latest.image else (keyframe, latest):
            if any(found.clean for found, _ in options):
                break
            if found := align(image, reference.image, *(reference.to_camera @ guess for guess in guesses)):
                options.append((found, reference))
        if not options:
            self._searches += 1
            candidates = relocalisation_candidates(image, self._keyframes, 1, self._searches)
            options = [(found, one) for one in candidates if (found := align(image, one.image))]
        if not options:
            return None
        # The keyframe is preferred, because errors add up from one frame to the next.
        best, reference = max(options, key=lambda pair: pair[0].quality - _DRIFT_COST * (pair[1] is latest))
        pose = reference.pose @ best.motion
        if reference is not keyframe or best.overlap < _KEYFRAME_OVERLAP:
            self._keyframes = [*self._keyframes[1 - _MAX_KEYFRAMES :], Keyframe(image, pose)]
        return pose
