"""The rules that place an object in the room, as the camera sees it."""

from collections.abc import Sequence

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Scene
from scene_describer.graph import labels as kinds
from scene_describer.graph.measurements import bearings, from_walls, inward_normals, ranges

POSITIONS = (
    "corner-of-room",
    "center-of-room",
    "left-of-room",
    "right-of-room",
    "front-of-camera",
    "far-away-from-camera",
)


def find_positions(boxes: Array, labels: Sequence[str], scene: Scene) -> list[tuple[str, ...]]:
    """The positions of each of (n, 7) upright boxes."""
    bearing, distance = bearings(boxes), ranges(boxes)
    inward, from_wall = inward_normals(scene), from_walls(boxes, scene)
    # Something that runs far along a wall, such as a counter, reaches a corner without being in it.
    tucked = (np.abs(from_wall.min(axis=1)) < 0.4) & (from_wall.max(axis=1) < 1.5)
    square = np.abs((inward[:, None] * inward.conj()).real) < 0.5
    corner = (tucked[:, :, None] & tucked[:, None, :] & square).any(axis=(1, 2))

    floor = -scene.camera_height if scene.camera_height else -np.inf
    standing = boxes[:, 2] - boxes[:, 5] / 2 < floor + 0.3
    free = np.array([label not in kinds.ON_WALLS for label in labels], bool) & standing & bool(scene.walls)
    ahead = np.abs(bearing) <= 10
    holds = (
        corner,
        free & (from_wall > 0.8).all(axis=(1, 2)) & (np.abs(bearing) < 15) & (distance > 0.8),
        bearing < -10,
        bearing > 10,
        ahead & (distance <= 3.5),
        distance > 3.5,
    )
    return [
        tuple(position for position, true in zip(POSITIONS, row, strict=True) if true)
        for row in np.column_stack(holds).tolist()
    ]
