"""The motion between two images: ORB features find it, and Open3D's RGB-D odometry refines it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.poses import separation, transform
from scene_describer.mapping.keyframe import MAX_RANGE, FeatureImage, Keyframe

_MIN_INLIERS = 12  # Matched features. Fewer may agree by chance.
_SURE_INLIERS = 30
_MIN_OVERLAP = 0.2  # The least share of surfaces that constrains a motion.
_MIN_LIKENESS = 0.7  # The correlation of brightness; shape alone cannot tell one wall from another.
_MAX_CONFLICT = 0.2  # The share of surfaces that may have moved between two images.
_CLEAN_QUALITY = 0.85
_MAX_REFINEMENT = 0.3  # Metres of `separation`. A refinement that goes further has diverged.
_ITERATIONS = (6, 3, 2)
"""Coarse to fine."""


@dataclass(frozen=True, eq=False)
class Alignment:
    motion: Array
    """From the image's optical frame to the reference's."""
    overlap: float
    """The share of the image's surfaces that the reference has too."""
    tested: float
    """The share of either's surfaces that the other can test, whichever is greater."""
    conflict: float
    """The share of either's surfaces that the other sees through, among those it can test."""
    mutual_conflict: float
    """The lesser of the two ways. A wrong motion brings conflict both ways, and a new obstacle only one."""
    likeness: float
    """The correlation of brightness over the overlap."""

    @property
    def quality(self) -> float:
        return self.likeness - (self.mutual_conflict if self.only_obstructed else self.conflict)

    @property
    def only_obstructed(self) -> bool:
        return self.mutual_conflict < 0.02 and self.likeness > 0.9 and self.overlap > 0.1

    @property
    def clean(self) -> bool:
        """So good that no other start is worth trying."""
        return self.likeness - self.conflict > _CLEAN_QUALITY


def compare(image: FeatureImage, reference: FeatureImage, motion: Array) -> Alignment:
    """How well a given motion explains two images."""
    points, brightness = image.samples
    forward = reference.probe(points, motion)
    backward = image.probe(reference.samples[0], np.linalg.inv(motion))
    rows, columns, ranges, indices = reference.locate(points, motion)
    shared = np.abs(reference.depth[rows, columns] - ranges) < 0.05 * ranges
    likeness = _correlation(brightness[indices[shared]], reference.gray[rows[shared], columns[shared]])
    tested = max(forward.tested, backward.tested)
    mutual, conflict = sorted(probe.empty / max(tested, 1e-6) for probe in (forward, backward))
    return Alignment(motion, forward.solid, tested, conflict, mutual, likeness)


def align(image: FeatureImage, reference: FeatureImage, guess: Array | None = None) -> Alignment | None:
    """The motion, if one is convincing. Without a guess, only features can find it."""
    matched, inliers = _match_features(image, reference)
    candidates = []
    for start in matched if guess is None else [*matched, guess]:
        found = compare(image, reference, _refine(image, reference, start))
        # Many agreeing features excuse more conflict, which a large moved object also causes.
        tolerance = _MAX_CONFLICT * (2 if start is not guess and inliers >= _SURE_INLIERS else 1)
        fits = found.overlap > _MIN_OVERLAP and found.likeness > _MIN_LIKENESS and found.conflict < tolerance
        if fits or found.only_obstructed:
            candidates.append(found)
            if found.clean:
                break
    return max(candidates, key=lambda found: found.quality, default=None)


def relocalisation_candidates(
    image: FeatureImage, keyframes: Sequence[Keyframe], alike: int, attempt: int
) -> list[Keyframe]:
    """So many keyframes that look most `alike`, and two more that change with each `attempt`."""
    ranked = sorted(keyframes, key=lambda keyframe: -_resemblance(image, keyframe.image))
    in_turn = [keyframes[(2 * attempt + step) % len(keyframes)] for step in (0, 1)]
    return list(dict.fromkeys(ranked[:alike] + in_turn))


def _resemblance(first: FeatureImage, second: FeatureImage) -> float:
    return _correlation(
        *(cv2.resize(one.gray, (16, 12), interpolation=cv2.INTER_AREA) for one in (first, second))
    )


def _correlation(first: Array, second: Array) -> float:
    if first.size < 20 or not first.std() or not second.std():
        return 0.0
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])


def _match_features(image: FeatureImage, reference: FeatureImage) -> tuple[list[Array], int]:
    """Rough motions from the features' points and from their pixels, and how many features agree."""
    if min(len(image.corners), len(reference.corners)) < _MIN_INLIERS:
        return [], 0
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(image.descriptors, reference.descriptors)
    pairs = np.array([(match.queryIdx, match.trainIdx) for match in matches if match.distance < 64])
    if len(pairs) < _MIN_INLIERS:
        return [], 0
    found, rotation, translation, inliers = cv2.solvePnPRansac(
        image.corners[pairs[:, 0]].astype(float),
        reference.camera.project(reference.corners[pairs[:, 1]]),
        reference.camera.matrix,
        np.zeros(4),
        iterationsCount=150,
        reprojectionError=1.5,
        flags=cv2.SOLVEPNP_AP3P,
    )
    if not found or len(inliers) < _MIN_INLIERS:
        return [], 0
    by_pixels = np.eye(4)
    by_pixels[:3, :3], by_pixels[:3, 3] = cv2.Rodrigues(rotation)[0], translation.ravel()
    # Far pixels alone cannot tell a turn from a step sideways, so the points are tried first.
    ours, theirs = pairs[inliers.ravel().astype(int)].T
    by_points = _fit_motion(image.corners[ours], reference.corners[theirs])
    return [motion for motion in (by_points, by_pixels) if np.isfinite(motion).all()], len(inliers)


def _fit_motion(points: Array, targets: Array) -> Array:
    """Kabsch's fit, repeated with less weight on pairs that fit badly, such as corners at a depth edge."""
    motion, weights = np.eye(4), np.ones(len(points))
    for _ in range(5):
        here, there = (np.average(group, axis=0, weights=weights) for group in (points, targets))
        left, _, right = np.linalg.svd((targets - there).T * weights @ (points - here))
        motion[:3, :3] = left * (1, 1, np.linalg.det(left @ right)) @ right
        motion[:3, 3] = there - motion[:3, :3] @ here
        weights = 1 / (0.02**2 + ((transform(motion, points) - targets) ** 2).sum(axis=1))
    return motion


def _refine(image: FeatureImage, reference: FeatureImage, start: Array) -> Array:
    if image.camera != reference.camera:  # Open3D takes one camera for both images.
        return start
    import open3d  # Slow to load, and a robot with good TF may never need it.

    def rgbd(one: FeatureImage) -> Any:
        color = cv2.cvtColor(one.gray, cv2.COLOR_GRAY2RGB)
        return open3d.t.geometry.RGBDImage(*(open3d.t.geometry.Image(image) for image in (color, one.depth)))

    odometry = open3d.t.pipelines.odometry
    try:
        with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
            result = odometry.rgbd_odometry_multi_scale(
                rgbd(image),
                rgbd(reference),
                open3d.core.Tensor.from_numpy(image.camera.matrix),
                open3d.core.Tensor.from_numpy(start),
                depth_scale=1.0,
                depth_max=MAX_RANGE,
                criteria_list=[odometry.OdometryConvergenceCriteria(count) for count in _ITERATIONS],
                method=odometry.Method.Hybrid,
            )
    except RuntimeError:  # The images share too little to constrain the motion.
        return start
    refined = result.transformation.numpy().copy()
    return refined if np.isfinite(refined).all() and separation(refined, start) < _MAX_REFINEMENT else start
