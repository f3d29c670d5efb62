"""A scene as RViz markers."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from scene_describer import msg
from scene_describer.core.arrays import Array
from scene_describer.core.cuboid import EDGES, Cuboid
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.ros.conversions.geometry import to_cuboid, to_xyz
from scene_describer.visualization.palette import INK, Color, object_color

_NAME_HEIGHT, _RELATION_HEIGHT = 0.13, 0.09  # Metres of text.
_REMEMBERED_OPACITY = 0.4


def to_markers(
    scene: Scene, pose: Array, frame: str, relations: Iterable[msg.Relation], highlight: Collection[int]
) -> MarkerArray:
    """`pose` leads from the camera to `frame`. The array first deletes all earlier markers."""
    things = [one for one in scene.objects if not one.doubtful or one.id in highlight]
    cuboids = {one.id: one.cuboid.transformed(pose) for one in things}
    # RViz ignores a deletion that has no frame.
    markers = [Marker(action=Marker.DELETEALL)]
    for thing in things:
        markers += _object_markers(thing, cuboids[thing.id], thing.id in highlight)
    for relation in relations:
        if relation.source in cuboids and relation.target in cuboids:
            markers += _relation_markers(
                relation.relation, cuboids[relation.source], cuboids[relation.target]
            )
    for number, marker in enumerate(markers):
        marker.header, marker.id = Header(frame_id=frame), number
    return MarkerArray(markers=markers)


def _object_markers(thing: SceneObject, cuboid: Cuboid, highlighted: bool) -> Iterator[Marker]:
    visible = thing.visibility is Visibility.VISIBLE
    color = _rgba(object_color(thing.id), 1.0 if visible or highlighted else _REMEMBERED_OPACITY)
    points = [to_xyz(cuboid.corners[corner], Point) for edge in EDGES for corner in edge]
    width = 0.03 if highlighted else 0.012
    yield Marker(ns="cuboids", type=Marker.LINE_LIST, points=points, scale=to_xyz((width, 0, 0)), color=color)
    above = cuboid.center + cuboid.axes[:, 2] * (cuboid.size[2] + _NAME_HEIGHT) / 2
    yield _text("names", thing.name, above, _NAME_HEIGHT, color)
    if highlighted:
        box = to_cuboid(cuboid)
        glow = _rgba(object_color(thing.id), 0.45)
        yield Marker(ns="highlight", type=Marker.CUBE, pose=box.pose, scale=box.size, color=glow)


def _relation_markers(relation: str, source: Cuboid, target: Cuboid) -> Iterator[Marker]:
    ends, color = np.array([source.center, target.center]), _rgba(INK, 0.9)
    points = [to_xyz(end, Point) for end in ends]
    yield Marker(
        ns="relations", type=Marker.ARROW, points=points, scale=to_xyz((0.012, 0.05, 0.08)), color=color
    )
    yield _text("relation_names", relation, ends.mean(axis=0), _RELATION_HEIGHT, color)


def _text(namespace: str, text: str, place: Array, height: float, color: ColorRGBA) -> Marker:
    # RViz 2 takes scale.x for the width of a space, which is otherwise enormous.
    scale = to_xyz((height / 3, 0, height))
    marker = Marker(ns=namespace, type=Marker.TEXT_VIEW_FACING, text=text, scale=scale, color=color)
    marker.pose.position = to_xyz(place, Point)
    return marker


def _rgba(color: Color, opacity: float) -> ColorRGBA:
    red, green, blue = (channel / 255 for channel in color)
    return ColorRGBA(r=red, g=green, b=blue, a=opacity)
