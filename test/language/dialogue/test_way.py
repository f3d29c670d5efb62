"""The way and goals, in scenes that have a map of space."""

from dataclasses import replace
from functools import cache

import pytest
from support.walked import HERE, around, walked
from support.worlds import Block

from scene_describer.core.space import Space
from scene_describer.geometry.goals import NoGoal, Robot
from scene_describer.language.listener import Listener
from scene_describer.pipeline.narrator import Narrator

DOOR, SOFA = Block("door", 0, 4.4, (0.9, 0.1, 2)), Block("sofa", -0.6, 2, (1.8, 0.8, 0.8))
CRATE, PILLAR = Block("", 0, 2.5, (0.4, 0.4, 0.25)), Block("", 0.2, 2.2, (0.3, 0.3, 2))


@cache
def known(*blocks):
    return walked(blocks, *around())


def talk(scene, *utterances, robot=None, listener=None, **options):
    narrator = Narrator()
    narrator.robot, narrator.listener = robot or Robot(), listener or Listener()
    narrator.observe(scene)
    return [narrator.ask(one, **options) for one in utterances][-1]


@pytest.mark.parametrize(
    ("block", "question", "expected"),
    [
        (
            None,
            "is the way clear",
            "The floor straight ahead looks clear for about four meters, but",
        ),
        (None, "can I back up", "The floor behind me looks clear for about one and a half meters"),
        (None, "how do I get to the door", "The floor on the way to the door looks clear"),
        (None, "is anything on the floor", "I don't see anything on the floor"),
        (SOFA, "what is in my way", "There is a sofa in the way, about one and a half meters from me."),
        (SOFA, "how do I get to the door", "degrees to my right, then bear left"),
        (PILLAR, "is the way clear", "There is something in the way, about two meters from me."),
        (CRATE, "is the way clear", "There is something low in the way, about two and a half meters"),
        (CRATE, "is anything on the floor", "low on the floor about two and a half meters from me, straight"),
    ],
)
def test_the_way_in_a_room_that_was_looked_at(block, question, expected):
    assert expected in talk(known(DOOR, *filter(None, [block])), question).text


@pytest.mark.parametrize("question", ["is the way clear", "can I back up", "how do I get to the door"])
def test_floor_that_was_not_seen_is_not_called_clear(question):
    text = talk(walked([DOOR]), question).text
    assert "I haven't seen the floor" in text and "clear" not in text


def test_nothing_is_called_clear_by_a_camera_that_has_stopped():
    assert "clear" not in talk(known(DOOR), "is the way clear", silent_for=60).text


def test_a_barrier_has_no_way_around():
    text = talk(known(DOOR, Block("", 0, 2, (6, 0.2, 0.6))), "how do I get to the door").text
    assert text.endswith("something in the way, about two meters from me. I haven't seen a way around it.")


def test_someone_who_faces_the_robot_hears_the_same_route_from_their_side():
    answer = talk(known(DOOR, SOFA), "go to the door", listener=Listener(facing_robot=True))
    assert "on your left, then bear left" in answer.text
    assert answer.goal == talk(known(DOOR, SOFA), "go to the door").goal


@pytest.mark.parametrize(
    "utterances",
    [["go to the door"], ["take me to the door please"], ["where is the door", "go there"]],
)
def test_an_order_to_go_has_a_goal(utterances):
    answer = talk(known(DOOR, SOFA), *utterances, robot=Robot(takes_goals=True))
    assert answer.go and answer.text.endswith("I'm asking my navigation to go there.")
    assert answer.goal.transformed(HERE).position == pytest.approx((0, 3.65, 0), abs=0.35)
    assert talk(known(DOOR, SOFA), *utterances).text.startswith("I can't go anywhere myself.")


@pytest.mark.parametrize(
    "utterances",
    [
        *(["go to the door", then] for then in ("say that again", "in feet please", "and the sofa")),
        ["don't go to the door"],
        ["go away from the door"],
        ["should I go to the door"],
        ["I'm going to go to the door"],
        ["how do I get to the door"],
        ["go to the red door"],
        ["go to the door by the piano"],
        ["go to the piano"],
        ["bring me the sofa"],
    ],
)
def test_nothing_else_moves_the_robot(utterances):
    answer = talk(known(DOOR, SOFA), *utterances, robot=Robot(takes_goals=True))
    assert not answer.go and "navigation" not in answer.text


def test_an_order_that_cannot_be_met_gets_the_reason():
    answer = talk(known(DOOR), "go to the door", robot=Robot(takes_goals=True), silent_for=60)
    assert (answer.goal, answer.no_goal) == (None, NoGoal.NO_CAMERA.value)
    assert answer.text.endswith("I can't go there, because the camera shows nothing now.")


def test_what_is_in_the_way_does_not_become_the_destination():
    scene, first = known(DOOR, SOFA), talk(known(DOOR, SOFA), "is the way clear").text
    assert talk(scene, "is the way clear", "is the way clear").text == first
    assert "behind me looks clear" in talk(scene, "where is the door", "is the way clear behind me").text
    assert "To get there" in talk(scene, "where is the door", "is the way clear").text


@pytest.mark.parametrize("question", ["how tall is the desk", "how high is the desk", "how big is the desk"])
def test_no_height_is_given_above_a_floor_that_was_only_guessed(question):
    scene = known(Block("desk", 0, 2, (1.2, 0.6, 0.75)))
    unseen = replace(scene, space=Space(replace(scene.space.grid, floor_seen=False)))
    assert "75 centimeters" in talk(scene, question).text
    text = talk(unseen, question).text
    assert "75 centimeters" not in text
    assert ("1.2 meters" if "big" in question else "haven't seen the floor") in text


@pytest.mark.parametrize(
    "question", ["can you get around it", "can I get past it", "how do I get around that"]
)
def test_the_way_around_a_thing_is_not_the_way_to_it(question):
    text = talk(known(DOOR, SOFA), "can I keep going straight", question).text
    assert "to my left" in text and "to my right" in text
    assert "to the sofa" not in text and "between me and" not in text


def test_a_way_that_is_called_clear_says_where_it_leads():
    assert "on the way to the door" in talk(known(DOOR), "take me to the door", "is the way clear").text
