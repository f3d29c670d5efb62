"""Programs in processes of their own, beside a running language node."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header
from support.agents import connected, mcp_command
from support.furnished import FRAME
from support.recipes import recipe
from support.walked import around, walked
from support.worlds import Block

from scene_describer import msg, srv
from scene_describer.agents.server import build_server
from scene_describer.agents.tools import Tools
from scene_describer.pipeline.narrator import Narrator
from scene_describer.ros.conversions.geometry import from_xyz, to_time
from scene_describer.ros.conversions.images import to_rgbd
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.conversions.surroundings import to_surroundings
from scene_describer.ros.nodes.language import LanguageNode
from scene_describer.ros.tools.live_room import AgentNode, LiveRoom

HEADER = Header(stamp=to_time(1), frame_id="camera")


@cache
def home():
    return walked([Block("sofa", 1, 3), Block("toilet", -2, 3)], *around())


def show_home(world, namespace, **parameters):
    world.start(LanguageNode, namespace=namespace, mode="on_request", **parameters)
    world.publisher(msg.Surroundings, f"{namespace}/surroundings").publish(
        to_surroundings(home(), HEADER, "map")
    )
    world.publisher(msg.Scene, f"{namespace}/objects").publish(to_scene(home(), HEADER, "map"))
    world.until(lambda: world.call(srv.Find, f"{namespace}/find", phrase="the sofa").goal)


def while_spinning(world, work):
    with ThreadPoolExecutor() as pool:
        world.until((job := pool.submit(work)).done, 120)
        return job.result()


def test_the_recipe_sends_a_goal_beside_the_thing(world):
    show_home(world, "/scene_describer")
    goals = world.collect(PoseStamped, "/goal_pose")
    command = recipe("Drive to a named thing", "the sofa")
    while_spinning(world, lambda: subprocess.run(command, check=True, timeout=100))
    world.until(lambda: goals)
    assert goals[0].header.frame_id == "map"
    assert 0.5 < np.linalg.norm(np.subtract(from_xyz(goals[0].pose.position), (1, 3, 0))) < 1.6


def test_an_agent_neither_speaks_nor_drives_nor_disturbs_the_person(world):
    show_home(world, world.namespace, send_goals=True)
    goals, spoken = world.collect(PoseStamped, "/goal_pose"), world.collect(msg.Utterance, "utterance")
    world.call(srv.Ask, "ask", question="where is the toilet?")

    def converse():
        with connected(mcp_command("--namespace", world.namespace)) as agent:
            agent.reply("ask", question="go to the sofa")
            return agent.reply("describe"), agent.reply("find", phrase="the sofa")

    described, found = while_spinning(world, converse)
    assert "sofa" in described["text"] and len(described["objects"]) == 2
    assert (found["frame"], found["objects"][0]["center"][:2]) == ("map", [1, 3])
    assert 0.5 < np.linalg.norm(np.subtract(found["goal"]["position"], (1, 3, 0))) < 1.6
    assert (goals, len(spoken)) == ([], 1)
    assert world.call(srv.Ask, "ask", question="how far is it?").answer.objects[0].name == "toilet"


def test_absent_nodes_are_named_and_found_when_they_come(world, monkeypatch):
    def call(tool, **arguments):
        return while_spinning(world, lambda: agent.call(tool, **arguments))

    def teach(request, response):
        response.success, response.message = False, f"{request.object_id} cannot be {request.name}"
        return response

    def pictured():
        frames.publish(to_rgbd(FRAME, HEADER))
        scenes.publish(to_scene(home(), HEADER, "map"))
        return call("picture", object_id=1).content[0].type == "image"

    monkeypatch.setattr("scene_describer.ros.tools.live_room._DISCOVERY_SECONDS", 0.05)
    with connected(build_server(Tools(LiveRoom(world.start(AgentNode, "mcp"), True), Narrator()))) as agent:
        assert "launch the nodes" in call("describe").content[0].text
        assert "the language node was not found" in call("ask", question="hello").content[0].text
        world.observer.create_service(srv.Teach, "teach", teach)
        frames, scenes = world.publisher(msg.Rgbd, "rgbd"), world.publisher(msg.Scene, "objects")
        world.until(pictured)
        world.until(lambda: "1 cannot be mine" in call("teach", name="mine", object_id=1).content[0].text)
