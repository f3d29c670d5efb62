from dataclasses import replace

import pytest
from support.rooms import scene_of, thing

from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.answerer import Answerer

SEAT = (0.5, 0.5, 0.9)
OFFICE = scene_of(
    thing(1, "chair", -1.5, 3, SEAT, likely_color="black"),
    thing(2, "chair", -0.5, 3, SEAT, likely_color="black"),
    thing(3, "chair", 0.5, 3, SEAT, likely_color="red", attributes=("red",)),
    thing(4, "chair", 1.5, 3, SEAT, likely_color="black"),
    thing(5, "door", 2.4, 3.2, (0.05, 0.9, 2)),
    thing(6, "table", -1.5, -2, (2, 1, 0.75)),
    thing(7, "table", 1.5, -2, (0.8, 0.6, 0.75)),
    thing(8, "window", 0, -2.6, (2, 0.05, 1), 1),
    thing(9, "lamp", 1.5, -2, (0.3, 0.3, 0.5), 0.75),
)


def find(*phrases, scene=OFFICE, guess=False):
    graph, answerer = build_graph(scene), Answerer()
    return [answerer.find(graph, phrase, guess=guess) for phrase in phrases][-1]


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("the chair by the door", 4),
        ("the red chair", 3),
        ("the chair on the left", 1),
        ("the nearest door", 5),
        ("It's the chair that's furthest away from the door.", 1),
        ("Choose the second chair from the left", 2),
        ("the smaller of the two tables", 7),
        ("the table with a lamp on it", 7),
        ("The table that does NOT have a lamp on it", 6),
        ("Facing the window, the table on the left", 7),
        ("facing the chairs, the one on the far right", 4),
        ("A lamp stands on this table.", 7),
    ],
)
def test_the_object_that_a_phrase_means(phrase, meant):
    answer = find(phrase)
    assert (answer.objects, answer.status) == ((meant,), Status.ANSWERED), answer.text
    assert find(phrase, guess=True).objects == (meant,)


def test_it_asks_back_by_what_tells_two_apart():
    answer = find("the table")
    assert (answer.status, set(answer.objects), answer.text[-1]) == (Status.AMBIGUOUS, {6, 7}, "?")
    assert find("the table", "the one under the lamp").objects == (7,)


@pytest.mark.parametrize("phrase", ["the bed", "the lamp on the chair", "the glorp", "", "x" * 400])
def test_what_is_not_there_is_found_only_by_guessing(phrase):
    assert find(phrase).objects == ()
    guessed = find(phrase, guess=True)
    assert guessed.objects and "guess" in guessed.text


def test_a_guess_needs_an_object_but_not_a_sure_one():
    assert find("the lamp", scene=scene_of(), guess=True).objects == ()
    assert find(
        "the lamp", scene=scene_of(replace(OFFICE.objects[-1], confidence=0.2)), guess=True
    ).objects == (9,)
