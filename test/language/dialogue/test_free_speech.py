"""Loose ways of asking, at a table and in a room, and the replies that must not be a "Yes" or a "No"."""

from dataclasses import replace

import pytest
from support.rooms import scene_of, thing

from scene_describer.core.scene import Visibility
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.answerer import Answerer

CUP, SEAT, AWAY = (0.1, 0.1, 0.1), (0.5, 0.5, 0.9), {"visibility": Visibility.HIDDEN}
TABLE = scene_of(
    thing(1, "table", 0, 0.9, (1.4, 0.9, 0.75)),
    thing(2, "cup", -0.45, 0.8, CUP, 0.75, attributes=("red",)),
    thing(3, "cup", 0.1, 0.7, CUP, 0.75, attributes=("white",)),
    thing(4, "bowl", 0.4, 0.7, (0.16, 0.16, 0.08), 0.75, attributes=("green",)),
    thing(5, "cereal box", 0.55, 1.15, (0.2, 0.07, 0.3), 0.75, attributes=("blue",)),
    thing(6, "flashlight", -0.2, 0.85, (0.18, 0.04, 0.04), 0.75, attributes=("blue",)),
    thing(7, "bottle", -0.25, 1.15, (0.07, 0.07, 0.22), 0.75),
    thing(8, "stapler", -0.15, 0.58, (0.14, 0.04, 0.05), 0.75, likely_color="black"),
    room="kitchen",
)
ROOM = scene_of(
    thing(1, "sofa", 2.5, 2.5, (2, 0.9, 0.8)),
    thing(2, "plant", 2.5, 3.4, (0.5, 0.5, 1.5)),
    thing(3, "plant", -3, 1, (0.4, 0.4, 0.6)),
    thing(4, "chair", -1, 1.2, SEAT, **AWAY),
    thing(5, "counter", -1, 4.5, (2.4, 0.6, 0.9)),
    thing(6, "coffee machine", -1.5, 4.5, (0.3, 0.3, 0.4), 0.9),
    thing(7, "window", 1, 5, (1, 0.05, 1), 1),
    thing(8, "backpack", 0.9, 1.5, (0.3, 0.2, 0.4)),
    thing(9, "monitor", -0.2, 4.5, (0.5, 0.1, 0.35), 0.9),
    thing(10, "box", -3, 3, (0.4, 0.3, 0.3), **AWAY),
    room="living room",
)


def talk(scene, utterances):
    graph, answerer = build_graph(scene), Answerer()
    return [answerer.ask(graph, one) for one in utterances.split(" | ")][-1]


