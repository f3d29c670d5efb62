"""The whole room in words, other rooms, glimpses, and a very large map."""

import json
import re
from dataclasses import replace
from random import Random

import pytest
from support.rooms import bedroom, random_scene, scene_of, thing

from scene_describer.core.scene import OtherRoom, Room, Visibility
from scene_describer.graph import build, relations
from scene_describer.graph.attention import MOST_RELATED
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.listener import Listener
from scene_describer.pipeline.narrator import Narrator, Wording
from scene_describer.pipeline.scene_json import scene_from_json, to_json


def unseen(*arguments, **fields):
    return thing(*arguments, visibility=Visibility.OUT_OF_VIEW, last_seen=40.0, **fields)


KITCHEN = (
    unseen(30, "counter", 7, 0, (2, 0.6, 0.9)),
    unseen(31, "kettle", 7, 0, (0.2, 0.2, 0.25), 0.9, attributes=("red",)),
    unseen(32, "chair", 6, 1.5, (0.5, 0.5, 0.9)),
    unseen(33, "refrigerator", 7, -1.5, (0.7, 0.7, 1.8)),
)
HOME = replace(
    bedroom(),
    stamp=100.0,
    objects=(
        *bedroom().objects,
        unseen(10, "desk", 2, -0.5, (0.7, 1.4, 0.75)),
        unseen(11, "laptop", 2, -0.5, (0.25, 0.35, 0.2), 0.75),
        unseen(12, "chair", 1.4, -0.5, (0.5, 0.5, 0.9)),
        unseen(13, "door", -1.5, 0, (0.05, 0.9, 2)),
        unseen(14, "window", 0, -1.5, (1.2, 0.05, 1.2), 0.9),
    ),
    glimpsed=(unseen(20, "sofa", 0, -1.1, (1.8, 0.7, 0.8), confidence=0.3),),
    other_rooms=(OtherRoom(2, Room("kitchen", 0.9), (6.0, 0.0, 0.0), KITCHEN),),
)


def talk(*questions, scene=HOME, listener=None):
    narrator = Narrator()
    narrator.listener = listener or Listener()
    narrator.observe(scene)
    return [narrator.ask(one) for one in questions][-1]


def test_the_room_is_told_by_its_groups_of_furniture():
    assert talk("describe the room").text.endswith(
        "a bedroom. The part of the room that I have seen is about six by four meters. "
        "Straight ahead, about two meters away, is a white bed with a nightstand beside it. "
        "On the bed are two pillows. Above the bed is a picture. "
        "On my right, about one and a half meters away, is a desk with a chair at it. "
        "On the desk is a laptop. "
        "There is a door on my left, about one and a half meters away. There is also a window and a lamp. "
        "Elsewhere I know of a kitchen. Some of this is from memory."
    )


def test_what_it_sees_stays_with_the_view():
    assert not re.search("desk|door|kitchen", talk("what do you see").text)


@pytest.mark.parametrize(
    ("listener", "room", "view"),
    [
        (Listener("clock", "steps"), "At three o'clock, about two steps away, is a desk", "steps away, at"),
        (Listener(facing_robot=True), "On your left, about one and a half meters from me", "on your right"),
    ],
)
def test_descriptions_follow_the_listeners_settings(listener, room, view):
    narrator = Narrator()
    narrator.observe(HOME)
    narrator.description(Wording("detailed"))
    narrator.listener = listener
    assert room in narrator.room_description().text
    assert view in narrator.description(Wording("detailed")).text


@pytest.mark.parametrize(
    ("questions", "words", "meant"),
    [
        (
            ["where is the kettle"],
            "In the kitchen, the kettle is on the counter. It is about seven meters",
            31,
        ),
        (["is there a kettle"], "In the kitchen, I know of a kettle.", 31),
        (["where is the kettle", "what color is it"], "red", 31),
        (["what is on the counter"], "In the kitchen, ", 31),
        (["where is the chair"], "desk", 12),
        (["where is the chair in the kitchen"], "In the kitchen, the chair", 32),
        (["take me to the fridge"], "I can't go anywhere myself. In the kitchen, the refrigerator", 33),
        (["where can I keep this cold"], "In the kitchen, I know of a refrigerator", 33),
        (["describe the kitchen"], "This is what I remember of the kitchen.", 30),
    ],
)
def test_it_answers_from_another_room(questions, words, meant):
    answer = talk(*questions)
    assert words in answer.text and meant in answer.objects


def test_it_knows_where_another_room_lies():
    assert talk("where is the kitchen").text.startswith("The kitchen lies on my right, about seven meters")


@pytest.mark.parametrize("question", ["is there a sofa", "where is the couch", "how many sofas are there"])
def test_a_glimpse_is_never_denied(question):
    answer = talk(question)
    assert re.match(r"I may have seen one \w+ the window\. That was behind me", answer.text), answer.text
    assert (answer.status, answer.answers, answer.objects) == (Status.NOT_SEEN, (), ())


def test_glimpses_and_other_rooms_survive_json():
    record = json.loads(json.dumps(to_json(replace(HOME, keyframe=False))))
    scene = scene_from_json(record)
    assert not scene.keyframe and to_json(scene) == record
    assert talk("where is the kettle", scene=scene).objects == (31,)
    assert not {"glimpsed", "other_rooms", "keyframe"} & to_json(bedroom()).keys()


@pytest.mark.parametrize("seed", range(20))
def test_no_object_is_introduced_twice_and_no_doubtful_one_at_all(seed):
    narrator, scene = Narrator(), random_scene(seed)
    narrator.observe(scene)
    sentences = narrator.room_description().sentences
    assert {id_ for one in sentences for id_ in one.objects} <= {
        o.id for o in scene.objects if not o.doubtful
    }
    placed = [one.mentions[0].objects for one in sentences if one.tree.startswith("from-here")]
    assert len(placed) == len(set(placed))


def test_frames_between_keyframes_build_no_graph(monkeypatch):
    narrator = Narrator()
    narrator.observe(HOME)
    narrator.announce(Wording(), 100.0)
    monkeypatch.setattr(build, "build_graph", pytest.fail)
    for stamp in (100.1, 100.2):
        narrator.observe(replace(HOME, stamp=stamp, keyframe=False))
        assert not narrator.announce(Wording(), stamp).description.sentences
        assert narrator.graph.scene.stamp == stamp and "bed" in narrator.description(Wording()).text


def test_on_a_huge_map_few_objects_are_related_and_a_far_one_is_found(monkeypatch):
    random, sizes, measure = Random(0), [], relations.measure_pairs
    monkeypatch.setattr(relations, "measure_pairs", lambda boxes: sizes.append(len(boxes)) or measure(boxes))
    crowd = [
        unseen(n, random.choice(["chair", "box"]), *(random.uniform(-20, 20) for _ in "xy"), (0.5, 0.5, 0.9))
        for n in range(100, 2100)
    ]
    far = unseen(1, "table", 30, 30, (1, 1, 0.75)), unseen(2, "kettle", 30, 30, (0.2, 0.2, 0.2), 0.75)
    scene = scene_of(*(replace(one, confidence=1.0) for one in crowd), *far, stamp=50.0)
    assert "The kettle is on the table" in talk("where is the kettle", scene=scene).text
    assert "many chairs, but I'm not sure how many" in talk("how many chairs are there", scene=scene).text
    assert not talk("is there a chair on a box", scene=scene).text.startswith("No")
    assert len(talk("describe the room", scene=scene).text) < 1000
    assert max(sizes) <= MOST_RELATED
