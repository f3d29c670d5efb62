"""Several requests in one utterance, and utterances that lean on earlier ones."""

from dataclasses import replace

import pytest
from support.rooms import scene_of, thing

from scene_describer.core.scene import Room, Visibility, Wall
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.answerer import Answerer

SEAT, CUP = (0.5, 0.5, 0.9), (0.1, 0.1, 0.1)
OFFICE = scene_of(
    thing(1, "desk", 0, 2, (1.6, 0.8, 0.75)),
    thing(2, "keyboard", 0, 1.9, (0.45, 0.15, 0.03), 0.75),
    thing(3, "cup", -0.6, 2, CUP, 0.75, attributes=("red",)),
    thing(4, "cup", 0.6, 2, CUP, 0.75, attributes=("white",)),
    thing(5, "paper", 0, 2.25, (0.3, 0.2, 0.01), 0.75),
    thing(6, "sofa", 3, 3, (2, 0.9, 0.8), attributes=("green",)),
    thing(7, "chair", -1.6, 1.6, SEAT),
    thing(8, "door", -3, 4, (0.9, 0.05, 2)),
    room="office",
    walls=(Wall((0, 0, -1), 4),),
)


def talk(*utterances, scene=OFFICE, look_up=None):
    graph, answerer = build_graph(scene), Answerer(look_up=look_up)
    return [answerer.ask(graph, one) for one in utterances][-1]


@pytest.mark.parametrize(
    ("utterance", "meant", "words"),
    [
        ("where's the sofa and what colour is it", (6,), "green"),
        ("where are the door and the sofa", (8, 6), "The sofa"),
        ("how many cups are there and is there a chair", (3, 4, 7), "Yes, I see a chair"),
        ("is the door locked and how far is the sofa", (8, 6), "can't tell"),
    ],
)
def test_each_request_is_answered(utterance, meant, words):
    answer = talk(utterance)
    assert set(answer.objects) == set(meant) and words in answer.text, answer.text


@pytest.mark.parametrize(
    ("utterances", "meant"),
    [
        (["what is left of the keyboard", "and the other side"], 4),
        (["where is the red cup", "how big is that cup"], 3),
        (["where is the red cup", "and the white one"], 4),
        (["where can I sit", "anything softer than that"], 6),
        (["where is the sofa", "is it clean", "how far is it"], 6),
        (["where is the chair", "is it taller than the door"], 8),
        (["where's the key bored"], 2),
        (["what colour is the so far"], 6),
        (["which way is the door"], 8),
        (["diameter of the red cup"], 3),
        (["okay door then"], 8),
        (["what is on the desk", "how wide is it"], 1),
        (["where's the thing you type with"], 2),
        (["what colour is that big squashy thing"], 6),
        (["I'd rather not use the red cup, is there another"], 4),
        (["where is the cup that isn't red"], 4),
        (["find me a cup, not the white one"], 3),
        (["my back is bad so how high is the desk"], 1),
        (["that couch you mentioned, what colour was it"], 6),
        (["where is the white cup", "where is the door", "how big is the cup"], 4),
        (["where can I sit", "how far is it", "is there anything softer like a couch"], 6),
        (["where is the sofa", "is it a gizmo brand", "how far is it"], 6),
    ],
)
def test_the_object_meant(utterances, meant):
    answer = talk(*utterances)
    assert meant in answer.objects and answer.status is Status.ANSWERED, answer.text


