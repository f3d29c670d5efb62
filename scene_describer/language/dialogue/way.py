"""What is in the way, by the objects and walls that were measured. The way is never called clear."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import SceneObject
from scene_describer.graph.measurements import centers, inward_normals
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Situation
from scene_describer.language.tree import Tree, Word, node

_LOOK_AHEAD = 3.0
_WALKING_HALF_WIDTH, _REACHING_HALF_WIDTH = 0.4, 0.1
_HEADROOM = 2.0
_AT_THE_SUPPORT = 1.0
"""Metres. From this near a table, the way to a thing on it is that of a hand, and not of the feet."""
_POINTS_PER_SIDE = 24


def obstacles(situation: Situation, goal: SceneObject | None = None) -> Reply:
    """The first thing on the straight line to a goal, or else straight ahead."""
    placement, on = situation.placement, situation.relations["on-top-of"].strictly
    rugs = situation.mask(one.kind.is_a("rug") for one in situation.objects)
    solid = situation.likely & ~rugs & (placement.elevations < _HEADROOM)
    heading, length, half_width = 1j, _LOOK_AHEAD, _WALKING_HALF_WIDTH
    standing = on[:, situation.likely & ~rugs].sum(axis=1) == 0
    if goal:
        row = situation.index(goal)
        heading, length = np.exp(1j * np.angle(centers(situation.boxes)[row])), situation.ranges[row]
        solid &= ~on[row] & ~on[:, row] & (np.arange(len(solid)) != row)
        if (situation.ranges[on[row] & ~rugs] < _AT_THE_SUPPORT).any():
            half_width, standing = _REACHING_HALF_WIDTH, situation.boxes.top > situation.boxes.bottom[row]
    distances = np.where(solid & standing, _distances_along(situation, heading, half_width), np.inf)
    approach = -(inward_normals(situation.scene) / heading).real
    walls = [
        wall.distance / rate for wall, rate in zip(situation.scene.walls, approach, strict=True) if rate > 0
    ]
    # What stands against a wall is not behind it, whatever the small errors of both say.
    first = min(distances.min(initial=np.inf), *(walls if goal is None else ()), np.inf)
    if first >= length:
        said = node("way-there-unknown" if goal else "way-unknown")
        return Reply([said], status=Status.ANSWERED if goal else Status.NOT_SEEN)
    blocking = situation.members((distances < min(first + _WALKING_HALF_WIDTH, length)) & situation.sure)
    unnamed = "something" if first in distances else "a wall"
    what: Tree = wording.introduced(blocking) if blocking else Word(unnamed)
    tree = node("in-the-way", what, Word(situation.listener.distance(first)))
    return Reply([tree], [wording.answer_word(group[0]) for group in wording.by_name(blocking)], blocking)


def _distances_along(situation: Situation, heading: complex, half_width: float) -> Array:
    """How far along a corridor from the camera each footprint begins; infinite if it is outside."""
    corners = situation.footprints / heading
    shares = np.linspace(0, 1, _POINTS_PER_SIDE)[:, None, None]
    outline = shares * corners + (1 - shares) * np.roll(corners, 1, axis=1)
    inside = (np.abs(outline.imag) < half_width) & (outline.real > 0)
    distances = np.where(inside, outline.real, np.inf).min(axis=(0, 2), initial=np.inf)
    return np.where((situation.ranges == 0) & np.isfinite(distances), 0, distances)
