"""Coloured points and cuboids as one PLY file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.cuboid import EDGES, Cuboid
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.visualization.overlay import drawn_objects
from scene_describer.visualization.palette import object_color

_COLUMNS = 320
_POINTS_ON_AN_EDGE = 100
_VERTEX = np.dtype([("place", "<f4", 3), ("color", "u1", 3)])
_HEADER = """\
ply
format binary_little_endian 1.0
element vertex {}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element edge {}
property int vertex1
property int vertex2
end_header
"""


def write_ply(path: Path, frame: Frame, scene: Scene) -> None:
    """In the optical frame."""
    cuboids = {item.id: item.cuboid for item in drawn_objects(scene)}
    write_points(path, *colored_points(frame, _COLUMNS), cuboids)


def colored_points(frame: Frame, columns: int) -> tuple[Array, Array]:
    """(n, 3) places in the optical frame and their colours, from about that many columns of the image."""
    step = max(frame.camera.width // columns, 1)
    depth, color, rays = (image[::step, ::step] for image in (frame.depth, frame.color, frame.camera.rays))
    return (rays * depth[..., None])[depth > 0], color[depth > 0]


def write_points(path: Path, points: Array, point_colors: Array, cuboids: Mapping[int, Cuboid]) -> None:
    """Cuboids, by their ids, are both edges and rows of points, because many viewers show only points."""
    places, colors = [points], [point_colors]
    for object_id, cuboid in cuboids.items():
        ends = cuboid.corners[np.array(EDGES)]
        places.append(np.linspace(ends[:, 0], ends[:, 1], _POINTS_ON_AN_EDGE, axis=1).reshape(-1, 3))
        colors.append(np.broadcast_to(object_color(object_id), places[-1].shape))
    vertices = np.empty(sum(map(len, places)), _VERTEX)
    vertices["place"], vertices["color"] = np.concatenate(places), np.concatenate(colors)
    starts = np.arange(len(places[0]), len(vertices), _POINTS_ON_AN_EDGE)
    edges = np.column_stack([starts, starts + _POINTS_ON_AN_EDGE - 1]).astype("<i4")
    path.write_bytes(
        _HEADER.format(len(vertices), len(edges)).encode() + vertices.tobytes() + edges.tobytes()
    )
