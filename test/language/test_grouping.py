"""What is one thing in speech, and when a number is spoken."""

from dataclasses import replace

import pytest
from support.rooms import scene_of, thing

from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.dialogue.answerer import Answerer

TABLE = thing(1, "table", 0, 0.8, (1.2, 0.8, 0.75), box2d=(0, 0, 640, 400))


def ask(question, *objects, guess=False):
    return Answerer().ask(build_graph(scene_of(*objects, room="kitchen")), question, guess=guess)


def bent(name):
    return thing(1, name, 0, 4, (3, 0.6, 0.9)), thing(2, name, 1.2, 2.7, (0.6, 2, 0.9))


def chairs(count, confidence):
    return [thing(n, "chair", n - 4, 3, (0.5, 0.5, 0.9), confidence=confidence) for n in range(count)]


def test_a_bent_counter_is_one_counter():
    assert ask("how many counters are there", *bent("counter")).answers == ("1",)
    assert ask("how long is the counter", *bent("counter")).text == "The counter is about 5 meters long."
    assert "nearest" not in ask("where is the counter", *bent("counter")).text
    assert describe(build_graph(scene_of(*bent("counter")))).text.count("counter") == 1


def test_a_run_of_cabinets_has_no_number():
    answer = ask("how many cabinets are there", *bent("cabinet"))
    assert (answer.text, answer.answers) == ("I see cabinets, but I'm not sure how many.", ())


@pytest.mark.parametrize(
    ("count", "confidence", "words"), [(3, 0.95, "three"), (3, 0.8, "several"), (2, 0.7, "some")]
)
def test_a_number_is_spoken_only_if_it_is_likely_right(count, confidence, words):
    seats = chairs(count, confidence)
    assert f"{words} chairs" in describe(build_graph(scene_of(*seats))).text
    assert f"{words} chairs" in ask("how many chairs are there", *seats).text
    assert ask("how many chairs are there", *seats, guess=True).answers[0].isdecimal()


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["box", "food box", "box"], "three boxes"),
        (["cap", "hat"], "two hats"),
        (["box", "cereal box"], "a cereal box and another box"),
        (["device", "device", "keyboard"], "a keyboard and two other devices"),
    ],
)
def test_a_kind_and_its_finer_name_are_not_mixed(names, words):
    things = [
        thing(2 + n, name, 0.3 * n - 0.3, 0.8, (0.15, 0.15, 0.1), 0.75, confidence=0.99)
        for n, name in enumerate(names)
    ]
    assert words in describe(build_graph(scene_of(TABLE, *things, room_confidence=0.3))).text
    assert words in ask("what is on the table", TABLE, *things).text


def test_a_taught_name_is_kept_beside_its_kind():
    cup = thing(2, "cup", -0.2, 0.8, (0.1, 0.1, 0.1), 0.75)
    mine = replace(thing(3, "my mug", 0.2, 0.8, (0.1, 0.1, 0.1), 0.75), label="cup")
    assert "your mug and another cup" in ask("what is on the table", TABLE, cup, mine).text
