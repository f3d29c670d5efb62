"""The keyframes of a place, linked by measured motions. They locate the camera and close its loops."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.poses import separation, transform
from scene_describer.mapping.alignment import Alignment, align, compare, refined, relocalisation_candidates
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.pose_graph import (
    Link,
    Motion,
    combined,
    drift_from,
    mean_pose,
    optimised,
    step_of,
    without_keyframe,
)

MAX_VIEWS = 300
_SPACING = 0.35  # Metres of `separation` between views worth keeping.
_RENEW_AFTER = 4.0
"""Seconds after which the same viewpoint is worth keeping again."""
_PER_VIEWPOINT = 4  # The oldest holds the map still, and the newest tell what has changed.
_MIN_SHARED = 0.3  # Of a view, for another to be worth aligning to.
_MAX_TURN = np.cos(np.radians(60))  # Seen from further round, surfaces look too different to align.
_RECENT = 8.0  # Seconds. A link to an older view closes a loop.
_DRIFT = (0.004, 0.02)  # Of any source of poses: metres at rest, and more for each metre of `separation`.
_GATE = (0.12, 5.0)  # Metres, and multiples of the drift, beyond which an alignment is a jump.
_FEATURELESS_GATE = (0.08, 2.0)
_TOP_SPEED, _LONGEST_STEP = (2.0, 1.5), 1.0  # Radians and metres a second, and seconds.
_WORTH_CLOSING = 0.06  # Metres of `separation` between two estimates of a pose.
_SEVERE_CONFLICT = 0.25  # More than moved furniture explains.
_LEVEL = np.cos(np.radians(20))  # A pose that is tilted further from the measured up vector is wrong.
_UNKNOWN = Motion.known_to(np.eye(4), 0.02, 0.05)  # The pose beside a memory that has just been loaded.
_SETTLING_VIEWS = (8, 32)  # At these numbers of views the map is levelled, even with no loop to close.


@dataclass(frozen=True, eq=False)
class Fix:
    """Where an image was taken, and by which motions from which keyframes that is known."""

    pose: Array
    motions: dict[int, Motion]
    aligned: bool = False
    """False if it rests on the given pose alone."""
    closes_loop: bool = False
    """Some of the motions disagree with the pose, by more than the keyframes' own errors."""


