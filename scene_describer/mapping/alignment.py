"""The motion between two images: ORB features or a guess find it, and all pixels refine and test it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.poses import transform
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.pose_graph import Motion
from scene_describer.mapping.refinement import Matches, refine

_MIN_INLIERS = 12  # Matched features. Fewer may agree by chance.
_SURE_INLIERS = 30
_MIN_OVERLAP = 0.2  # The least share of surfaces that constrains a motion.
_MIN_LIKENESS = 0.7  # The correlation of brightness; shape alone cannot tell one wall from another.
_MAX_CONFLICT = 0.2  # The share of surfaces that may have moved between two images.
_CLEAN_QUALITY = 0.85
_PAN_SIZE = (40, 30)
_VAGUE = np.eye(6) / 0.3**2  # The information of a motion that the images leave free.
_RESIDUAL_COVARIANCE = np.diag([0.002**2] * 3 + [0.003**2] * 3)
"""Radians and metres: the errors of calibration and a rolling shutter, which no number of pixels lessens."""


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
    covariance: Array = field(default_factory=lambda: np.linalg.inv(_VAGUE))
    """6x6, of the turn and the travel in the reference's frame."""
    features: int = 0
    """How many matched features agree with it."""

    @property
    def measured(self) -> Motion:
        return Motion(self.motion, self.covariance)

    @property
    def convincing(self) -> bool:
        # Many agreeing features excuse more conflict, which a large moved object also causes.
        tolerance = _MAX_CONFLICT * (2 if self.features >= _SURE_INLIERS else 1)
        fits = self.overlap > _MIN_OVERLAP and self.likeness > _MIN_LIKENESS and self.conflict < tolerance
        return fits or self.only_obstructed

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
    likeness = correlation(brightness[indices[shared]], reference.gray[rows[shared], columns[shared]])
    tested = max(forward.tested, backward.tested)
    mutual, conflict = sorted(probe.empty / max(tested, 1e-6) for probe in (forward, backward))
    return Alignment(motion, forward.solid, tested, conflict, mutual, likeness)


def refined(
    image: FeatureImage,
    reference: FeatureImage,
    start: Array,
    matches: Matches | None = None,
    near: bool = False,
) -> Alignment:
    """The best motion in the neighbourhood of `start`, however poor it is."""
    motion, information = refine(image, reference, start, matches, near=near)
    covariance = np.linalg.inv(information + _VAGUE) + _RESIDUAL_COVARIANCE
    return replace(
        compare(image, reference, motion),
        covariance=covariance,
        features=len(matches.points) if matches else 0,
    )


def align(image: FeatureImage, reference: FeatureImage, *guesses: Array) -> Alignment | None:
    """The motion, if one is convincing. Without a guess, only features can find it."""
    candidates = []
    for start, matches in _starts(image, reference, guesses):
        found = refined(image, reference, start, matches)
        if found.convincing and (guesses or found.features >= _SURE_INLIERS or found.clean):
            candidates.append(found)
            if found.clean:
                break
    return max(candidates, key=lambda found: found.quality, default=None)


def _starts(
    image: FeatureImage, reference: FeatureImage, guesses: Sequence[Array]
) -> Iterator[tuple[Array, Matches | None]]:
    yield from _match_features(image, reference)
    yield from ((guess, None) for guess in guesses)
    if guesses:
        yield from ((turned, None) for turned in _panned(image, reference, guesses[-1]))


def _panned(image: FeatureImage, reference: FeatureImage, guess: Array) -> Iterator[Array]:
    """The turn that lays the image's middle, or a side of it, on the reference. Blur does not spoil it."""
    ours, theirs = (
        cv2.resize(one.gray, _PAN_SIZE, interpolation=cv2.INTER_AREA) for one in (image, reference)
    )
    camera, (width, height) = image.camera.resized(*_PAN_SIZE), _PAN_SIZE
    top, size = height // 5, np.array([width // 2, 3 * height // 5])
    shifts = []
    for left in (0, width // 4, width // 2):
        scores = cv2.matchTemplate(
            theirs, ours[top : top + size[1], left : left + size[0]], cv2.TM_CCOEFF_NORMED
        )
        _, score, _, corner = cv2.minMaxLoc(scores)
        shifts.append((score, (left, top), corner))
    for _, *corners in sorted(shifts, reverse=True)[:2]:
        here, there = (camera.rays[y + size[1] // 2, x + size[0] // 2].astype(float) for x, y in corners)
        here = guess[:3, :3] @ here
        turned = guess.copy()
        axis = np.cross(here, there) / (np.linalg.norm(here) * np.linalg.norm(there))
        turned[:3, :3] = cv2.Rodrigues(axis)[0] @ guess[:3, :3]
        yield turned


def relocalisation_candidates(
    image: FeatureImage, keyframes: Sequence[Keyframe], alike: int, attempt: int
) -> list[Keyframe]:
    """So many keyframes that look most `alike`, and two more that change with each `attempt`."""
    ranked = sorted(keyframes, key=lambda keyframe: -_resemblance(image, keyframe.image))
    in_turn = [keyframes[(2 * attempt + step) % len(keyframes)] for step in (0, 1)]
    return list(dict.fromkeys(ranked[:alike] + in_turn))


def _resemblance(first: FeatureImage, second: FeatureImage) -> float:
    return correlation(
        *(cv2.resize(one.gray, (16, 12), interpolation=cv2.INTER_AREA) for one in (first, second))
    )


def correlation(first: Array, second: Array) -> float:
    if first.size < 20:
        return 0.0
    one, other = (values.ravel() - values.mean() for values in (first, second))
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) + 1e-9))


def _match_features(image: FeatureImage, reference: FeatureImage) -> list[tuple[Array, Matches]]:
    """Rough motions from the features' points and from their pixels, with the features that agree."""
    if min(len(image.corners), len(reference.corners)) < _MIN_INLIERS:
        return []
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(image.descriptors, reference.descriptors)
    pairs = np.array([(match.queryIdx, match.trainIdx) for match in matches if match.distance < 64])
    if len(pairs) < _MIN_INLIERS:
        return []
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
        return []
    by_pixels = np.eye(4)
    by_pixels[:3, :3], by_pixels[:3, 3] = cv2.Rodrigues(rotation)[0], translation.ravel()
    # Far pixels alone cannot tell a turn from a step sideways, so the points are tried first.
    ours, theirs = pairs[inliers.ravel().astype(int)].T
    agreed = Matches(image.corners[ours], reference.corners[theirs])
    by_points = _fit_motion(agreed.points, agreed.reference_points)
    return [(motion, agreed) for motion in (by_points, by_pixels) if np.isfinite(motion).all()]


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
