"""The map after a sequence as JSON, all in the fixed frame."""

from collections.abc import Iterable

from scene_describer.core.arrays import Array
from scene_describer.core.poses import to_quaternion
from scene_describer.core.scene import Room, SceneObject
from scene_describer.core.space import CELL_SIZE, Grid
from scene_describer.pipeline.scene_json import Json, object_to_json, rounded
from scene_describer.visualization.plan_page import fixed_pose
from scene_describer.visualization.walk import WalkMap

VERSION = 1
_OF_ONE_VIEW = ("box2d", "positions", "visibility", "saliency")


def map_to_json(walk: WalkMap) -> Json:
    scene, pose = walk.scene, fixed_pose(walk.scene)
    return {
        "format": "map",
        "version": VERSION,
        "stamp": scene.stamp,
        "up": rounded(pose[:3, :3] @ scene.up),
        "rooms": [_room(room, objects, pose) for room, objects in walk.rooms],
        "glimpsed": [_object(one, pose) for one in scene.glimpsed],
        "path": [[{"stamp": stamp, **_pose(place)} for stamp, place in stretch] for stretch in walk.path],
        "space": _space(scene.space.grid, pose) if scene.space else None,
    }


def _room(room: Room, objects: Iterable[SceneObject], pose: Array) -> Json:
    sure = [_object(one, pose) for one in objects if not one.doubtful]
    return {"label": room.label, "confidence": float(room.confidence), "objects": sure}


def _object(item: SceneObject, pose: Array) -> Json:
    record = object_to_json(item.transformed(pose))
    return {key: value for key, value in record.items() if key not in _OF_ONE_VIEW}


def _pose(pose: Array) -> Json:
    return {"position": rounded(pose[:3, 3]), "orientation": rounded(to_quaternion(pose[:3, :3]))}


def _space(grid: Grid, pose: Array) -> Json:
    return {
        "origin": _pose(pose @ grid.pose),
        "cell_size": CELL_SIZE,
        "floor_seen": bool(grid.floor_seen),
        "rows": [row.tobytes().decode() for row in grid.cells + ord("0")],
    }
