"""What a scene knows beyond the released Scene message: its space, glimpses and other rooms."""

import zlib
from array import array
from dataclasses import replace

import numpy as np
from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.errors import InputError
from scene_describer.core.scene import OtherRoom, Room, Scene
from scene_describer.core.space import Cell, Grid, Space
from scene_describer.mapping.occupancy import MAX_SIDE
from scene_describer.ros.conversions.geometry import from_pose, from_xyz, to_pose, to_xyz
from scene_describer.ros.conversions.scenes import from_object, to_object

MAX_OBJECTS = 5000


def to_surroundings(scene: Scene, header: Header) -> msg.Surroundings:
    rooms = [
        msg.OtherRoom(
            id=int(one.id),
            room=one.room.label,
            room_confidence=float(one.room.confidence),
            position=to_xyz(one.position),
            objects=[to_object(thing) for thing in one.objects],
        )
        for one in scene.other_rooms
    ]
    return msg.Surroundings(
        header=header,
        glimpsed=[to_object(thing) for thing in scene.glimpsed],
        other_rooms=rooms,
        space=[_to_space(scene.space.grid)] if scene.space else [],
    )


def with_surroundings(scene: Scene, message: msg.Surroundings) -> Scene:
    """The message must have the scene's stamp, since both are in that moment's optical frame."""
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
    glimpsed, space = tuple(map(from_object, message.glimpsed)), next(map(_from_space, message.space), None)
    return replace(scene, glimpsed=glimpsed, other_rooms=rooms, space=space)


def _to_space(grid: Grid) -> msg.Space:
    height, width = grid.cells.shape
    data = array("B", zlib.compress(grid.cells.tobytes() + grid.heights.tobytes(), 1))
    return msg.Space(
        origin=to_pose(grid.pose), width=width, height=height, floor_seen=grid.floor_seen, data=data
    )


def _from_space(message: msg.Space) -> Space:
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
    return Space(Grid(cells, heights, from_pose(message.origin), message.floor_seen))
