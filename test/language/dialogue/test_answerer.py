import re
from dataclasses import replace
from random import Random

import pytest
from support.rooms import bedroom, dining_room, random_scene, scene_of, thing

from scene_describer.core.scene import Change, ChangeKind, View, Visibility
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.answerer import Answerer

SEAT = (0.5, 0.5, 0.9)
TWO_CHAIRS = scene_of(
    thing(1, "chair", -1.5, 3, SEAT, attributes=("red",)),
    thing(2, "window", -1.5, 3.5, (1, 0.05, 1), bottom=0.8),
    thing(3, "chair", 1.5, 3, SEAT, attributes=("blue",)),
    thing(4, "door", 2.3, 3.2, (0.9, 0.05, 2)),
)


def talk(scene, *questions, guess=False):
    """The answer to the last question."""
    graph, answerer = build_graph(scene), Answerer()
    return [answerer.ask(graph, question, guess=guess) for question in questions][-1]


@pytest.mark.parametrize(
    ("question", "answers", "objects", "words"),
    [
        ("where is the lamp?", ["night_stand"], [5], "on the nightstand"),
        ("where is the lamp?", ["night_stand"], [5], "three and a half meters away, 20 degrees to my left"),
        ("is there a bedside table", ["yes"], [4], "Yes, I see a nightstand"),
        ("is the bed red", ["no"], [1], "No, the bed is white"),
        ("how many cushions are on the bed", ["2"], [2, 3], "two pillows on the bed"),
        ("what colour is the bed", ["white"], [1], "The bed is white"),
        ("how big is the bed", ["2.00", "1.60", "0.90"], [1], "2 meters long, 1.6 meters wide"),
        ("how tall is the lamp left of the bed", ["0.50"], [5], "50 centimeters high"),
        ("how far is the bed", ["2.0"], [1], "about two meters away, straight ahead"),
        ("how far is the lamp from the bed", ["0.2"], [5, 1], "from the bed"),
        ("what is on the nightstand", ["lamp"], [5], "a lamp"),
        ("what is on the bed", ["pillow"], [2, 3], "two pillows"),
        ("what is under the lamp", ["night_stand"], [4], "a nightstand"),
        ("what is above the bed", ["picture"], [6], "a picture"),
        ("what is on the wall", ["picture"], [6], "a picture"),
        ("which is the largest", ["bed"], [1], "the bed"),
        ("which pillow is nearest to the lamp", ["pillow"], [2], "The nearest pillow is the one"),
        ("what room is this", ["bedroom"], [], "a bedroom"),
        ("is this a bedroom", ["yes"], [], "Yes, this is a bedroom"),
        ("are we in the living room", ["no"], [], "No, this is a bedroom"),
        ("are there four beds", ["no"], [1], "No, I see one bed"),
        ("is there a second bed", ["no"], [1], "No, I see one bed"),
        ("are there 3 pillows", ["no"], [2, 3], "No, I see two pillows"),
        ("are there two pillows", ["yes"], [2, 3], "Yes, I see two pillows"),
        ("is there a bed and a lamp", ["yes"], [1, 5], "The lamp is on the nightstand"),
        ("how wide is the bed in meters", ["1.60"], [1], "1.6 meters wide"),
        ("tell me more about the bed", ["bed"], [1], "two pillows"),
    ],
)
def test_questions_about_a_bedroom(question, answers, objects, words):
    answer = talk(bedroom(), question)
    assert (list(answer.answers), list(answer.objects), answer.status) == (answers, objects, Status.ANSWERED)
    assert words.lower() in answer.text.lower()


@pytest.mark.parametrize(
    ("relation", "chair"), [("left of", 10), ("right of", 11), ("in front of", 12), ("behind", 13)]
)
def test_directions_are_the_cameras(relation, chair):
    assert talk(dining_room(), f"what is {relation} the table").objects == (chair,)


