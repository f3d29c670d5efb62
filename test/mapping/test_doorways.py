from dataclasses import replace

import numpy as np
import pytest
from support.worlds import Block, Robot, ids, looking

from scene_describer.core.scene import Wall
from scene_describer.mapping.doorways import passed_doorway, walled_off


def wall_with_gap(width):
    """Along x at y = 2, with the gap around x = 0."""
    return np.array([[(-3, 2), (-width / 2, 2)], [(width / 2, 2), (3, 2)]], float)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("walls", "end", "passed"),
    [
        (wall_with_gap(0.9), (0, 2.8), True),
        (wall_with_gap(0.9), (0, 2.2), False),
        (wall_with_gap(2.5), (0, 2.8), False),
        (wall_with_gap(0.9)[:1], (0, 2.8), False),
    ],
    ids=["a door", "standing in it", "a wide opening", "around a corner"],
)
def test_only_a_narrow_gap_in_a_wall_leads_to_another_room(seed, walls, end, passed):
    angle = np.random.default_rng(seed).uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    way = walls @ turn, np.array([0.1, 1.5]) @ turn, np.array(end) @ turn
    assert (passed_doorway(*way), walled_off(*way)) == (passed, False)


def test_a_wall_parts_two_places():
    assert walled_off(wall_with_gap(0.9), np.array([2.0, 1]), np.array([2.0, 3]))


def test_the_objects_of_a_room_that_was_left_are_kept_under_that_room():
    robot = Robot()
    first = robot.watch([Block("kettle", -0.7, 3.0)], room="kitchen")
    there = {"room": "bedroom", "bounds": ((3.2, -3, 0), (9, 4.5, 2.6)), "pose": looking(0, 6)}
    (other,) = robot.watch([Block("bed", 6, 3.2)], **there).other_rooms
    assert (other.room.label, ids(other)) == ("kitchen", ids(first))


def test_walking_through_a_door_and_back_changes_the_room_once_each_way():
    partition = [Block("", x, 1.5, (2.55, 0.1, 2.6)) for x in (-1.725, 1.725)]
    blocks, robot, rooms = [*partition, Block("kettle", -1.2, 0.9), Block("bed", 0.3, 4.0)], Robot(), []
    for y in [*np.arange(-2, 2.6, 0.25), *np.arange(2.25, 0, -0.25)]:
        pose, side = looking(0, 0, y), np.sign(y - 1.5) or -1
        wall = Wall(tuple(side * pose[1, :3]), abs(y - 1.5) - 0.05)
        scene = robot.watch(
            blocks,
            1,
            pose,
            room="bedroom" if y > 1.5 else "kitchen",
            parse=lambda scene, walls=(wall,) * bool(y < 1): replace(scene, walls=walls),
        )
        rooms.append(scene)
    assert robot.news == [("new-room", None)] * 2
    scene = robot.watch(blocks, 1, looking(180), room="kitchen")
    assert (rooms[18].room.label, list(ids(rooms[18]))) == ("bedroom", ["bed"])
    assert (scene.room.label, list(ids(scene)), list(ids(scene.other_rooms[0]))) == (
        "kitchen",
        ["kettle"],
        ["bed"],
    )
