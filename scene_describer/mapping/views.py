"""Earlier views of a place. They check the pose, and tell a new object from one that was never looked at."""

from dataclasses import dataclass, field

import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.poses import separation
from scene_describer.mapping.alignment import align, compare, relocalisation_candidates
from scene_describer.mapping.keyframe import FeatureImage, Keyframe

_MAX_VIEWS = 96
_SPACING = 0.35  # Metres of `separation` between views worth keeping.
_RENEW_AFTER = 4.0
"""Seconds after which the same viewpoint is worth keeping again."""
_DETECTION_DELAY = 3.0
"""Seconds for which a new object may stand in view before the parser finds it."""
_PLAINLY_EMPTY = 0.75  # The emptiness at which one view is enough.
_SLIGHT_CONFLICT = 0.04  # The share of surfaces that noise alone puts in conflict.
_SEVERE_CONFLICT = 0.25  # More than moved furniture explains.
_LEVEL = np.cos(np.radians(20))  # A pose that is tilted further from the measured up vector is wrong.


@dataclass(eq=False)
class Views:
    keyframes: list[Keyframe] = field(default_factory=list)
    """Oldest first."""
    _searches: int = field(default=0, init=False)

    def add(self, view: Keyframe) -> None:
        recent = (kept for kept in self.keyframes if view.time - kept.time < _RENEW_AFTER)
        if any(separation(kept.pose, view.pose) < _SPACING for kept in recent):
            return
        self.keyframes.append(view)
        if len(self.keyframes) > _MAX_VIEWS:
            self.keyframes.pop(self._most_redundant())

    def checked_pose(self, image: FeatureImage, pose: Array, up: Vector) -> Array | None:
        """The pose, corrected if earlier views disagree with it; None if they contradict it beyond repair."""
        nearest = sorted(
            self.keyframes, key=lambda kept: (separation(kept.pose, pose) // _SPACING, -kept.time)
        )
        oldest = sorted(nearest[:12], key=lambda kept: kept.time)[:1]  # From before any passing obstacle.
        checks = [
            (compare(image, kept.image, kept.to_camera @ pose), kept)
            for kept in dict.fromkeys(nearest[:2] + oldest)
        ]
        checks = [(check, kept) for check, kept in checks if check.tested > 0.2]
        if not checks:  # Either nobody has looked this way yet, or the fixed frame has jumped.
            recognised = self.recognise(image)
            if recognised is None and pose[2, :3] @ up > _LEVEL:
                return pose
            return recognised
        check, kept = min(checks, key=lambda pair: -pair[0].quality)
        if check.conflict < _SLIGHT_CONFLICT and check.likeness > 0.5:
            return pose
        found = align(image, kept.image, check.motion)
        if found:
            return kept.pose @ found.motion if found.likeness > check.likeness + 0.03 else pose
        # Brightness may differ because the light has, but then the shapes must agree all the better.
        tolerance = _SEVERE_CONFLICT if check.likeness > 0.5 else _SEVERE_CONFLICT / 2
        return pose if check.conflict < tolerance else self.recognise(image)

    def recognise(self, image: FeatureImage) -> Array | None:
        """The pose, from the images alone. Tries the views that look most alike, and two more in turn."""
        if not self.keyframes:
            return None
        self._searches += 1
        for kept in relocalisation_candidates(image, self.keyframes, 2, self._searches):
            if found := align(image, kept.image):
                return kept.pose @ found.motion
        return None

    def saw_empty(self, surface: Array, before: float, strictly: bool) -> bool:
        """Whether the place of these points was empty when it was last looked at, before a given time.

        Unless `strictly`, one view in which it was mostly empty will do where there is no other.
        """
        suspected = False
        for kept in reversed(self.keyframes):
            if kept.time >= before:
                continue
            probe = kept.image.probe(surface, kept.to_camera)
            if not probe.conclusive:
                continue
            # A slightly wrong pose can make half of a thin object miss, so that needs a second view.
            if probe.emptiness > (0.5 if suspected else _PLAINLY_EMPTY):
                return True
            if probe.emptiness > 0.5:
                suspected = True
            elif kept.time < before - _DETECTION_DELAY:
                return False
        return suspected and not strictly

    def _most_redundant(self) -> int:
        """The index of the view that a later one replaces best. The newest few are always kept."""
        places = np.array([[*kept.pose[:3, 3], *(2 * kept.pose[:3, 2])] for kept in self.keyframes])
        gaps = np.linalg.norm(places[:, None] - places[None], axis=-1)
        gaps[np.tril_indices(len(places))] = np.inf
        return int(np.maximum(gaps.min(axis=1), _SPACING / 2)[: -_MAX_VIEWS // 4].argmin())