@pytest.mark.parametrize(
    ("question", "status", "text"),
    [
        ("where is the sofa", Status.NOT_SEEN, "I don't see a sofa."),
        ("what is on the sofa", Status.NOT_SEEN, "I don't see a sofa."),
        ("how many chairs", Status.NOT_SEEN, "I don't see any chairs."),
        ("where is the lamp on the bed", Status.NOT_SEEN, "I don't see a lamp on the bed."),
        ("what is on the picture", Status.NOT_UNDERSTOOD, "I can't read"),
        ("where is the giraffe", Status.NOT_SEEN, "haven't learned to recognize"),
        ("is there a water bed", Status.NOT_SEEN, "I see a bed, but I can't tell"),
        ("what is behind you", Status.NOT_SEEN, "I may not have looked there"),
        ("what isn't on the bed", Status.NOT_UNDERSTOOD, "I didn't understand"),
        ("what isnt on the bed", Status.NOT_UNDERSTOOD, "I didn't understand"),
        ("sing me a song", Status.NOT_UNDERSTOOD, "I can't do that"),
        ("how big is it", Status.NOT_UNDERSTOOD, "referring to"),
    ],
)
def test_no_answer_beats_a_guess(question, status, text):
    answer = talk(bedroom(), question)
    assert (answer.status, answer.answers) == (status, ())
    assert text in answer.text


def test_a_guess_says_that_it_is_one():
    answer = talk(bedroom(), "what colour is the sofa", guess=True)
    assert answer.answers and "guess" in answer.text and answer.objects == ()


@pytest.mark.parametrize("question", ["where is the sofa", "how big is the sofa", "how far is the sofa"])
def test_a_measure_is_never_guessed(question):
    assert talk(bedroom(), question, guess=True).text == "I don't see a sofa."


def test_and_asks_for_all_and_or_for_any():
    assert talk(bedroom(), "is there a bed and a sofa").text == "No, I don't see a sofa."
    assert talk(bedroom(), "is there a bed or a sofa").answers == ("yes",)


def test_a_stand_in_is_neither_denied_nor_misnamed():
    scene = scene_of(thing(1, "person", 0, 3, (0.5, 0.3, 1.7)), thing(2, "sofa", 2, 3, (2, 0.9, 0.8)))
    assert talk(scene, "how many women are there").text.startswith("I see a person, but I can't tell")
    assert talk(scene, "which chair is nearest").text == "I don't see a chair."
    assert talk(scene, "who is there").text.startswith("I see a person. ")


@pytest.mark.parametrize(("name", "parent"), [("chaise longue", ""), ("méridienne", "sofa")])
def test_a_finer_name_answers_to_its_parents_words(name, parent):
    assert talk(
        scene_of(thing(1, name, 0, 3, (1.8, 0.8, 0.8), parent=parent)), "how many couches"
    ).answers == ("1",)


def test_a_person_behind_a_desk_is_not_above_it():
    desk, torso = (
        thing(1, "desk", 0, 3, (1.4, 0.7, 0.7)),
        thing(2, "person", 0, 3.5, (0.5, 0.3, 0.6), bottom=0.75),
    )
    assert "above" not in {edge.relation for edge in build_graph(scene_of(desk, torso)).relations}


def test_it_means_what_was_not_seen_and_not_what_came_before():
    answer = talk(bedroom(), "where is the bed", "is there a sofa", "how big is it")
    assert (answer.status, answer.text) == (Status.NOT_SEEN, "I don't see a sofa.")


def test_it_follows_the_conversation():
    assert talk(bedroom(), "what is on the nightstand", "how tall is it").objects == (5,)
    assert talk(bedroom(), "where is the bed", "what is on it", "how far are they").objects == (2,)
    assert talk(bedroom(), "what is on the bed", "and the nightstand?").answers == ("lamp",)


def test_it_does_not_carry_over_to_another_still():
    answerer = Answerer()
    answerer.ask(build_graph(bedroom()), "where is the bed")
    assert answerer.ask(build_graph(dining_room()), "how big is it").status is Status.NOT_UNDERSTOOD


def test_an_ambiguous_reference_gets_a_question_back():
    answer = talk(TWO_CHAIRS, "what colour is the chair")
    assert (answer.status, answer.answers, answer.objects) == (Status.AMBIGUOUS, (), (1, 3))
    assert "the window, or the one" in answer.text and answer.text.endswith("the door?")


