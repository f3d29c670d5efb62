import pytest
from support.worlds import Block, Robot, looking

from scene_describer.mapping.tracker import Tracker

YEAR, TODAY = 365 * 86400, 1.8e9


def age_after(robot, gap):
    robot.stamp += gap
    scene = robot.watch([], 1, looking(150))
    return scene.stamp - scene.objects[0].last_seen


@pytest.mark.parametrize(
    ("live", "gap", "age"),
    [(False, YEAR, 0), (False, -YEAR, 0), (False, 7200, 7200), (True, 7200, 0), (True, 30, 30)],
)
def test_a_clock_that_is_set_makes_nothing_older(live, gap, age):
    robot = Robot()
    robot.tracker, robot.stamp = Tracker(live), TODAY
    robot.watch([Block("chair", -0.7, 3.0)])
    assert age_after(robot, gap) == pytest.approx(age, abs=20)


@pytest.mark.parametrize(("saved_at", "age"), [(TODAY - 3 * 86400, 3 * 86400), (100, 0)])
def test_a_loaded_memory_is_as_old_as_its_date_if_it_has_one(tmp_path, saved_at, age):
    robot = Robot()
    robot.stamp = saved_at
    robot.watch([Block("chair", -0.7, 3.0)])
    robot.tracker.save(tmp_path / "memory")
    robot.tracker.load(tmp_path / "memory")
    assert age_after(robot, TODAY - saved_at) == pytest.approx(age, abs=20)
