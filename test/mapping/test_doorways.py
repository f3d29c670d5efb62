import numpy as np
import pytest
from support.worlds import Block, Robot, ids, looking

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