@pytest.mark.parametrize(
    ("scene", "utterances", "meant", "words"),
    [
        (TABLE, "how many mugs", {2, 3}, "two cups"),
        (TABLE, "where's my mug | the red one", {2}, "The cup is on the table"),
        (TABLE, "what's the blue thing", {5, 6}, "blue flashlight"),
        (TABLE, "what's that tall thing at the back on the left", {7}, "You may mean a bottle"),
        (TABLE, "what's on the far right", {4}, "bowl"),
        (TABLE, "what's on the right side of the table", {3, 4, 5}, "On the right side of the table"),
        (TABLE, "what's furthest left", {2}, "leftmost"),
        (TABLE, "where's my phone | what's that green blob", {4}, "bowl"),
        (TABLE, "where's the bowl | count everything | how many are blue", {5, 6}, "one blue flashlight"),
        (TABLE, "how many cups | is the left one closer than the right one", {3}, "nearest"),
        (TABLE, "which cup is nearest | is it the red one", {3}, "white"),
        (ROOM, "what has the counter got on it", {6, 9}, "coffee machine"),
        (ROOM, "I'm blind | where is the sofa", {1}, "o'clock"),
        (TABLE, "what kind of cereal", {5}, "can't tell what kind"),
        (TABLE, "the bowl isn't blue is it", {4}, "The bowl is green"),
        (TABLE, "is there any food", {5}, "cereal box"),
        (TABLE, "is the bowl the biggest thing", {1}, "the table"),
        (TABLE, "where's the cereal from the bowl", {4, 5}, "behind the bowl"),
        (TABLE, "how many cups | which is on the left", {2}, "to my left"),
        (TABLE, "how many cups | what colour is the far one", {2}, "red"),
        (TABLE, "what's behind the torch | what's in front of it", {8}, "stapler"),
        (TABLE, "which is taller the bottle or the cereal | by how much", {5, 7}, "30 centimeters high"),
        (TABLE, "where's the bowl | is it a plate", {4}, "It is a bowl"),
        (TABLE, "where are the bowl and the stapler | how far apart are they", {4, 8}, "centimeters from"),
        (ROOM, "where's the sofa | what room is this | does it have windows", {7}, "window"),
        (ROOM, "were there any plants by the sofa", {2}, "a plant"),
        (ROOM, "does the counter have a coffee machine", {6}, "coffee machine"),
        (ROOM, "where did you say the coffee was", {6}, "The coffee machine is on the counter"),
        (ROOM, "did you pass a cardboard box", {10}, "I know of a box"),
        (ROOM, "where's the sofa | is it free", {1}, "room on the sofa"),
        (ROOM, "how many plants | is there one near the sofa", {2}, "a plant"),
        (ROOM, "where's the sofa | is it big", {1}, "two meters|2 meters"),
        (ROOM, "what's on the counter | is there a dog | what else is on there", set(), "That's all"),
        (ROOM, "anything I could trip on", {8}, "backpack"),
        (ROOM, "how many steps to the sofa", {1}, "steps"),
        (ROOM, "how many steps to the sofa | where's the window", {7}, "meters"),
        (ROOM, "I'm blind, where is the sofa", {1}, "o'clock"),
    ],
)
def test_what_is_meant(scene, utterances, meant, words):
    answer = talk(scene, utterances)
    assert set(answer.objects) == meant and any(one in answer.text for one in words.split("|")), answer.text


@pytest.mark.parametrize(
    ("scene", "utterances", "words"),
    [
        (ROOM, "what colour is the sofa | and the wall behind it", "walls"),
        (ROOM, "what's on the monitor", "can't read"),
        (ROOM, "speak up", "my voice"),
        (ROOM, "is there a window | is there a drink I could knock over", "I don't see a drink"),
        (ROOM, "who left all this here", "about people"),
        (ROOM, "where's my phone | look on the counter", "a phone on the counter"),
        (TABLE, "what colour is the bowl | no milk either", "I don't see any milk"),
        (TABLE, "what's that machine with all the wires", "which thing you mean"),
        (TABLE, "is the cereal on the left", "to my right"),
    ],
)
def test_no_other_thing_stands_in(scene, utterances, words):
    answer = talk(scene, utterances)
    assert answer.status is not Status.ANSWERED and words in answer.text, answer.text


@pytest.mark.parametrize(
    ("scene", "utterances"),
    [
        (ROOM, "where's the box | is it still there"),
        (ROOM, "is anyone on the chair"),
        (TABLE, "is there anything black"),
    ],
)
def test_no_verdict_rests_on_memory_or_on_a_likely_colour(scene, utterances):
    answer = talk(scene, utterances)
    assert answer.text and not answer.text.startswith(("Yes", "No,")) and not answer.answers, answer.text


def test_it_asks_back_only_if_the_answer_depends_on_it():
    left, right = (thing(id_, "monitor", x, 1, (0.5, 0.1, 0.35), 0.75) for id_, x in ((1, -0.3), (2, 0.3)))
    small = thing(2, "monitor", 0.3, 1, (0.3, 0.1, 0.2), 0.75)
    assert "50 centimeters" in talk(scene_of(left, right), "how wide is the monitor").text
    assert talk(scene_of(left, small), "how wide is the monitor").status is Status.AMBIGUOUS


def test_the_table_is_the_one_that_fills_the_view():
    scene = replace(TABLE, objects=(*TABLE.objects, thing(9, "table", 3, -2, (0.8, 0.8, 0.4), **AWAY)))
    assert talk(scene, "how long is the table").objects == (1,)


def test_a_sink_is_not_under_its_counter():
    counter, sink = (
        thing(1, "counter", 0, 2, (2, 0.6, 0.05), 0.87),
        thing(2, "sink", 0, 2, (0.5, 0.4, 0.2), 0.6),
    )
    assert "under" not in {
        one.relation for one in build_graph(scene_of(counter, sink)).relations if one.source == 2
    }