@pytest.mark.parametrize(
    ("utterances", "words"),
    [
        (["where is the sofa", "I'm hungry", "where is it"], "I don't see anything to eat"),
        (["is there a piano", "list the objects you detected"], "a desk"),
        (["I must wash the cups how many are there"], "two cups"),
        (
            ["I want to draw is there a pen"],
            "I don't see a pen, but I can miss small things. I see some paper",
        ),
        (["where is the desk", "and nothing's lying on it is there"], "On the desk are"),
        (["what's the biggest thing you saw"], "the sofa"),
        (["is the sofa blue or green"], "The sofa is green."),
        (["distance from the chair to the door"], "from the door"),
        (["distance to the wall in feet"], "about 13 feet away, straight ahead"),
        (["how far is the door", "how sure are you about that"], "an estimate"),
        (["is the way clear", "what about to the right"], "to my right"),
        (["are there any steps I should worry about"], "can't make out a step that leads down"),
        (["where is my blue sofa"], "I don't see a blue sofa. I see a green sofa."),
        (["where is the keyboard", "it's not on the sofa is it"], "The keyboard is on the desk."),
        (["what is right of the keyboard", "and left"], "left of the keyboard"),
        (["where is the chair", "is anyone on it", "how far is it"], "The chair is about"),
        (["what is that red thing", "and the green one"], "sofa"),
        (["where are the cups", "how many are red"], "one red cup"),
        (["are there more cups than chairs"], "I see two cups. I see one chair."),
        (["where is the sofa", "what did you say was on the desk"], "a keyboard"),
        (["is the keyboard on the desk"], "Yes, the keyboard is on the desk."),
        (["are the cups the same size"], "The cup on the left is about"),
        (["how far is it from the chair to the door"], "from the door"),
        (["where is the door", "the sofa how far is it"], "The sofa is about"),
        (["what is at three o'clock"], "a sofa"),
        (["how far is the door", "and to the sofa", "so which is closer"], "The nearer one is the sofa."),
        (["where is the red cup", "is it left of the white one"], "left of"),
        (["is there one cup or two"], "two cups"),
        (["where is the door", "which way to the gizmo"], "gizmo"),
        (["I brought soup where can I warm it up"], "anything to cook with"),
        (["it's my first day give me the quick tour"], "a desk"),
        (["where is the door", "about how many steps"], "steps away"),
        (["do you see anything red"], "a red cup"),
        (["the sofa's blue right"], "green"),
        (["okay thanks"], "You're welcome."),
        (["is the keyboard near the edge"], "about 20 centimeters from the edge of the desk"),
        (["everything within one metre"], "I don't recognize any that close"),
        (["is there more room on the left or on the right"], "to my right"),
        (["my left or your left"], "Left and right are mine"),
    ],
)
def test_the_reply(utterances, words):
    assert words in talk(*utterances).text


@pytest.mark.parametrize("question", ["what is on the left table", "is there anything on the left table"])
def test_the_other_landmark(question):
    tables = [thing(index, "table", x, 3, (1, 0.6, 0.7)) for index, x in enumerate((-1.5, 1.5))]
    load = [(2, "cup", -1.7), (3, "bowl", -1.3), (4, "book", 1.5)]
    scene = scene_of(*tables, *(thing(id_, name, x, 3, CUP, 0.7) for id_, name, x in load))
    assert talk(question, "and on the other one", scene=scene).objects == (4,)


def test_stop_is_silent_after_a_need_that_was_not_met():
    assert talk("I'm hungry", "stop talking").text == ""


def test_what_was_found_by_its_looks_keeps_its_name():
    scene = replace(OFFICE, objects=(*OFFICE.objects, thing(9, "object", 0.3, 2.2, CUP, 0.75)))
    answer = talk("where is the gizmo", "how far is it", scene=scene, look_up=lambda _: [9])
    assert answer.text.startswith("The gizmo is about")


def test_the_other_mug_is_the_other_cup():
    assert talk("where is my mug", "and the other one", look_up=lambda _: [3]).objects == (4,)


def test_the_age_of_a_memory_is_not_told_twice_running():
    sofa = replace(OFFICE.objects[5], visibility=Visibility.OUT_OF_VIEW, last_seen=10.0)
    scene = scene_of(sofa, stamp=40.0)
    assert "30 seconds ago" in talk("where is the sofa", scene=scene).text
    assert "ago" not in talk("where is the sofa", "how big is it", scene=scene).text
    assert "30 seconds ago" in talk("where is the sofa", "when did you last see it", scene=scene).text


@pytest.mark.parametrize(
    "question",
    [
        "is the sofa against the wall",
        "is the chair in the corner",
        "is this a living room",
        "is the chair under the desk",
    ],
)
def test_what_is_a_matter_of_judgement_is_never_denied(question):
    assert not talk(question).text.startswith("No")


@pytest.mark.parametrize(
    ("question", "word"),
    [("is the room rectangular", "rectangular"), ("what's the closest thing I could lean on", "lean")],
)
def test_a_verb_or_an_adjective_is_not_sought_as_a_thing(question, word):
    assert word not in talk(question).text


def test_what_lies_under_the_camera_has_no_bearing():
    assert (
        "right below me"
        in talk("where is the rug", scene=scene_of(thing(1, "rug", 0.2, 0, (2, 2, 0.01)))).text
    )


def test_nothing_is_seen_inside_a_cupboard():
    scene = scene_of(thing(1, "cabinet", 0, 2, (1, 0.6, 1)), thing(2, "bowl", 0, 2, CUP, 0.4))
    assert "can't see inside" in talk("what is in the cupboard", scene=scene).text


def test_a_doubtful_room_goes_by_its_furniture():
    scene = replace(scene_of(thing(1, "stove", 0, 2, SEAT)), room=Room("office", 0.3))
    assert talk("what room is this", scene=scene).text == "This looks like a kitchen."