@pytest.mark.parametrize(
    ("replies", "color"),
    [
        (["the one by the window"], "red"),
        (["next to the door"], "blue"),
        (["the left one"], "red"),
        (["on the right"], "blue"),
        (["the second"], "blue"),
        (["the nice one", "the first one"], "red"),
    ],
)
def test_the_reply_settles_it(replies, color):
    assert talk(TWO_CHAIRS, "what colour is the chair", *replies).answers == (color,)


def test_one_candidate_is_never_the_landmark_of_another():
    tables = scene_of(
        thing(1, "coffee table", -0.5, 3, (0.8, 0.6, 0.5), attributes=("red",)),
        thing(2, "table", 0.5, 3, (0.8, 0.6, 0.7), attributes=("blue",)),
    )
    assert talk(tables, "how big is the table").text == "The blue table, or the coffee table?"


def test_two_tables_are_ambiguous_only_if_they_hold_different_things():
    tables = [thing(index, "table", x, 3, (1, 0.6, 0.7)) for index, x in enumerate((-1.2, 1.2))]
    lamp, box = (
        thing(id_, name, x, 3, (0.3, 0.3, 0.4), bottom=0.7)
        for id_, name, x in ((2, "lamp", -1.2), (3, "box", 1.2))
    )
    assert talk(scene_of(*tables, lamp), "what is on the table").answers == ("lamp",)
    assert talk(scene_of(*tables, lamp, box), "what is on the table").status is Status.AMBIGUOUS
    assert talk(scene_of(*tables, lamp, box), "what is on the table", "the right one").answers == ("box",)


def test_a_remembered_object_of_the_users_own_is_reported_with_its_age():
    case = thing(7, "Guitar case", 0, -2, (0.4, 0.2, 1), visibility=Visibility.OUT_OF_VIEW, last_seen=10.0)
    answer = talk(scene_of(replace(case, box2d=(0, 0, 0, 0)), stamp=135.0), "where is my guitar case")
    assert answer.objects == (7,)
    assert "behind me" in answer.text and "remember it from two minutes ago" in answer.text
    assert talk(scene_of(replace(case, box2d=(0, 0, 0, 0)), stamp=135.0), "what is behind you").objects == (
        7,
    )


def test_changes_between_questions_are_kept():
    answerer, scene = Answerer(), replace(TWO_CHAIRS, stamp=10.0)
    assert answerer.ask(build_graph(scene), "what changed").status is Status.NOT_SEEN
    gone = Change(ChangeKind.GONE, 20.0, thing(9, "box", 1, 2.6, (0.3, 0.3, 0.3)))
    answerer.observe(build_graph(replace(scene, stamp=20.0, changes=(gone,))))
    answer = answerer.ask(build_graph(replace(scene, stamp=25.0)), "what changed")
    assert answer.answers == ("box",)
    assert "is gone" in answer.text and "five seconds ago" in answer.text


def test_the_dark_is_not_an_empty_room():
    answer = talk(scene_of(view=View.DARK), "is there a bed")
    assert (answer.answers, "dark" in answer.text) == ((), True)


@pytest.mark.parametrize("seed", range(12))
def test_any_question_gets_a_sentence_about_sure_objects_only(seed):
    random, scene = Random(seed), random_scene(seed)
    graph, answerer = build_graph(scene), Answerer()
    sure = {one.id for one in scene.objects if not one.doubtful}
    openings = re.split(
        "/", "where is/what is/what are/how many/is there/what colour is/how far is/how big is/describe/and/"
    )
    nouns = [*(one.name for one in scene.objects), "it", "one", "things", "wall", "me", "<b>{1}</b>", "é"]
    links = re.split(
        "/", "on/in/left of/next to/between/and/from/around/under/on the left/red/nearest/second/large"
    )
    for _ in range(60):
        words = [random.choice(random.choice([nouns, links])) for _ in range(random.randrange(6))]
        answer = answerer.ask(graph, " ".join([random.choice(openings), *words]), guess=random.random() < 0.2)
        assert not answer.text or (answer.text[0].isupper() and answer.text[-1] in ".?")
        assert set(answer.objects) <= sure and 0 <= answer.confidence <= 1
        assert answer.status is Status.ANSWERED or answer.answers in ((), ("no",))