@dataclass(eq=False)
class Views:
    keyframes: list[Keyframe] = field(default_factory=list)
    """Oldest first."""
    links: list[Link] = field(default_factory=list)
    _tether: tuple[int, Motion] | None = field(default=None, init=False)
    """The latest pose, as a motion from a keyframe."""
    _tethered_at: float = field(default=0.0, init=False)
    _searches: int = field(default=0, init=False)

    @classmethod
    def chained(cls, keyframes: list[Keyframe]) -> "Views":
        """From keyframes whose poses are known, but not how they were measured."""
        steps = (_drifting(one.pose, following.pose) for one, following in pairwise(keyframes))
        return cls(keyframes, [Link(index, index + 1, step) for index, step in enumerate(steps)])

    def locate(self, view: Keyframe, by_odometry: bool) -> Fix | None:
        """Checks and corrects the view's pose. None if the keyframes contradict it beyond repair.

        Our own odometry slips now and then, so a pose of its is overruled sooner than a robot's.
        """
        if not self.keyframes:
            return Fix(view.pose, {})
        start, odometry = self._odometry_to(view.pose)
        drifts = np.hypot(drift_from(start, self.links, len(self.keyframes)), odometry.error_at())
        agreeing: dict[int, Alignment] = {}
        jumps: dict[int, Alignment] = {}
        checks = []
        for index in self._worth_aligning(view, drifts):
            kept = self.keyframes[index]
            guess = kept.to_camera @ view.pose
            found: Alignment | None = refined(view.image, kept.image, guess, near=drifts[index] < 0.03)
            if not (found and found.clean):
                checks.append(compare(view.image, kept.image, guess))
                found = align(view.image, kept.image, guess)
            if found:
                gate = _GATE if found.features or by_odometry else _FEATURELESS_GATE
                near = separation(found.motion, guess) < gate[0] + gate[1] * drifts[index]
                (agreeing if near else jumps)[index] = found
        if agreeing:
            motions = {start: odometry} | {index: found.measured for index, found in agreeing.items()}
            if motions[start].error_at() > odometry.error_at():  # It may have slid along a plain wall.
                motions[start] = combined(motions[start], odometry)
            return self._fused(motions, drifts)
        checks = [check for check in checks if check.tested > 0.2]
        # Brightness may differ because the light has, but then the shapes must agree all the better.
        fits = any(one.conflict < _SEVERE_CONFLICT / (1 if one.likeness > 0.5 else 2) for one in checks)
        given = Fix(view.pose, {start: odometry}) if fits or not checks else None
        # Walls and floors look alike all over, so a likeness elsewhere is no reason to doubt a pose.
        if given and self._is_within_reach(view) and not (jumps and by_odometry):
            return given
        if jumps:
            index, found = max(jumps.items(), key=lambda pair: pair[1].quality)
            better = found.quality > max((check.quality for check in checks), default=0) + 0.3
            if (found.features or by_odometry) and (found.clean or better):
                return self._fix_by(index, found)
        level = view.up is None or view.pose[2, :3] @ view.up > _LEVEL
        return given if fits else self.recognise(view.image) or (given if level else None)

    def recognise(self, image: FeatureImage) -> Fix | None:
        """From the images alone. Tries the views that look most alike, and two more in turn."""
        if not self.keyframes:
            return None
        self._searches += 1
        for kept in relocalisation_candidates(image, self.keyframes, 2, self._searches):
            if found := align(image, kept.image):
                return self._fix_by(self.keyframes.index(kept), found)
        return None

    def add(self, view: Keyframe, fix: Fix) -> tuple[Array, list[tuple[Keyframe, Array]]]:
        """Keeps the view if it is worth it. Gives its pose, and each keyframe that moved with its shift."""
        view, count, moved = replace(view, pose=fix.pose), len(self.keyframes), []
        self._tethered_at = view.time
        beside = np.flatnonzero(self._separations(fix.pose) < _SPACING).tolist()
        if beside and view.time - self.keyframes[beside[-1]].time < _RENEW_AFTER and not fix.closes_loop:
            index, motion = min(fix.motions.items(), key=lambda pair: pair[1].error_at())
            self._tether = index, replace(motion, matrix=self.keyframes[index].to_camera @ fix.pose)
            return fix.pose, []
        self.keyframes.append(view)
        self.links += [Link(index, count, motion) for index, motion in fix.motions.items()]
        if fix.closes_loop or (count in _SETTLING_VIEWS and self._separations(fix.pose).max() > 1):
            moved = self._optimise()
        if len(beside) >= _PER_VIEWPOINT:
            self._drop(beside[1])
        while len(self.keyframes) > MAX_VIEWS:
            self._drop(self._most_redundant())
        self._tether = len(self.keyframes) - 1, Motion.known_to(np.eye(4), 0.0, 0.0)
        return self.keyframes[-1].pose, moved

    def move_to_room(self, room: int, since: float) -> None:
        self.keyframes = [replace(one, room=room) if one.time >= since else one for one in self.keyframes]

    def absorb(self, other: "Views", shift: Array, rooms: Mapping[int, int]) -> None:
        """Takes over the views of a later map, with their poses shifted and their rooms renumbered."""
        count = len(self.keyframes)
        self.keyframes += [
            replace(view, pose=shift @ view.pose, room=rooms.get(view.room, -1)) for view in other.keyframes
        ]
        self.links += [Link(one.reference + count, one.view + count, one.motion) for one in other.links]

    def _is_within_reach(self, view: Keyframe) -> bool:
        """Whether a camera can have got there since its latest view, with no jump of the fixed frame."""
        if self._tether is None:
            return False
        step = step_of(
            np.linalg.solve(self.keyframes[self._tether[0]].pose @ self._tether[1].matrix, view.pose)
        )
        seconds = min(view.time - self._tethered_at, _LONGEST_STEP) + 0.2
        return bool((np.linalg.norm(step.reshape(2, 3), axis=1) < np.multiply(_TOP_SPEED, seconds)).all())

    def _odometry_to(self, pose: Array) -> tuple[int, Motion]:
        index, tether = self._tether or (int(self._separations(pose).argmin()), _UNKNOWN)
        return index, tether @ _drifting(self.keyframes[index].pose @ tether.matrix, pose)

    def _worth_aligning(self, view: Keyframe, drifts: Array) -> list[int]:
        """The keyframe that shares most of the view, the newest that shares enough, and an old one."""
        points = transform(view.pose, view.image.samples[0][::16])
        if not len(points):
            return []
        poses = np.array([kept.pose for kept in self.keyframes])
        local = (points - poses[:, None, :3, 3]) @ poses[:, :3, :3]
        camera, ranges = view.image.camera, local[..., 2:]
        inside = (np.abs(local[..., :2]) < ranges * (camera.cx / camera.fx, camera.cy / camera.fy)).all(
            axis=2
        )
        rays = [points.mean(axis=0) - place for place in (poses[:, :3, 3], view.pose[:3, 3])]
        lengths = [np.linalg.norm(ray, axis=-1) + 1e-6 for ray in rays]
        facing = rays[0] @ rays[1] / (lengths[0] * lengths[1])
        zoom = np.minimum(lengths[0] / lengths[1], lengths[1] / lengths[0])
        shared = (
            inside.mean(axis=1) * np.sqrt(zoom) * np.clip((facing - _MAX_TURN) / (1 - _MAX_TURN), 0, 1) ** 0.5
        )
        usable = shared > _MIN_SHARED
        old = np.array([view.time - kept.time > _RECENT for kept in self.keyframes])
        scores = (shared * ~old, shared * old, shared * old * np.minimum(drifts, 1) * (drifts > 0.02))
        best = [int((score * usable).argmax()) for score in scores if (score * usable).any()]
        return list(dict.fromkeys(best or np.flatnonzero(shared == shared.max())[-1:].tolist()))

    def _fused(self, motions: dict[int, Motion], drifts: Array) -> Fix:
        nearest = min(motions, key=lambda index: np.hypot(drifts[index], motions[index].error_at()))
        estimates = {index: (self.keyframes[index].pose, motion) for index, motion in motions.items()}
        first = self.keyframes[nearest].pose @ motions[nearest].matrix
        close = [
            (pose, motion)
            for pose, motion in estimates.values()
            if separation(pose @ motion.matrix, first) < max(_WORTH_CLOSING, 3 * motion.error_at())
        ]
        return Fix(mean_pose(close), motions, True, len(close) < len(motions))

    def _fix_by(self, index: int, found: Alignment) -> Fix:
        return Fix(self.keyframes[index].pose @ found.motion, {index: found.measured}, True)

    def _optimise(self) -> list[tuple[Keyframe, Array]]:
        before = self.keyframes
        poses = optimised([view.pose for view in before], self.links, [view.up for view in before])
        self.keyframes = [replace(view, pose=pose) for view, pose in zip(before, poses, strict=True)]
        return [(view, pose @ view.to_camera) for view, pose in zip(before, poses, strict=True)]

    def _drop(self, index: int) -> None:
        del self.keyframes[index]
        self.links = without_keyframe(self.links, index)

    def _separations(self, pose: Array) -> Array:
        return np.array([separation(kept.pose, pose) for kept in self.keyframes])

    def _most_redundant(self) -> int:
        """The index of the view that a later one replaces best. The first and the newest are always kept."""
        places = np.array([[*kept.pose[:3, 3], *(2 * kept.pose[:3, 2])] for kept in self.keyframes])
        gaps = np.linalg.norm(places[:, None] - places[None], axis=-1)
        gaps[np.tril_indices(len(places))] = np.inf
        return 1 + int(gaps.min(axis=1)[1 : -MAX_VIEWS // 10].argmin())


def _drifting(start: Array, end: Array) -> Motion:
    """The motion between two poses that an odometry has given."""
    error = _DRIFT[0] + _DRIFT[1] * separation(start, end)
    return Motion.known_to(np.linalg.inv(start) @ end, error / 3, error)
