"""Through the SDK's own client. test_recipes.py and ros/test_agents.py start the server as a process."""

import argparse
import base64
import json
import re
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.agents import connected
from support.furnished import FRAME, result_of, see_a_bedroom
from support.rooms import bedroom, random_scene, scene_of, thing
from support.walked import around, walked
from support.worlds import Block

from scene_describer.agents.server import build_server
from scene_describer.agents.tools import Tools
from scene_describer.cli import mcp
from scene_describer.cli.conversation import Conversation
from scene_describer.cli.main import main
from scene_describer.cli.recorded_room import RecordedRoom
from scene_describer.core.poses import rigid_transform
from scene_describer.core.scene import Change, ChangeKind, OtherRoom, Room, Visibility
from scene_describer.geometry.goals import Robot
from scene_describer.pipeline.narrator import Narrator
from scene_describer.sensors.sample import SAMPLE

POSE = rigid_transform((10, 20, 1.4), (-(0.5**0.5), 0, 0, 0.5**0.5))
"""Looks along y."""


class Played:
    """Stands for a `Conversation`, since scene JSON holds neither images nor free space."""

    def __init__(self, scenes):
        self._scenes, self.speaker = scenes, Narrator()

    def scenes(self):
        for scene in self._scenes:
            self.speaker.observe(scene)
            yield scene, FRAME


@contextmanager
def serving(conversation, pictures=True):
    with (
        closing(RecordedRoom(conversation, pictures)) as room,
        connected(build_server(Tools(room, Narrator()))) as agent,
    ):
        yield agent


def agent_of(*scenes, pictures=True):
    return serving(Played(scenes), pictures)


def opened(*words):
    mcp.add_arguments(parser := argparse.ArgumentParser())
    return serving(Conversation(parser.parse_args(list(map(str, words))), Robot()))


def image_of(result):
    return cv2.imdecode(np.frombuffer(base64.b64decode(result.content[0].data), np.uint8), cv2.IMREAD_COLOR)


def test_the_page_lists_the_tools_and_only_teach_changes_anything():
    page = (Path(__file__).parents[2] / "docs" / "agents.md").read_text().split("## Tools")[1].split("##")[0]
    listed = {row[0]: re.findall(r"\w+", row[1]) for row in re.findall(r"\n\| `(\w+)` \|(.*?)\|", page)}
    with agent_of(bedroom()) as agent:
        tools = agent.tools()
    assert listed == {name: list(one.input_schema["properties"]) for name, one in tools.items()}
    assert [name for name, one in tools.items() if not one.annotations.read_only_hint] == ["teach"]


def test_objects_are_in_the_fixed_frame_with_ages_and_confidences():
    lamp = thing(5, "lamp", -1, 3, (0.3, 0.3, 0.5), visibility=Visibility.OUT_OF_VIEW, last_seen=70.0)
    with agent_of(scene_of(lamp, stamp=100.0, camera_pose=POSE)) as agent:
        reply = agent.reply("list_objects")
    assert (reply["frame"], reply["up"], reply["facing"]) == ("fixed", [0, 0, 1], [0, 1, 0])
    assert reply["objects"] == [
        {
            "id": 5,
            "name": "lamp",
            "center": [9, 23, 0.25],
            "size": [0.3, 0.3, 0.5],
            "confidence": 0.9,
            "age": 30,
        }
    ]


def test_objects_are_chosen_by_kind_doubt_and_room():
    def ids(**arguments):
        return [one["id"] for one in agent.reply("list_objects", **arguments)["objects"]]

    doubtful = thing(7, "pillow", 0, 1, (0.5, 0.3, 0.2), confidence=0.3)
    other = OtherRoom(2, Room("bathroom", 0.9), (5, 0, 0), (thing(8, "toilet", 5, 1, (0.5, 0.5, 0.8)),))
    with agent_of(replace(bedroom(), objects=(*bedroom().objects, doubtful), other_rooms=(other,))) as agent:
        assert (ids(kind=" Pillows"), ids(kind="pillow", doubtful=True)) == ([2, 3], [7, 2, 3])
        assert (ids(kind="furniture"), ids(kind="zeppelin"), ids(room=2)) == ([1, 4], [], [8])
        assert agent.reply("describe")["other_rooms"] == [[2, "bathroom"]]
        assert "no other room 3" in agent.error("list_objects", room=3)


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(0, 150))
def test_every_reply_fits_and_the_pages_hold_each_object_once(seed, rooms):
    others = tuple(OtherRoom(n, Room("conference room", 0.9), (9, 0, 0), ()) for n in range(rooms))
    scene, listed = replace(random_scene(seed, furniture=40), camera_pose=POSE, other_rooms=others), []
    with agent_of(scene) as agent:
        assert agent.reply("describe")["objects"]
        assert agent.reply("ask", question="what do you see?")["text"]
        while page := agent.reply("list_objects", doubtful=True, offset=len(listed))["objects"]:
            listed += [one["id"] for one in page]
    assert sorted(listed) == [one.id for one in scene.objects]


