from dataclasses import replace

import numpy as np
import pytest
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger
from support.rooms import bedroom, dining_room

from scene_describer import msg, srv
from scene_describer.core.scene import Change, ChangeKind
from scene_describer.ros.conversions.geometry import from_xyz
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.nodes.language import LanguageNode


class Talk:
    def __init__(self, world, **parameters):
        self.world = world
        world.start(LanguageNode, **parameters)
        self.utterances = world.collect(msg.Utterance, "utterance")
        self.descriptions = world.collect(msg.Description, "description")
        self.graphs = world.collect(msg.SceneGraph, "scene_graph")
        self._objects = world.publisher(msg.Scene, "objects")

    def show(self, scene):
        """Returns what the scene made the node say."""
        self.graphs.clear()
        self.utterances.clear()
        self._objects.publish(to_scene(scene, Header(frame_id="camera"), "map"))
        self.world.until(lambda: self.graphs)
        self.world.spin(0.1)
        return " ".join(utterance.text for utterance in self.utterances)


def without_lamp():
    room = bedroom()
    lamp = next(one for one in room.objects if one.name == "lamp")
    rest = tuple(one for one in room.objects if one is not lamp)
    return replace(room, objects=rest, changes=(Change(ChangeKind.GONE, 2.0, lamp),))


def test_a_room_is_described_once_and_then_only_what_is_new(world):
    talk = Talk(world)
    texts = world.collect(String, "text")
    first = talk.show(bedroom())
    assert "bed" in first
    assert texts[0].data == talk.descriptions[0].text == first
    assert talk.utterances[0].expiry.sec == 20
    edges = {(one.source, one.relation, one.target) for one in talk.graphs[0].relations}
    spoken = {(one.source, one.relation, one.target) for one in talk.descriptions[0].relations}
    assert (5, "on-top-of", 4) in edges
    assert spoken
    assert spoken < edges

    assert talk.show(bedroom()) == ""
    assert "lamp" in talk.show(without_lamp())
    assert (talk.descriptions[-1].kind, len(talk.descriptions[-1].sentences)) == (msg.Description.CHANGES, 1)
    assert "table" in talk.show(replace(dining_room(), changes=(Change(ChangeKind.NEW_ROOM, 3.0),)))
    assert talk.descriptions[-1].kind == msg.Description.ROOM


def test_on_request_it_speaks_only_when_asked_and_the_mode_can_change(world):
    talk = Talk(world, mode="on_request")
    assert "nothing has been seen yet" in world.call(srv.Describe, "describe").message
    assert talk.show(bedroom()) == talk.show(without_lamp()) == ""
    brief, detailed = (world.call(srv.Describe, "describe", style=style) for style in ("brief", "Detailed"))
    assert 0 < len(brief.description.text) < len(detailed.description.text)
    assert "brief, normal, detailed" in world.call(srv.Describe, "describe", style="florid").message
    assert [utterance.priority for utterance in talk.utterances] == [msg.Utterance.REQUEST] * 2

    world.set("language", "period", 0.5)
    world.set("language", "mode", "periodic")
    world.until(lambda: len(talk.utterances) == 4)
    assert talk.utterances[-1].priority == msg.Utterance.NARRATION


def test_an_answer_holds_its_objects_poses_in_the_fixed_frame(world):
    talk = Talk(world, mode="on_request")
    assert world.call(srv.Ask, "ask", question="Where is the bed?").answer.status == msg.Answer.NOT_SEEN
    answers = world.collect(msg.Answer, "answer")
    pose = np.eye(4)
    pose[:3, 3] = (10, 20, 30)
    talk.show(replace(bedroom(), camera_pose=pose))
    answer = world.call(srv.Ask, "ask", question="What is on the nightstand?").answer
    assert (answer.status, answer.answers) == (msg.Answer.ANSWERED, ["lamp"])
    index = [one.name for one in answer.objects].index("lamp")
    center = np.add(bedroom().objects[4].cuboid.center, (10, 20, 30))
    assert answer.poses[index].header.frame_id == "map"
    assert from_xyz(answer.poses[index].pose.position) == pytest.approx(center)

    talk.show(without_lamp())
    world.publisher(String, "question").publish(String(data="what changed?"))
    world.until(lambda: len(answers) == 2 and talk.utterances)
    assert "lamp" in answers[-1].text
    assert (talk.utterances[-1].text, talk.utterances[-1].priority) == (
        answers[-1].text,
        msg.Utterance.REQUEST,
    )


def test_a_caption_can_join_or_replace_the_paragraph(world):
    Talk(world, mode="on_request").show(dining_room())
    trees = {}
    for mode in ("off", "add", "only"):
        assert world.set("language", "caption", mode).successful
        trees[mode] = [one.tree for one in world.call(srv.Describe, "describe").description.sentences]
    assert trees["only"] == ["caption"]
    assert trees["add"] == ["caption", *trees["off"]]


def test_find_is_silent_and_answers_follow_the_listeners_settings(world):
    talk = Talk(world, mode="on_request", units="steps")
    talk.show(bedroom())
    found = world.call(srv.Find, "find", phrase="the pillow on the left")
    assert ([one.id for one in found.answer.objects], list(found.goal)) == ([2], [])
    assert "steps away" in found.answer.text
    assert world.call(srv.Ask, "ask", question="[BLANK_AUDIO]").answer.text == ""
    world.call(srv.Ask, "ask", question="thanks")
    world.until(lambda: talk.utterances)
    assert [one.text for one in talk.utterances] == ["You're welcome."]


def test_a_programs_queries_are_silent_and_leave_the_persons_conversation_alone(world):
    talk = Talk(world, mode="on_request")
    talk.show(bedroom())
    answers = world.collect(msg.Answer, "answer")
    first = world.call(srv.Ask, "ask", question="where is the lamp").answer
    assert world.call(srv.Ask, "query", question="how many pillows are there, in feet").answer.answers == [
        "2"
    ]
    assert [one.id for one in world.call(srv.Find, "find", phrase="the bed").answer.objects] == [1]
    assert world.call(srv.Ask, "ask", question="say that again").answer.text == first.text
    last = world.call(srv.Ask, "ask", question="how far away is it").answer
    assert [one.name for one in last.objects] == ["lamp"] and "meters" in last.text
    world.until(lambda: len(talk.utterances) == 3 and len(answers) == 4)
    assert [one.text for one in talk.utterances] == [first.text, first.text, last.text]
    assert not any("pillows" in one.question for one in answers)


def test_stop_silences_the_speech_node(world):
    stops = []
    world.observer.create_service(Trigger, "stop_speaking", lambda _, response: stops.append(1) or response)
    Talk(world, mode="on_request").show(bedroom())
    world.until(lambda: world.call(srv.Ask, "ask", question="stop talking") and stops)
    assert stops


def test_an_old_scene_is_said_to_be_old(world, monkeypatch):
    Talk(world, mode="on_request").show(bedroom())
    monkeypatch.setattr("scene_describer.ros.nodes.language._STALE_SECONDS", 0)
    texts = (
        world.call(srv.Ask, "ask", question="is there a bed").answer.text,
        world.call(srv.Describe, "describe").description.text,
    )
    assert all(
        text.startswith("My camera has stopped sending pictures. What I know is from") for text in texts
    )
