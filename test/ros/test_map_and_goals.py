"""Space, other rooms and goals on their way through the nodes."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from rclpy.qos import QoSProfile
from std_msgs.msg import Header
from support.walked import HERE, around, walked
from support.worlds import Block, looking

from scene_describer import msg, srv
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Change, ChangeKind, OtherRoom, Room, Visibility
from scene_describer.pipeline.narrator import Narrator
from scene_describer.ros.conversions.geometry import from_pose, from_xyz, to_time
from scene_describer.ros.conversions.navigation import to_occupancy
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.conversions.surroundings import from_surroundings, to_surroundings
from scene_describer.ros.nodes.language import LanguageNode
from scene_describer.ros.runtime.base_node import LATCHED


def header(seconds=1):
    return Header(stamp=to_time(seconds), frame_id="camera")


@cache
def home():
    scene = walked([Block("sofa", 1, 3), Block("", 0, 2, (0.3, 0.3, 0.3)), Block("toilet", -2, 3)], *around())
    sofa, toilet = scene.objects
    remembered = replace(toilet, visibility=Visibility.OUT_OF_VIEW)
    bathroom = OtherRoom(1, Room("bathroom", 0.9), toilet.cuboid.center, (remembered,))
    glimpse = replace(remembered, id=7, name="lamp", label="lamp", confidence=0.35)
    return replace(scene, objects=(sofa,), other_rooms=(bathroom,), glimpsed=(glimpse,), stamp=1.0)


class Perception:
    def __init__(self, world, **parameters):
        self.world = world
        world.start(LanguageNode, **{"mode": "on_request", **parameters})
        self.objects = world.publisher(
            msg.Scene, "objects", QoSProfile(depth=20, durability=LATCHED.durability)
        )
        self.surroundings = world.publisher(msg.Surroundings, "surroundings")

    def show(self):
        self.surroundings.publish(to_surroundings(home(), header(), "map"))
        self.objects.publish(to_scene(home(), header(), "map"))
        self.world.until(lambda: self.world.call(srv.Find, "find", phrase="the sofa").goal)


def test_the_nodes_answer_as_the_python_api_does(world):
    Perception(world).show()
    narrator = Narrator()
    narrator.observe(home())
    for question in ("is the way clear", "where is the toilet", "where is the lamp", "go to the sofa"):
        assert world.call(srv.Ask, "ask", question=question).answer.text == narrator.ask(question).text
    found = world.call(srv.Find, "find", phrase="the toilet")
    assert from_xyz(found.answer.poses[0].pose.position) == pytest.approx((-2, 3, 0.45))
    assert (found.goal[0].header.frame_id, found.goal[0].header.stamp.sec) == ("map", 0)
    expected = narrator.find("the toilet").goal.transformed(HERE).pose
    assert from_pose(found.goal[0].pose) == pytest.approx(expected, abs=0.01)
    assert world.set("language", "robot_radius", 1.5).successful
    assert world.set("language", "stand_off", 5.0).successful
    refused = world.call(srv.Find, "find", phrase="the toilet")
    assert (list(refused.goal), refused.message.startswith("no goal: no ")) == ([], True)


def test_surroundings_hold_for_later_scenes_and_no_news_is_lost_or_repeated(world):
    perception = Perception(world, mode="on_change")
    perception.show()
    goal = world.call(srv.Find, "find", phrase="the toilet").goal[0].pose.position
    reports, turned = world.collect(msg.Description, "description"), looking(40)
    later = replace(home(), objects=(), camera_pose=turned)
    bed = replace(home().objects[0], id=9, name="bed")
    for step in range(9):
        changes = (Change(ChangeKind.GONE, 2.0, bed),) * (step == 4)
        perception.objects.publish(to_scene(replace(later, changes=changes), header(2 + step / 20), "map"))
    world.until(lambda: world.call(srv.Find, "find", phrase="the toilet").answer.header.stamp == to_time(2.4))
    found = world.call(srv.Find, "find", phrase="the toilet")
    assert from_xyz(found.answer.poses[0].pose.position) == pytest.approx((-2, 3, 0.45))
    assert from_xyz(found.goal[0].pose.position) == pytest.approx(from_xyz(goal), abs=0.2)
    perception.objects.publish(to_scene(home(), header(60), "map"))
    world.until(lambda: "no map of free space" in world.call(srv.Find, "find", phrase="the sofa").message)
    perception.surroundings.publish(to_surroundings(home(), header(60), "map"))
    world.until(lambda: world.call(srv.Find, "find", phrase="the sofa").goal)
    assert sum("bed" in one.text for one in reports) == 1


@pytest.mark.parametrize("opted_in", [False, True])
def test_only_a_persons_order_reaches_nav2_and_only_if_that_was_asked_for(world, opted_in):
    sent, shown, cancelled = world.collect(PoseStamped, "goal_pose"), world.collect(PoseStamped, "goal"), []
    world.observer.create_service(
        CancelGoal, "navigate_to_pose/_action/cancel_goal", lambda _, reply: cancelled.append(1) or reply
    )
    Perception(world, send_goals=opted_in, navigation_namespace=world.namespace).show()
    world.healthy("language")
    world.call(srv.Ask, "query", question="go to the sofa")
    for question in ("how do I get to the sofa", "take me to the toilet", "say that again", "stop"):
        world.call(srv.Ask, "ask", question=question)
    world.until(lambda: shown and shown[-1].pose.position.x < 0 and len(cancelled) == opted_in)
    world.spin(0.1)
    assert sent == shown[-1:] * opted_in


def test_an_utterance_that_halts_cancels_and_sends_no_goal(world):
    sent, cancelled = world.collect(PoseStamped, "goal_pose"), []
    world.observer.create_service(
        CancelGoal, "navigate_to_pose/_action/cancel_goal", lambda _, reply: cancelled.append(1) or reply
    )
    Perception(world, send_goals=True, navigation_namespace=world.namespace).show()
    world.healthy("language")
    world.call(srv.Ask, "ask", question="go to the sofa, no, stay where you are")
    world.until(lambda: cancelled)
    world.spin(0.1)
    assert sent == []


def test_without_nav2_it_says_that_it_cannot_go(world):
    Perception(world, send_goals=True, navigation_namespace=world.namespace).show()
    assert "start Nav2" in world.fault("language", "goal_pose")
    assert world.call(srv.Ask, "ask", question="go to the sofa").answer.text.startswith("I can't go anywhere")


def test_a_namespace_that_is_no_name_is_refused(world):
    with pytest.raises(InputError, match="navigation_namespace"):
        world.start(LanguageNode, send_goals=True, navigation_namespace="my robot")


@pytest.mark.parametrize("yaw", [0, 37, 200])
def test_the_occupancy_grid_lies_along_the_fixed_frames_axes(yaw):
    moved = looking(yaw, 5, -3) @ np.linalg.inv(HERE)
    message = to_occupancy(home().space.grid, moved @ HERE, header())
    info = message.info
    assert from_pose(info.origin)[:3, :3] == pytest.approx(np.eye(3))
    assert info.origin.position.z == pytest.approx(0, abs=0.01)

    def value(x, y):
        column, row, _ = ((moved @ (x, y, 0, 1))[:3] - from_xyz(info.origin.position)) // info.resolution
        return message.data[int(row) * info.width + int(column)]

    assert [value(*place) for place in ((0, 2), (0.1, 1.9), (0.28, 2), (0, 1.72), (3.15, 0))] == [
        100,
        100,
        0,
        0,
        -1,
    ]


@pytest.mark.parametrize(
    ("field", "value"), [("width", 0), ("width", 10**6), ("height", 3), ("data", b"junk")]
)
def test_a_damaged_space_is_refused(field, value):
    message = to_surroundings(home(), header(), "map")
    setattr(message.space[0], field, value)
    with pytest.raises(InputError, match="space"):
        from_surroundings(message)
