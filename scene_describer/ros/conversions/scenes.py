"""Scenes and scene graphs to and from their messages. What arrives is checked, since anyone may publish."""

import math
from enum import Enum
from typing import TypeVar

import numpy as np
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Change, ChangeKind, Room, Scene, SceneObject, View, Visibility, Wall
from scene_describer.graph.scene_graph import Relation, SceneGraph
from scene_describer.ros.conversions.geometry import (
    from_cuboid,
    from_pose,
    from_xyz,
    to_cuboid,
    to_pose,
    to_seconds,
    to_time,
    to_xyz,
)

MAX_OBJECTS = 500
_Choice = TypeVar("_Choice", bound=Enum)


def to_object(thing: SceneObject) -> msg.SceneObject:
    left, top, width, height = map(int, thing.box2d)
    return msg.SceneObject(
        id=int(thing.id),
        label=thing.label,
        name=thing.name,
        confidence=float(thing.confidence),
        saliency=float(thing.saliency),
        doubtful=bool(thing.doubtful),
        cuboid=to_cuboid(thing.cuboid),
        box2d=RegionOfInterest(x_offset=left, y_offset=top, width=width, height=height),
        attributes=list(thing.attributes),
        likely_color=thing.likely_color,
        visibility=thing.visibility.value,
        last_seen=to_time(thing.last_seen or 0.0),
    )


def from_object(message: msg.SceneObject) -> SceneObject:
    if not (0 <= message.confidence <= 1 and math.isfinite(message.saliency) and message.name.strip()):
        raise InputError(f"object {message.id} needs a name, a saliency and a confidence from 0 to 1")
    box = message.box2d
    return SceneObject(
        id=message.id,
        label=message.label,
        name=message.name,
        confidence=message.confidence,
        saliency=message.saliency,
        cuboid=from_cuboid(message.cuboid),
        box2d=(box.x_offset, box.y_offset, box.width, box.height),
        attributes=tuple(message.attributes),
        likely_color=message.likely_color,
        visibility=_choice(Visibility, message.visibility),
        last_seen=to_seconds(message.last_seen) or None,
    )


def to_scene(scene: Scene, header: Header, fixed_frame: str = "") -> msg.Scene:
    return msg.Scene(
        header=header,
        view=scene.view.value,
        room=scene.room.label,
        room_confidence=float(scene.room.confidence),
        up=to_xyz(scene.up),
        camera_height=math.nan if scene.camera_height is None else float(scene.camera_height),
        walls=[msg.Wall(normal=to_xyz(wall.normal), distance=float(wall.distance)) for wall in scene.walls],
        objects=[to_object(thing) for thing in scene.objects],
        changes=[_to_change(change) for change in scene.changes],
        fixed_frame=fixed_frame,
        camera_pose=[] if scene.camera_pose is None else [to_pose(scene.camera_pose)],
        image_width=int(scene.image_size[0]),
        image_height=int(scene.image_size[1]),
        image_vector=[] if scene.image_vector is None else scene.image_vector.tolist(),
    )


def from_scene(message: msg.Scene) -> Scene:
    count = max(len(message.objects), len(message.changes), len(message.walls))
    if count > MAX_OBJECTS:
        raise InputError(f"a scene with {count} objects, changes or walls is past the limit of {MAX_OBJECTS}")
    if len({thing.id for thing in message.objects}) < len(message.objects):
        raise InputError("two objects of the scene share an id")
    up = from_xyz(message.up)
    if not math.isclose(math.hypot(*up), 1, abs_tol=0.01):
        raise InputError(f"the scene's up, {up}, is not a unit vector")
    if not (message.image_width and message.image_height):
        raise InputError("the scene has no image size")
    stamp = to_seconds(message.header.stamp)
    return Scene(
        frame=f"{stamp:.6f}",
        room=Room(message.room, message.room_confidence),
        up=up,
        objects=tuple(map(from_object, message.objects)),
        image_size=(message.image_width, message.image_height),
        camera_height=message.camera_height if math.isfinite(message.camera_height) else None,
        walls=tuple(Wall(from_xyz(wall.normal), wall.distance) for wall in message.walls),
        view=_choice(View, message.view),
        stamp=stamp,
        changes=tuple(map(_from_change, message.changes)),
        camera_pose=next(map(from_pose, message.camera_pose), None),
        image_vector=np.array(message.image_vector, np.float32) if len(message.image_vector) else None,
    )


def to_relation(relation: Relation) -> msg.Relation:
    return msg.Relation(source=relation.source, relation=relation.relation, target=relation.target)


def to_graph(graph: SceneGraph, scene: msg.Scene) -> msg.SceneGraph:
    """`scene` is the message that the graph was built from."""
    positions = [
        msg.Position(object=number, position=position)
        for number, held in graph.positions.items()
        for position in held
    ]
    relations = [to_relation(relation) for relation in graph.relations]
    return msg.SceneGraph(header=scene.header, scene=scene, positions=positions, relations=relations)


def _to_change(change: Change) -> msg.Change:
    return msg.Change(
        kind=change.kind.value,
        stamp=to_time(change.stamp),
        subject=[to_object(change.subject)] if change.subject else [],
        previous=[to_cuboid(change.previous)] if change.previous else [],
    )


def _from_change(message: msg.Change) -> Change:
    kind = _choice(ChangeKind, message.kind)
    subject = next(map(from_object, message.subject), None)
    if subject is None and kind in (ChangeKind.APPEARED, ChangeKind.MOVED, ChangeKind.GONE):
        raise InputError(f"a change of the kind {kind.value} needs a subject")
    return Change(kind, to_seconds(message.stamp), subject, next(map(from_cuboid, message.previous), None))


def _choice(kind: type[_Choice], value: str) -> _Choice:
    try:
        return kind(value)
    except ValueError:
        raise InputError(f"{value[:40]!r} is none of {', '.join(one.value for one in kind)}") from None
