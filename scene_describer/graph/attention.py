"""Bounds the work on a large map, since relations grow with the square of the objects."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Scene, SceneObject, Visibility

MOST_RELATED = 150
"""As many objects as the fullest ordinary rooms have."""
_NEIGHBOURS = 8


def most_relevant(objects: Sequence[SceneObject], first: Sequence[SceneObject] = ()) -> list[SceneObject]:
    """At most `MOST_RELATED`, in their own order: `first`, their neighbours, what is in view, the nearest."""
    if len(objects) <= MOST_RELATED:
        return list(objects)
    spots = _spots(objects)
    doubtful = np.array([one.doubtful for one in objects])
    unseen = np.array([one.visibility is not Visibility.VISIBLE for one in objects])
    rank = np.full(len(objects), 2 * MOST_RELATED)
    rows, first = {one.id: row for row, one in enumerate(objects)}, first[: MOST_RELATED // 2]
    for place, spot in enumerate(_spots(first[: MOST_RELATED // (2 * _NEIGHBOURS)])):
        around = np.argpartition(np.square(spots - spot).sum(axis=1), _NEIGHBOURS)[:_NEIGHBOURS]
        rank[around] = np.minimum(rank[around], place + 1)
    rank[[rows[one.id] for one in first]] = 0
    order = np.lexsort((np.square(spots).sum(axis=1), unseen, doubtful, rank))
    return [objects[row] for row in np.sort(order[:MOST_RELATED])]


def attended(scene: Scene, first: Sequence[SceneObject] = ()) -> Scene:
    """The very same scene, unless it is a large one."""
    if len(scene.objects) <= MOST_RELATED:
        return scene
    return replace(scene, objects=tuple(most_relevant(scene.objects, first)))


def nearest_first(objects: Sequence[SceneObject], spot: Sequence[float] = (0, 0, 0)) -> list[SceneObject]:
    """By their centres, to the camera unless a `spot` is given."""
    return [objects[row] for row in np.argsort(np.square(_spots(objects) - spot).sum(axis=1), kind="stable")]


def _spots(objects: Sequence[SceneObject]) -> Array:
    return np.array([one.cuboid.center for one in objects]).reshape(-1, 3)
