"""Where walls were seen, and whether the camera has passed through a gap in one."""

from collections.abc import Sequence

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.poses import transform
from scene_describer.core.scene import Scene
from scene_describer.mapping.keyframe import MAX_RANGE, FeatureImage, Keyframe

_ON_WALL = 0.08  # Metres from its plane.
_STRIP = 0.1  # Metres along a wall.
_MIN_HEIGHT = 0.4  # Metres of a strip that must be wall. The floor under a doorway crosses the plane too.
_MAX_WIDTH = 1.7  # Metres. A wider gap joins two parts of one room.
_THICKNESS = 0.2  # Metres, of a wall and of the error in its place.
_PAST = 0.5  # Metres beyond a doorway, so that standing in it changes nothing.


def wall_stretches(scene: Scene, image: FeatureImage) -> Array:
    """(n, 2, 3): the ends of each unbroken stretch of the scene's walls, in the optical frame."""
    points = image.points[::2, ::2].reshape(-1, 3)
    points, up, stretches = points[(points[:, 2] > 0) & (points[:, 2] < MAX_RANGE)], np.array(scene.up), []
    for wall in scene.walls:
        normal, along = np.array(wall.normal), np.cross(wall.normal, up)
        near = points[np.abs(points @ normal + wall.distance) < _ON_WALL]
        places = np.floor(np.column_stack([near @ along, near @ up]) / _STRIP).astype(int)
        strips, heights = np.unique(np.unique(places, axis=0)[:, 0], return_counts=True)
        strips = strips[heights * _STRIP >= _MIN_HEIGHT]
        for run in np.split(strips, np.flatnonzero(np.diff(strips) > 2) + 1):
            if len(run):
                stretches.append(np.outer((run[0], run[-1] + 1), along * _STRIP) - normal * wall.distance)
    return np.reshape(stretches, (-1, 2, 3))


def walls_on_plan(keyframes: Sequence[Keyframe]) -> Array:
    """(n, 2, 2): all their stretches, seen from above."""
    return np.concatenate([np.zeros((0, 2, 3)), *(transform(one.pose, one.walls) for one in keyframes)])[
        ..., :2
    ]


def walled_off(walls: Array, start: Array, end: Array) -> bool:
    """Whether the straight way between two places on the plan crosses a wall."""
    before, after, along = _crossings(walls, start, end)
    return bool(((before * after < 0) & (along > 0) & (along < 1)).any())


def passed_doorway(walls: Array, start: Array, end: Array) -> bool:
    """Whether that way leads through a narrow gap in the line of a wall, and well beyond."""
    before, after, along = _crossings(walls, start, end)
    lengths = np.linalg.norm(walls[:, 1] - walls[:, 0], axis=1)
    beside = np.maximum(-along, along - 1) * lengths
    crossed = (before * after < 0) & (np.abs(after) > _PAST) & (beside > 0) & (beside < _MAX_WIDTH)
    shares = np.linspace(0, 1, 30)[:, None, None]
    points = (walls[:, 0] + shares * (walls[:, 1] - walls[:, 0])).reshape(-1, 2)
    for index in np.flatnonzero(crossed):
        span = walls[index, 1] - walls[index, 0]
        x, y = span / lengths[index]
        sideways, ahead = ((points - walls[index, 0] - along[index] * span) @ ((x, -y), (y, x))).T
        jambs = sideways[np.abs(ahead) < _THICKNESS]
        if jambs[jambs > 0].min(initial=np.inf) - jambs[jambs < 0].max(initial=-np.inf) < _MAX_WIDTH:
            return True
    return False


def _crossings(walls: Array, start: Array, end: Array) -> tuple[Array, Array, Array]:
    """The two places' signed distances from each wall's line, and the share along it where they cross it."""
    spans = walls[:, 1] - walls[:, 0]
    squares = (spans**2).sum(axis=1) + 1e-9
    normals = spans[:, ::-1] * (1, -1) / np.sqrt(squares)[:, None]
    before, after = (((place - walls[:, 0]) * normals).sum(axis=1) for place in (start, end))
    share = before / np.where(before == after, 1.0, before - after)
    crossing = start + share[:, None] * (end - start)
    return before, after, ((crossing - walls[:, 0]) * spans).sum(axis=1) / squares
