"""Hearing, dialogue and navigation agree on what "stop" is."""

import pytest
from support.rooms import bedroom

from scene_describer.core.stopping import is_stop, stop_words
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.speech.hearing.attention import Attention, says_stop

ORDERS = ["Stop!", "Don't move!", "don\u2019t move", "do not drive", "stay where you are", "WAIT", "freeze"]
ORDERS += ["stop talking, please, robot", "That's enough.", "be quiet", "hold on a second", "stand still"]


@pytest.mark.parametrize("words", ORDERS)
def test_an_order_to_stop_needs_no_wake_phrase_and_silences_the_robot(words):
    assert Attention().question(words, "hey robot", 0, 1) == "stop"
    assert says_stop(words, "The lamp is on the table.")
    answer = Answerer().ask(build_graph(bedroom()), words)
    assert (answer.text, answer.answers) == ("", ("stop",))


@pytest.mark.parametrize("words", ["don't go to the sofa", "wait, where's the lamp", "where can I wait"])
def test_more_than_a_stop_halts_the_wheels_but_is_still_heard_out(words):
    assert stop_words(words) and not is_stop(words)


@pytest.mark.parametrize("words", ["go to the stopwatch", "is there enough room", ""])
def test_what_is_no_stop(words):
    assert not stop_words(words)
