"""Replies that own up to what was not checked, and follow-ups that must not be about the wrong thing."""

from dataclasses import replace

import pytest
from support.rooms import scene_of, thing

from scene_describer.core.scene import Visibility
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.answerer import Answerer

AWAY = {"visibility": Visibility.HIDDEN}
TABLE = scene_of(
    thing(1, "table", 0, 0.9, (1.4, 0.9, 0.75)),
    thing(2, "cup", -0.45, 0.8, (0.1, 0.1, 0.1), 0.75),
    thing(3, "hat", 0, 1.1, (0.2, 0.2, 0.1), 0.75),
    thing(4, "bowl", 0.4, 0.7, (0.16, 0.16, 0.08), 0.75),
    thing(5, "bottle", -0.3, 1.25, (0.07, 0.07, 0.22), 0.75),
    thing(6, "stapler", -0.15, 0.58, (0.14, 0.04, 0.05), 0.75),
    room="kitchen",
)
ROOM = replace(
    scene_of(
        thing(1, "table", 0, 2, (2.4, 0.9, 0.75)),
        thing(2, "table", -7, 1, (1, 1, 0.75), **AWAY),
        thing(3, "sofa", 3, 4, (2, 0.9, 0.8)),
        thing(4, "plant", 3, 4.9, (0.5, 0.5, 1.5)),
        thing(5, "backpack", 2, 1, (0.3, 0.2, 0.4)),
        thing(6, "bag", -2, 3, (0.3, 0.2, 0.4)),
        thing(7, "chair", -1.8, 1.2, (0.5, 0.5, 0.9)),
        thing(8, "door", -3, 5, (0.9, 0.05, 2)),
        room="living room",
    ),
    glimpsed=(thing(20, "rug", 2, 3, (1.5, 1, 0.02)),),
)


def talk(scene, utterances):
    graph, answerer = build_graph(scene), Answerer()
    return [answerer.ask(graph, one) for one in utterances.split(" | ")][-1]


@pytest.mark.parametrize(
    "utterance",
    [
        "how far did you walk",
        "what was the first thing you saw",
        "how close are we to finishing",
        "how far off is christmas",
        "is my name on it",
    ],
)
def test_what_is_not_understood_is_not_about_the_last_thing(utterance):
    answer = talk(ROOM, f"where is the sofa | {utterance}")
    assert answer.status is not Status.ANSWERED
    assert not answer.objects


@pytest.mark.parametrize(
    ("scene", "utterances", "words"),
    [
        (TABLE, "I'm thirsty", "I can't tell what is in it"),
        (TABLE, "do you smell gas", "I can't smell"),
        (TABLE, "so what can't you do", "I can't handle things"),
        (TABLE, "where are my keys | maybe under the hat", "I can't see underneath the hat."),
        (TABLE, "is there anything under the hat", "I can't see underneath the hat."),
        (TABLE, "where's the hat | is it in front of the bowl or behind it", "farther from me than the bowl"),
        (ROOM, "are there any wires I could catch my foot on", "cables"),
        (ROOM, "could I trip on the way to the sofa", "cables"),
        (
            ROOM,
            "where's the sofa | would a wheelchair fit through there",
            "I can't tell whether there is room",
        ),
        (ROOM, "where's the door | would a wheelchair fit through there", "90 centimeters wide"),
        (ROOM, "how many tables | where's the round one", "I can't tell whether a thing is round."),
        (ROOM, "what color is the rug", "good enough look to tell the color"),
    ],
)
def test_it_says_what_it_cannot_tell(scene, utterances, words):
    assert words in talk(scene, utterances).text


@pytest.mark.parametrize(
    ("scene", "utterances", "meant"),
    [
        (TABLE, "where's the stapler | how far from the bowl", (6, 4)),
        (TABLE, "where's the stapler | how far away roughly", (6,)),
        (TABLE, "where's the cup | I can't see so can you guide my hand to it", (2,)),
        (TABLE, "what are the three nearest things", (6, 4, 2)),
        (TABLE, "what's behind the stapler | what's nearest", (6,)),
        (TABLE, "is there a pen or like a stapler", (6,)),
        (TABLE, "where's my tab- my bowl", (4,)),
        (ROOM, "where's the farthest table | how long is this table", (1,)),
        (ROOM, "what's the farthest thing you can see", (8,)),
        (ROOM, "what did you see earlier that you can't see now", (2,)),
        (ROOM, "besides the chairs and tables what furniture is there", (3,)),
        (ROOM, "where's my backpack | where's the door | which way was my bag again", (5,)),
        (ROOM, "where's the sofa | what else is over there", (4,)),
    ],
)
def test_the_thing_meant(scene, utterances, meant):
    assert talk(scene, utterances).objects == meant


@pytest.mark.parametrize(
    ("utterances", "plainly"),
    [
        ("where's the cup | huh", "where's the cup"),
        ("what's right in the middle", "what's straight ahead"),
        ("where's the cup | what's that as a clock direction", "use the clock face | where's the cup"),
    ],
)
def test_it_means_the_same_as(utterances, plainly):
    assert talk(TABLE, utterances).text == talk(TABLE, plainly).text
