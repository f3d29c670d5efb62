"""The JSON of `describe --format jsonl`, and the scene read back from it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array, Vector, as_vector
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.errors import InputError
from scene_describer.core.scene import (
    Change,
    ChangeKind,
    OtherRoom,
    Room,
    Scene,
    SceneObject,
    View,
    Visibility,
    Wall,
)
from scene_describer.core.text_files import checking_fields, errors_prefixed_with, json_lines
from scene_describer.geometry.goals import Goal
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.description import Description

VERSION = 1
_DIGITS = 5

Json = dict[str, Any]


def to_json(
    view: Scene | SceneGraph, description: Description | None = None, *, image_vector: bool = False
) -> Json:
    """A bare scene has no positions or relations. The image vector is long, so it is left out by default."""
    graph = view if isinstance(view, SceneGraph) else SceneGraph(view, {}, ())
    scene = graph.scene
    record = {
        "version": VERSION,
        "frame": scene.frame,
        "room": _room_to_json(scene.room),
        "up": rounded(scene.up),
        "objects": [object_to_json(item, graph.positions.get(item.id, ())) for item in scene.objects],
        "relations": [
            {"source": edge.source, "relation": edge.relation, "target": edge.target}
            for edge in graph.relations
        ],
        "description": description_to_json(description or Description(())),
        "image_size": [int(side) for side in scene.image_size],
        "camera_height": rounded(scene.camera_height),
        "walls": [
            {"normal": rounded(wall.normal), "distance": rounded(wall.distance)} for wall in scene.walls
        ],
        "view": scene.view.value,
        "stamp": scene.stamp,
        "changes": [_change_to_json(change) for change in scene.changes],
        "camera_pose": rounded(scene.camera_pose),
    }
    if scene.glimpsed:
        record["glimpsed"] = [*map(object_to_json, scene.glimpsed)]
    if scene.other_rooms:
        record["other_rooms"] = [*map(_other_room_to_json, scene.other_rooms)]
    if not scene.keyframe:
        record["keyframe"] = False
    return {**record, "image_vector": rounded(scene.image_vector)} if image_vector else record


def to_line(record: Mapping[str, Any]) -> str:
    return json.dumps(record, allow_nan=False)


def object_to_json(item: SceneObject, positions: Sequence[str] = ()) -> Json:
    return {
        "id": int(item.id),
        "label": item.label,
        "name": item.name,
        "confidence": float(item.confidence),  # Rounding could carry it across the line of doubt.
        "saliency": rounded(item.saliency),
        **cuboid_to_json(item.cuboid),
        "box2d": [int(value) for value in item.box2d],
        "attributes": list(item.attributes),
        "positions": list(positions),
        "likely_color": item.likely_color,
        "visibility": item.visibility.value,
        "last_seen": item.last_seen,
        **({"parent": item.parent} if item.parent else {}),
    }


def cuboid_to_json(cuboid: Cuboid) -> Json:
    return {key: rounded(values) for key, values in asdict(cuboid).items()}


def goal_to_json(goal: Goal, camera_pose: Array | None = None) -> Json:
    """With the camera's pose, `fixed` holds the same in the fixed frame."""
    record = {key: rounded(values) for key, values in asdict(goal).items()}
    return record if camera_pose is None else record | {"fixed": goal_to_json(goal.transformed(camera_pose))}


def description_to_json(description: Description) -> Json:
    sentences = [
        {
            "text": sentence.text,
            "tree": sentence.tree,
            "objects": list(sentence.objects),
            "mentions": [
                {**asdict(mention), "objects": list(mention.objects)} for mention in sentence.mentions
            ],
        }
        for sentence in description.sentences
    ]
    return {"text": description.text, "sentences": sentences}


