"""Whether two views prove that a place is filled in one and empty in the other.

The map's poses are not trusted for this: the views are aligned to each other, by what surrounds the place.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree

from scene_describer.core.arrays import Array
from scene_describer.core.poses import separation, transform
from scene_describer.geometry.upright import beyond_sides
from scene_describer.mapping.alignment import correlation, refined
from scene_describer.mapping.keyframe import MAX_RANGE, FeatureImage, Keyframe
from scene_describer.mapping.track import Track

_SURROUNDINGS = (0.06, 0.6)  # Metres outside a box, between which surfaces must line up.
_MIN_SURROUNDING_POINTS = 30
_MAX_SURROUNDING_CONFLICT = 0.2
_MAX_CORRECTION = 0.5  # Metres of `separation`. An alignment that goes further has slipped.
_DEPTH_ERROR = (0.015, 0.006)  # Metres at no range, and more for each square metre of range.
_STANDARD_ERRORS = 3.0
_MIN_UNEXPLAINED, _MIN_POINTS = 0.4, 8  # A share and a number of the points that can be tested.
_WIDE_TURN, _MIN_PIXELS, _WIDE_TURN_ERROR = (20, 60), (8, 80), 0.08
"""Degrees between the views, and pixels and metres. From another side, a thin thing may be edge-on."""
_MAX_HOLES = 0.2  # Of its points. What the depth hardly shows where it is, it may well miss.
_SAME_SURFACE = 0.05  # Of the range.
_SAME_PATTERN, _SAME_SHADE = 0.6, 10  # A correlation of brightness, and a difference in 8-bit levels.


def proves_change(filled: Keyframe, empty: Keyframe, track: Track) -> bool:
    if not (track.is_person or empty.probe(track.box.center[None]).in_view):
        return False  # The little that shows of its place may be a gap in it.
    image, points = filled.image, filled.image.points
    measured = (image.depth > 0) & (image.depth < MAX_RANGE)
    outside = beyond_sides(track.box, transform(filled.pose, points.reshape(-1, 3)))[0].max(axis=1)
    outside = outside.reshape(measured.shape)
    around = np.where(outside < _SURROUNDINGS[0], np.float32(0), image.depth)
    backdrop = FeatureImage(image.gray, around, image.camera, image.corners, image.descriptors)
    guess = empty.to_camera @ filled.pose
    found = refined(backdrop, empty.image, guess)
    if not found.convincing or separation(found.motion, guess) > _MAX_CORRECTION:
        return False
    near = measured & (outside > _SURROUNDINGS[0]) & (outside < _SURROUNDINGS[1])
    beside = empty.image.probe(points[near], found.motion)
    # A person who fills the view hides all that is near them, and is too large for an error to explain.
    alone = beside.solid * beside.count < _MIN_SURROUNDING_POINTS
    if not track.is_person if alone else beside.emptiness > _MAX_SURROUNDING_CONFLICT:
        return False

    own = filled.probe(track.points)
    if own.solid > own.empty and not track.is_person:
        if (image.depth[own.rows, own.columns] == 0).mean() > _MAX_HOLES:
            return False
        pixels = np.unique((own.rows * image.camera.width + own.columns)[own.is_solid])
        pixels = pixels[(measured & (outside < _SURROUNDINGS[0])).ravel()[pixels]]
        pixels = pixels[_is_broad(image.depth, pixels)]
        surface, brightness = points.reshape(-1, 3)[pixels], image.gray.ravel()[pixels]
    else:  # People are cut out of stored views.
        surface, brightness = transform(filled.to_camera, track.points), None
    probe = empty.image.probe(surface, found.motion)
    turn = _angle_between_views(filled, empty, track.box.center)
    seen_through = np.unique((probe.rows * empty.image.camera.width + probe.columns)[probe.is_empty])
    if len(seen_through) < np.interp(turn, _WIDE_TURN, _MIN_PIXELS):
        return False
    if brightness is not None and not alone:
        before = image.gray[near][beside.indices[beside.is_solid]]
        gain = (empty.image.gray[beside.rows, beside.columns][beside.is_solid].mean() + 1) / (
            before.mean() + 1
        )
        if _look_the_same(gain * brightness[probe.indices], empty.image.gray[probe.rows, probe.columns]):
            return False
    vacated = transform(found.motion, surface[probe.indices[probe.is_empty]])
    distance = max(np.median(vacated[:, 2]), np.median(surface[:, 2]))
    tolerance = _DEPTH_ERROR[0] + _DEPTH_ERROR[1] * distance**2
    tolerance += np.interp(turn, _WIDE_TURN, (0, _WIDE_TURN_ERROR))
    tolerance += _STANDARD_ERRORS * found.measured.error_at(vacated.mean(axis=0))
    unexplained = _count_far_from(vacated, empty.image.points[empty.image.depth > 0], tolerance)
    return unexplained >= max(_MIN_POINTS, _MIN_UNEXPLAINED * probe.tested * probe.count)


def _is_broad(depth: Array, pixels: Array) -> Array:
    """Whether half of the 5x5 pixels around each share its depth. A leg or an edge comes and goes."""
    patches = sliding_window_view(np.pad(depth, 2), (5, 5))[np.unravel_index(pixels, depth.shape)]
    middles = patches[:, 2:3, 2:3]
    return (np.abs(patches - middles) < _SAME_SURFACE * middles).mean(axis=(1, 2)) > 0.5


def _angle_between_views(first: Keyframe, second: Keyframe, point: Array) -> float:
    one, other = (point - view.pose[:3, 3] for view in (first, second))
    return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(one, other)), one @ other)))


def _look_the_same(first: Array, second: Array) -> bool:
    """Then the thing is in both pictures, and it is the depth that misses it, as it does what is black."""
    return (
        correlation(first, second) > _SAME_PATTERN or float(np.median(np.abs(first - second))) < _SAME_SHADE
    )


def _count_far_from(points: Array, surfaces: Array, tolerance: float) -> int:
    near = ((surfaces > points.min(axis=0) - tolerance) & (surfaces < points.max(axis=0) + tolerance)).all(
        axis=1
    )
    if not near.any():
        return len(points)
    return int(np.count_nonzero(KDTree(surfaces[near]).query(points)[0] > tolerance))
