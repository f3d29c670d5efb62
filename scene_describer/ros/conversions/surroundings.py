"""What a scene knows beyond the released Scene message: its space, glimpses and other rooms."""

import zlib
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.arrays import Array, as_vector
from scene_describer.core.errors import InputError
from scene_describer.core.poses import transform
from scene_describer.core.scene import OtherRoom, Room, Scene, SceneObject
from scene_describer.core.space import Cell, Grid, Space
from scene_describer.mapping.occupancy import MAX_SIDE
from scene_describer.ros.conversions.geometry import from_pose, from_xyz, to_pose, to_seconds, to_xyz
from scene_describer.ros.conversions.scenes import from_object, to_object

MAX_OBJECTS = 5000
_MAX_LAG = 45.0  # Seconds. Even a still view is parsed more often.


@dataclass(frozen=True)
class Surroundings:
    glimpsed: tuple[SceneObject, ...]
    other_rooms: tuple[OtherRoom, ...]
    grid: Grid | None
    header: Header

    def transformed(self, pose: Array) -> "Surroundings":
        def moved(things: Iterable[SceneObject]) -> tuple[SceneObject, ...]:
            return tuple(one.transformed(pose) for one in things)

        rooms = (
            replace(
                one, position=as_vector(transform(pose, np.array(one.position))), objects=moved(one.objects)
            )
            for one in self.other_rooms
        )
        grid = self.grid and replace(self.grid, pose=pose @ self.grid.pose)
        return replace(self, glimpsed=moved(self.glimpsed), other_rooms=tuple(rooms), grid=grid)

    def added_to(self, scene: Scene, message: msg.Scene) -> Scene:
        """If they can be brought into its frame. An object that the scene has by now is left out."""
        lag = abs(to_seconds(message.header.stamp) - to_seconds(self.header.stamp))
        if self.header == message.header:
            near = self
        elif self.header.frame_id == message.fixed_frame and scene.camera_pose is not None and lag < _MAX_LAG:
            near = self.transformed(np.linalg.inv(scene.camera_pose))
        else:
            return scene
        present = {one.id for one in scene.objects}

        def others(things: Iterable[SceneObject]) -> tuple[SceneObject, ...]:
            return tuple(one for one in things if one.id not in present)

        return replace(
            scene,
            glimpsed=others(near.glimpsed),
            other_rooms=tuple(replace(one, objects=others(one.objects)) for one in near.other_rooms),
            space=Space(near.grid) if near.grid else None,
        )


def to_surroundings(scene: Scene, header: Header, fixed_frame: str) -> msg.Surroundings:
    """In the fixed frame while the camera's pose is known, so that they hold for later scenes too."""
    known = Surroundings(scene.glimpsed, scene.other_rooms, scene.space.grid if scene.space else None, header)
    if scene.camera_pose is not None:
        known, header = known.transformed(scene.camera_pose), Header(stamp=header.stamp, frame_id=fixed_frame)
    rooms = [
        msg.OtherRoom(
            id=int(one.id),
            room=one.room.label,
            room_confidence=float(one.room.confidence),
            position=to_xyz(one.position),
            objects=[to_object(thing) for thing in one.objects],
        )
        for one in known.other_rooms
    ]
    return msg.Surroundings(
        header=header,
        glimpsed=[to_object(thing) for thing in known.glimpsed],
        other_rooms=rooms,
        space=[_to_space(known.grid)] if known.grid else [],
    )


def from_surroundings(message: msg.Surroundings) -> Surroundings:
    count = len(message.glimpsed) + sum(1 + len(one.objects) for one in message.other_rooms)
    if count > MAX_OBJECTS:
        raise InputError(f"surroundings with {count} objects and rooms are past the limit of {MAX_OBJECTS}")
    rooms = tuple(
        OtherRoom(
            one.id,
            Room(one.room, one.room_confidence),
            from_xyz(one.position),
            tuple(map(from_object, one.objects)),
        )
        for one in message.other_rooms
    )
    glimpsed, grid = tuple(map(from_object, message.glimpsed)), next(map(_from_space, message.space), None)
    return Surroundings(glimpsed, rooms, grid, message.header)


def _to_space(grid: Grid) -> msg.Space:
    height, width = grid.cells.shape
    data = array("B", zlib.compress(grid.cells.tobytes() + grid.heights.tobytes(), 1))
    return msg.Space(
        origin=to_pose(grid.pose), width=width, height=height, floor_seen=grid.floor_seen, data=data
    )


def _from_space(message: msg.Space) -> Grid:
    shape = message.height, message.width
    if not 0 < min(shape) <= max(shape) <= MAX_SIDE:
        raise InputError(f"a space of {shape[1]} by {shape[0]} cells; a side has from 1 to {MAX_SIDE}")
    try:
        data = zlib.decompressobj().decompress(message.data, 2 * shape[0] * shape[1] + 1)
        cells, heights = np.frombuffer(data, np.uint8).reshape(2, *shape)
    except (zlib.error, ValueError):
        raise InputError("the data of a space is damaged, or does not fit its size") from None
    if cells.max() > max(Cell):
        raise InputError(f"a cell of a space has the unknown state {cells.max()}")
    return Grid(cells, heights, from_pose(message.origin), message.floor_seen)
