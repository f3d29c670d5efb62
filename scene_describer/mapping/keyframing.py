"""Which frames the networks run on. It goes by stamps, not by the clock, so a replay chooses the same."""

import cv2
import numpy as np

from scene_describer.core.poses import separation
from scene_describer.mapping.keyframe import MAX_RANGE, FeatureImage, Keyframe

_MIN_INTERVAL = 0.38  # Seconds between keyframes.
_UNSETTLED_INTERVAL = 0.45  # Seconds, while something awaits a second look.
_MOVED = 0.12  # Metres of `separation`.
_MOVED_INTERVAL = 1.5  # Seconds, after which so small a motion is worth another look.
_MAX_AGE = 5.0  # Seconds.
_NEW_SHARE = 0.25  # Of the view, outside the last keyframe's.
_MOTION_PIXELS = 30  # In one piece: half a mug at one metre.
_LIGHT_STEP, _DEPTH_STEP = 2.0, 3.0  # Factors, of the brightness and of the measured area.


def is_due(view: Keyframe, last: Keyframe, unsettled: bool) -> bool:
    """Whether to parse a view, given the last that was parsed. Both are in the map's frame."""
    elapsed = view.time - last.time
    if elapsed <= 0 or view.image.camera != last.image.camera or _is_blinded(view.image, last.image):
        return True
    if elapsed < _MIN_INTERVAL:
        return False
    moved = separation(view.pose, last.pose) > _MOVED
    if elapsed >= (_UNSETTLED_INTERVAL if unsettled else _MOVED_INTERVAL if moved else _MAX_AGE):
        return True
    shared = last.image.probe(view.image.samples[0], last.to_camera @ view.pose).in_view
    return shared < 1 - _NEW_SHARE or shows_motion(view, last)


def shows_motion(view: Keyframe, other: Keyframe) -> bool:
    """Whether either view has a surface where the other sees through."""
    for one, two in ((view, other), (other, view)):
        depth = one.image.depth[::2, ::2]
        usable = np.flatnonzero((depth > 0) & (depth < MAX_RANGE))
        probe = two.image.probe(one.image.points[::2, ::2].reshape(-1, 3)[usable], two.to_camera @ one.pose)
        changed = np.zeros(depth.size, np.uint8)
        changed[usable[probe.indices[probe.is_empty]]] = 1
        # An error of the pose shows as thin lines along the edges of things.
        thick = cv2.morphologyEx(changed.reshape(depth.shape), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        areas = cv2.connectedComponentsWithStats(thick)[2][1:, cv2.CC_STAT_AREA]
        if 4 * areas.max(initial=0) >= _MOTION_PIXELS:
            return True
    return False


def _is_blinded(image: FeatureImage, last: FeatureImage) -> bool:
    dimmed = (last.gray.mean() + 1) / (image.gray.mean() + 1)
    return bool(dimmed > _LIGHT_STEP or len(last.samples[0]) > _DEPTH_STEP * len(image.samples[0]))
