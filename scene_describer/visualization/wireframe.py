"""The edges of a cuboid as lines in the image."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.cuboid import EDGES, Cuboid

_NEAR_PLANE = 0.05  # Metres.
_MARGIN = 0.05  # Of the image's side, so that lines run past the border.
_POINTS_ON_A_BENT_EDGE = 8


def image_edges(cuboid: Cuboid, camera: Camera, *, hidden: bool = True) -> list[Array]:
    """An (n, 2) line of pixels for each edge in view, with or without those `hidden` behind the cuboid.

    Edges are cut to the view first: points behind the camera would be mirrored into the image, and a lens
    model folds back on itself outside it.
    """
    planes = _view_planes(camera)
    bent = any(camera.distortion)
    lines = []
    edges = cuboid.corners[np.array(EDGES)]
    for start, end in edges if hidden else edges[_faces_camera(edges, cuboid)]:
        before, after = planes @ (*start, 1), planes @ (*end, 1)
        if ((before < 0) & (after < 0)).any():
            continue
        first = max((a / (a - b) for a, b in zip(before, after, strict=True) if a < 0), default=0.0)
        last = min((a / (a - b) for a, b in zip(before, after, strict=True) if b < 0), default=1.0)
        if first < last:
            steps = np.linspace(first, last, _POINTS_ON_A_BENT_EDGE if bent else 2)
            lines.append(camera.project(start + steps[:, None] * (end - start)))
    return lines


def _faces_camera(edges: Array, cuboid: Cuboid) -> Array:
    """Whether the camera is outside one of the two faces that meet at each edge."""
    half = np.maximum(cuboid.size, 1e-6) / 2
    sides = np.rint((edges.mean(axis=1) - cuboid.center) @ cuboid.axes / half)
    return (sides * (np.negative(cuboid.center) @ cuboid.axes) > half).any(axis=1)


def _view_planes(camera: Camera) -> Array:
    across, down = _MARGIN * camera.width, _MARGIN * camera.height
    return np.array(
        [
            (0, 0, 1, -_NEAR_PLANE),
            (camera.fx, 0, camera.cx + across, 0),
            (-camera.fx, 0, camera.width - camera.cx + across, 0),
            (0, camera.fy, camera.cy + down, 0),
            (0, -camera.fy, camera.height - camera.cy + down, 0),
        ]
    )