def test_a_conversation_goes_on_from_call_to_call():
    with agent_of(bedroom()) as agent:
        assert agent.reply("ask", question="where is the bed?")["objects"][0]["id"] == 1
        assert agent.reply("ask", question="what color is it?")["answers"] == ["white"]
        found = agent.reply("find", phrase="the lamp")
    assert (found["frame"], found["objects"][0]["id"], found["goal"]) == ("camera", 5, None)
    assert found["no_goal"]


def test_a_goal_is_on_the_floor_of_the_fixed_frame_and_faces_its_object():
    with agent_of(walked([Block("sofa", 1, 3)], *around())) as agent:
        found = agent.reply("find", phrase="the sofa")
        assert image_of(agent.call("picture")).std() > 10
    pose = rigid_transform(found["goal"]["position"], found["goal"]["orientation"])
    way = np.subtract((1, 3, 0), pose[:3, 3])
    assert found["objects"][0]["center"][:2] == [1, 3] and abs(way[2]) < 0.05
    assert 0.5 < np.linalg.norm(way) < 1.6 and pose[:3, 0] @ way > 0.9 * np.linalg.norm(way)


def test_a_change_keeps_its_place_when_the_camera_moves_on():
    before, after = (thing(1, "chair", x, 2, (0.5, 0.5, 0.9)) for x in (0, 1))
    moved = Change(ChangeKind.MOVED, 10.0, after, before.cuboid)
    first = scene_of(after, stamp=10.0, camera_pose=POSE, changes=(moved,))
    last = scene_of(stamp=70.0, camera_pose=np.eye(4), changes=(Change(ChangeKind.NEW_ROOM, 70.0),))
    with agent_of(first, last) as agent:
        room, chair = agent.reply("changes")["changes"]
        assert agent.reply("changes", within=30)["changes"] == [room]
    assert (room["change"], chair["change"], chair["age"], chair["id"]) == ("new-room", "moved", 60, 1)
    assert (chair["from"], chair["center"]) == ([10, 22, 0.45], [11, 22, 0.45])


def test_camera_images_can_be_withheld():
    with agent_of(bedroom()) as agent:
        assert np.median(image_of(agent.call("picture", object_id=1))) == pytest.approx(60, abs=2)
        assert "no object 99" in agent.error("picture", object_id=99)
    with agent_of(bedroom(), pictures=False) as agent:
        assert "no camera image" in agent.error("picture", object_id=1)


def test_a_taught_name_is_listed_and_found(monkeypatch):
    see_a_bedroom(monkeypatch)
    with opened(SAMPLE, "--limit", 1, "--fps", 0, "--no-open-vocabulary") as agent:
        agent.reply("teach", name="my reading light", object_id=5)
        assert agent.reply("list_objects", kind="lamp")["objects"][0]["name"] == "my reading light"
        assert agent.reply("find", phrase="my reading light")["objects"][0]["id"] == 5
        assert "no object 99" in agent.error("teach", name="it", object_id=99)


def test_bad_calls_get_errors_and_the_server_goes_on(tmp_path):
    (file := tmp_path / "room.jsonl").write_text(json.dumps(result_of(bedroom()).to_json()))
    with opened(file) as agent:
        assert "question" in agent.error("ask", question="why " * 5000)
        assert "offset" in agent.error("list_objects", offset=-1)
        assert "needs images" in agent.error("teach", name="my bed", object_id=1)
        assert agent.reply("ask", question='{"bed": null}')["text"]


def test_half_a_recording_is_never_served(monkeypatch):
    def scenes():
        yield bedroom()
        go_on.wait()
        raise OSError("the disk is gone")

    go_on = Event()
    with serving(Played(scenes())) as agent:
        with monkeypatch.context() as patch:
            patch.setattr("scene_describer.cli.recorded_room._PATIENCE", 0.01)
            early = agent.call("describe")
        go_on.set()
        assert early.is_error and "still being read" in early.content[0].text
        assert "the disk is gone" in agent.error("describe")


def test_the_room_is_described_in_the_units_that_were_asked_for(monkeypatch, tmp_path):
    def serve(server, transport):
        with connected(server) as agent:
            texts.append(agent.reply("describe")["text"])

    texts = []
    monkeypatch.setattr("mcp.server.mcpserver.MCPServer.run", serve)
    (file := tmp_path / "room.jsonl").write_text(json.dumps(result_of(bedroom()).to_json()))
    assert main(["mcp", str(file), "--units", "feet"]) == 0
    assert "feet" in texts[0] and "meters" not in texts[0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent"], "absent"),
        ([str(SAMPLE), "--namespace", "head"], "not both"),
        (["--units", "feet"], "on the language node"),
    ],
)
def test_a_mistake_ends_the_command(capsys, words, cause):
    assert main(["mcp", *words]) == 1
    assert cause in capsys.readouterr().err
