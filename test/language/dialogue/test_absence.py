"""When it says "No", and what it says of objects that have no name or a coarse one."""

from dataclasses import replace

import pytest
from support.rooms import bedroom, scene_of, thing

from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answerer import Answerer

TABLE = thing(1, "table", 0, 1.5, (1.2, 0.8, 0.75))
NAMELESS = thing(2, "object", 0.2, 1.4, (0.15, 0.1, 0.1), 0.75, label="otherprop", attributes=("red",))
CONTAINER = replace(NAMELESS, name="container", label="container")


def ask(question, *objects, look_up=None):
    scene = scene_of(*objects) if objects else bedroom()
    return Answerer(look_up=look_up).ask(build_graph(scene), question)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("is there a sofa", "No, I don't see a sofa."),
        ("is the lamp on the bed", "No, I don't see a lamp on the bed. The lamp is to the left of the bed."),
        ("is there a lamp on the sofa", "I don't see a sofa."),
        ("is there a cup", "I don't see a cup, but I can miss small things."),
        ("is there a guitar", "I don't see a guitar, but I could have missed that."),
        ("is there a giraffe", "I haven't learned to recognize a giraffe, so I can't tell."),
        ("is there a book in the nightstand", "I can't see inside the nightstand."),
        (
            "is there a door behind you",
            "I don't know what's behind me, because I may not have looked there.",
        ),
        (
            "is there anything on the picture",
            "I don't see anything on the picture, but I can miss small things.",
        ),
    ],
)
def test_no_is_said_only_of_what_would_have_been_seen(question, text):
    answer = ask(question)
    assert (answer.text, answer.answers) == (text, ("no",) * text.startswith("No,"))


def test_a_doubtful_object_is_neither_claimed_nor_denied():
    answer = ask("is there a sofa", TABLE, thing(2, "sofa", 2, 3, (2, 0.9, 0.8), confidence=0.4))
    assert (answer.text, answer.answers) == (
        "I may have seen one to the right of the table. "
        "That was ahead on my right, about two and a half meters away.",
        (),
    )


@pytest.mark.parametrize(("vague", "words"), [(NAMELESS, "a red thing"), (CONTAINER, "a container")])
def test_what_could_be_the_cup_is_pointed_out(vague, words):
    answer = ask("is there a cup", TABLE, vague)
    assert (answer.text, answer.answers) == (
        f"I don't recognize a cup, but you may mean {words} on the table.",
        (),
    )


@pytest.mark.parametrize("question", ["is there a sofa", "is there a blue cup"])
def test_size_and_colour_rule_a_nameless_thing_out(question):
    assert "red thing" not in ask(question, TABLE, NAMELESS).text


def test_a_nameless_object_is_a_thing():
    assert "a red thing" in ask("what is on the table", TABLE, NAMELESS).text.lower()


@pytest.mark.parametrize("noun", ["stress ball", "gizmo", "mug"])
def test_a_word_is_looked_up_and_answered_with_a_hedge(noun):
    asked = []
    answer = ask(f"where is the {noun}", TABLE, NAMELESS, look_up=lambda words: asked.append(words) or [2])
    assert (asked, answer.objects) == ([noun], (2,))
    assert answer.text.startswith("I think the ") and f"{noun.split()[-1]} is on the table" in answer.text


def test_looks_alone_never_make_a_yes():
    answer = ask("is there a gizmo", TABLE, NAMELESS, look_up=lambda _: [2])
    assert answer.text.startswith("I think I see a gizmo.") and answer.answers == ()


def test_looking_in_vain_differs_from_not_being_able_to_look():
    assert ask("where is the gizmo", TABLE, look_up=lambda _: []).text.startswith("I don't see a gizmo")
    assert "haven't learned" in ask("where is the gizmo", TABLE, look_up=lambda _: None).text


def test_a_name_that_matches_is_not_looked_up():
    assert ask("where is the table", TABLE, NAMELESS, look_up=pytest.fail).objects == (1,)


def test_a_coarser_name_stands_in_and_says_so():
    answer = ask("where is the monitor", TABLE, thing(2, "screen", 0, 1.5, (0.5, 0.2, 0.4), 0.75))
    assert answer.text.startswith("I see a screen, which may be what you mean. It is on the table.")


def test_things_are_listed_though_their_table_is_not_recognised():
    answer = ask("what is on the desk", thing(2, "mug", 0, 0.8, (0.1, 0.1, 0.1), 0.75))
    assert (answer.text, answer.answers) == ("I don't recognize a desk, but close to me I see a mug.", ())