def scene_from_json(record: Mapping[str, Any]) -> Scene:
    with checking_fields():
        if record.get("format") == "map":
            raise InputError("this is an exported map; give a frame's JSON or a saved memory")
        if record["version"] != VERSION:
            raise InputError(f"the scene has version {record['version']!r}; this release reads {VERSION}")
        width, height = record.get("image_size", Scene.image_size)
        scene = Scene(
            frame=str(record["frame"]),
            room=_room_from_json(record["room"]),
            up=_vector(record["up"]),
            objects=tuple(map(_object_from_json, record["objects"])),
            image_size=(int(width), int(height)),
            camera_height=_optional(record.get("camera_height")),
            walls=tuple(
                Wall(_vector(wall["normal"]), _number(wall["distance"])) for wall in record.get("walls", ())
            ),
            view=View(record.get("view", View.CLEAR)),
            stamp=_optional(record.get("stamp")),
            changes=tuple(map(_change_from_json, record.get("changes", ()))),
            camera_pose=_array(record.get("camera_pose"), (4, 4), np.float64),
            image_vector=_array(record.get("image_vector"), (-1,), np.float32),
            glimpsed=tuple(map(_object_from_json, record.get("glimpsed") or ())),
            other_rooms=tuple(map(_other_room_from_json, record.get("other_rooms") or ())),
            keyframe=bool(record.get("keyframe", True)),
        )
    if not any(scene.up):
        raise InputError("up is zero; it must be the direction of up in the optical frame")
    if min(scene.image_size) <= 0:
        raise InputError(f"image_size must be positive, not {list(scene.image_size)}")
    if len({one.id for one in scene.objects}) < len(scene.objects):
        raise InputError("two objects have the same id")
    return scene


def read_scenes(path: Path) -> Iterator[Scene]:
    """The scenes of a JSON Lines file."""
    for place, record in json_lines(path):
        with errors_prefixed_with(place):
            scene = scene_from_json(record)
        yield scene


def rounded(values: Any) -> Any:
    return None if values is None else np.round(np.asarray(values, float), _DIGITS).tolist()


def _room_to_json(room: Room) -> Json:
    return {"label": room.label, "confidence": float(room.confidence)}


def _room_from_json(record: Mapping[str, Any]) -> Room:
    return Room(_text(record["label"]), _number(record["confidence"]))


def _other_room_to_json(other: OtherRoom) -> Json:
    return {
        "id": int(other.id),
        "room": _room_to_json(other.room),
        "position": rounded(other.position),
        "objects": [*map(object_to_json, other.objects)],
    }


def _other_room_from_json(record: Mapping[str, Any]) -> OtherRoom:
    objects = tuple(map(_object_from_json, record["objects"]))
    return OtherRoom(int(record["id"]), _room_from_json(record["room"]), _vector(record["position"]), objects)


def _change_to_json(change: Change) -> Json:
    return {
        "kind": change.kind.value,
        "stamp": change.stamp,
        "subject": change.subject and object_to_json(change.subject),
        "previous": change.previous and cuboid_to_json(change.previous),
    }


def _number(value: Any) -> float:
    if not np.isfinite(number := float(value)):
        raise ValueError(f"{number} is not finite")
    return number


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not a string")
    return value


def _texts(values: Any) -> tuple[str, ...]:
    if isinstance(values, str):
        raise TypeError(f"{values!r} is not a list")
    return tuple(map(_text, values))


def _optional(value: Any) -> float | None:
    return None if value is None else _number(value)


def _vector(values: Any) -> Vector:
    return as_vector(map(_number, values))


def _array(values: Any, shape: tuple[int, ...], kind: type) -> Array | None:
    return None if values is None else np.asarray(values, kind).reshape(shape)


def _object_from_json(record: Mapping[str, Any]) -> SceneObject:
    left, top, width, height = map(int, record["box2d"])
    return SceneObject(
        id=int(record["id"]),
        label=_text(record["label"]),
        name=_text(record["name"]),
        confidence=_number(record["confidence"]),
        saliency=_number(record["saliency"]),
        cuboid=_cuboid_from_json(record),
        box2d=(left, top, width, height),
        attributes=_texts(record.get("attributes", [])),
        likely_color=_text(record.get("likely_color") or ""),
        visibility=Visibility(record.get("visibility", Visibility.VISIBLE)),
        last_seen=_optional(record.get("last_seen")),
        parent=_text(record.get("parent") or ""),
    )


def _cuboid_from_json(record: Mapping[str, Any]) -> Cuboid:
    x, y, z, w = map(_number, record["orientation"])
    size = _vector(record["size"])
    if min(size) < 0 or not any((x, y, z, w)):
        raise InputError("a cuboid's size must not be negative, nor its orientation all zeros")
    return Cuboid(_vector(record["center"]), size, (x, y, z, w))


def _change_from_json(record: Mapping[str, Any]) -> Change:
    subject, previous = record.get("subject"), record.get("previous")
    return Change(
        ChangeKind(record["kind"]),
        _number(record["stamp"]),
        _object_from_json(subject) if subject else None,
        _cuboid_from_json(previous) if previous else None,
    )
