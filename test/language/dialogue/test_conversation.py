"""What people really say: speech, commands, needs, the way, small talk, and a listener's settings."""

import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support.rooms import bedroom, random_scene, scene_of, thing

from scene_describer.core.errors import InputError
from scene_describer.core.ontology import kinds
from scene_describer.core.scene import View, Wall
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.intents import load_intents
from scene_describer.language.dialogue.needs import NEEDS
from scene_describer.language.dialogue.query import Intent
from scene_describer.language.listener import Listener
from scene_describer.language.reply_templates import REPLY_TEMPLATES
from scene_describer.pipeline.narrator import Narrator, Wording
from scene_describer.research.training.answers.variations import read_utterances

SEAT, MUG = (0.5, 0.5, 0.9), (0.1, 0.1, 0.1)
KITCHEN = scene_of(
    thing(1, "chair", 0, 0.75, SEAT),
    thing(2, "bag", 0, 0.75, (0.3, 0.3, 0.3), 0.45),
    thing(3, "chair", -2, 2, SEAT),
    thing(4, "counter", 2, 3, (2, 0.6, 0.15), 0.75),
    thing(5, "sink", 2.5, 3, (0.5, 0.4, 0.2), 0.72),
    thing(6, "mug", 1.3, 3, MUG, 0.9, label="cup", attributes=("red",)),
    thing(7, "mug", 1.8, 3, MUG, 0.9, label="cup", attributes=("white",)),
    thing(8, "door", -3, 3, (0.9, 0.05, 2)),
    room="kitchen",
)


def talk(*utterances, scene=KITCHEN, listener=None):
    graph, answerer = build_graph(scene), Answerer()
    answerer.listener = listener or Listener()
    return [answerer.ask(graph, one) for one in utterances][-1]


@pytest.mark.parametrize(
    ("utterance", "meant"),
    [
        ("um where's the where's the sink", 5),
        ("I'm looking for the sink", 5),
        ("hey robot would you mind telling me where the sink is please", 5),
        ("where's the door no sorry the sink", 5),
        ("where is the sync", 5),
        ("where's the door no not the door the sink", 5),
        ("where's the left hand mug", 6),
        ("the sink's still on the counter right", 5),
        ("which mug isn't red", 7),
        ("where's the mug that isn't red", 7),
        ("what's that red thing", 6),
        ("is there somewhere to sit", 3),
        ("where can I wash my hands", 5),
        ("where is my coffee", 6),
        ("where can I put this down", 4),
        ("how do I get out of here", 8),
        ("bring me the white mug", 7),
        ("go to the sink and take the red mug to the door", 6),
        ("take me to the chair by the door", 3),
    ],
)
def test_the_object_meant(utterance, meant):
    answer = talk(utterance)
    assert (answer.objects, answer.status) == ((meant,), Status.ANSWERED), answer.text


@pytest.mark.parametrize(
    ("utterances", "words"),
    [
        (["is there anything in my way"], "There is a chair in the way, about 50 centimeters from me."),
        (["how do I get to the door"], "There is a chair in the way"),
        (["describe the whole room"], "is a counter. On it are a sink and two mugs."),
        (["how high is the worktop"], "about 90 centimeters above the floor"),
        (["can I reach the bag"], "within arm's reach"),
        (["can I reach the sink"], "out of arm's reach"),
        (["which side is the door on"], "to my left"),
        (["when did you last see the door"], "I can see the door now."),
        (["hand me the bag"], "I can't move or handle things myself. The bag is on the chair"),
        (["take me to the bathroom"], "I can't go anywhere myself. I don't know where the bathroom is."),
        (["is there a door in the bedroom"], "I don't think that this is the bedroom"),
        (["is the door locked"], "I can't tell that"),
        (["what does the label say"], "I can't read"),
        (["what time is it"], "I can tell you what is here"),
        (["is the bag nearer than the stapler"], "I don't see a stapler"),
        (["which chair is closest to me"], "The nearest one is about 50 centimeters away"),
        (["the red mug's white isn't it"], "red"),
        (["where's the sink in relation to the door"], "The sink is to the right of the door."),
        (["help"], "Ask me what I see"),
        (["thanks a lot"], "You're welcome."),
        (["I've fallen and I can't get up"], "call the emergency services"),
        (["where is the"], "Please say it again."),
        (["where is the bag " + "x" * 300], "300 characters"),
        (
            ["what is on a bag by a door by a mug on a sink by a chair by a cup on a lamp"],
            "six",
        ),
        (["where is the red mug", "no, the other one"], "The mug"),
        (["how many chairs are there", "and mugs?"], "two mugs"),
        (["where is the door", "in feet please"], "about 13 feet away"),
        (["use the clock face", "where is the sink"], "at one o'clock"),
        (["how many steps to the door"], "about six steps away"),
        (["I'm facing you", "where is the door"], "on your right"),
    ],
)
def test_the_reply(utterances, words):
    assert words in talk(*utterances).text


@pytest.mark.parametrize(
    "question", ["is the bag on the floor or on the chair", "is that left or right of the sink"]
)
def test_a_choice_gets_no_yes_or_no(question):
    assert not re.match("Yes|No", talk("where is the bag", question).text)


def test_the_other_one_is_another():
    assert talk("where is the red mug", "no, the other one").objects == (7,)
    assert talk("where is the sink", "the other one").text.startswith("I don't see another sink")


def test_it_repeats_itself_across_noise():
    assert talk("where is the sink", "[BLANK_AUDIO]", "sorry, say that again") == talk("where is the sink")


@pytest.mark.parametrize("noise", ["[BLANK_AUDIO]", "(door slams)", "*coughs*", "", " ... ", "um", "okay"])
def test_noise_gets_no_reply(noise):
    assert (talk(noise).text, talk(noise).answers) == ("", ())


def test_stop_is_obeyed_in_silence():
    assert (talk("be quiet").text, talk("be quiet").answers) == ("", ("stop",))


def test_a_seat_with_something_on_it_is_not_offered():
    answer = talk("where can I sit", scene=replace(KITCHEN, objects=KITCHEN.objects[:2]))
    assert (answer.text, answer.status) == ("I see a chair, but it's taken up by a bag.", Status.NOT_SEEN)


def test_a_wall_or_a_doubtful_thing_is_in_the_way_too():
    assert "a wall in the way" in talk("is the way clear", scene=scene_of(walls=(Wall((0, 0, -1), 2),))).text
    unsure = scene_of(thing(1, "box", 0, 1, SEAT, confidence=0.4))
    assert "something in the way" in talk("is the way clear", scene=unsure).text


@pytest.mark.parametrize(
    "question", ["is the way clear", "can I walk straight ahead", "is anything on the floor"]
)
def test_the_way_is_never_called_clear(question):
    answer = talk(question, scene=scene_of(thing(1, "picture", -3, 1, (0.5, 0.05, 0.5), 1.5)))
    assert "I can miss" in answer.text and not re.search(r"^No|^Yes|clear|safe", answer.text)


def test_someone_who_faces_the_robot_has_left_and_right_swapped():
    facing = Listener(facing_robot=True)
    assert (
        talk("where is the mug on the left").objects != talk("where is the left mug", listener=facing).objects
    )
    assert talk("what is left of the bed", scene=bedroom(), listener=facing).status is Status.NOT_SEEN
    assert 4 in talk("what is right of the bed", scene=bedroom(), listener=facing).objects
    assert (
        8
        in talk(
            "what is on your left", scene=replace(KITCHEN, objects=KITCHEN.objects[-1:]), listener=facing
        ).objects
    )


def test_a_bad_setting_names_the_choices():
    with pytest.raises(InputError, match="meters, feet, steps"):
        Listener(units="furlongs")


@pytest.mark.parametrize(
    ("name", "question"), [("my mug", "where is my mug"), ("Ann's mug", "bring me Ann's mug")]
)
def test_a_taught_name_comes_before_its_kind(name, question):
    objects = (*KITCHEN.objects[:6], replace(KITCHEN.objects[6], name=name))
    assert talk(question, scene=replace(KITCHEN, objects=objects)).objects == (7,)


@pytest.mark.parametrize("name", ["cabinet", "counter", "shelf"])
def test_a_number_and_its_noun_agree(name):
    one, two = (thing(index, name, 3 * index, 3, (1, 0.5, 0.5)) for index in range(2))
    assert f"one {name}." in talk(f"how many {name}s are there", scene=scene_of(one)).text
    assert re.search(r"two \w+s\.", talk(f"how many {name}s are there", scene=scene_of(one, two)).text)


def test_a_superlative_whose_landmark_is_missing():
    assert talk("where is the mug closest to the sofa, on the counter").status is Status.NOT_SEEN


@pytest.mark.parametrize(("view", "words"), [(View.DARK, "too dark"), (View.NO_DEPTH, "may be covered")])
def test_in_the_dark_it_answers_from_before_and_gives_the_age(view, words):
    narrator = Narrator()
    narrator.observe(replace(KITCHEN, stamp=100.0))
    narrator.observe(scene_of(view=view, stamp=130.0))
    answer = narrator.ask("is there a sink")
    assert words in answer.text and "from 30 seconds ago. I know of a sink" in answer.text
    assert narrator.ask("thank you").text == "You're welcome."


def test_a_pose_that_is_lost_for_a_moment_does_not_lose_the_map():
    narrator = Narrator()
    narrator.observe(replace(KITCHEN, stamp=100.0, camera_pose=np.eye(4)))
    narrator.observe(scene_of(stamp=102.0))
    answer = narrator.find("the sink")
    assert answer.text.startswith("I have lost track of where I am. What I know is from two seconds ago.")
    assert answer.objects and answer.no_goal == "the pose of the camera is lost"
    narrator.observe(scene_of(stamp=104.0))
    assert not narrator.find("the sink").objects


def test_a_dead_camera_is_spoken_of():
    narrator = Narrator()
    narrator.observe(replace(KITCHEN, stamp=100.0))
    warning = "My camera has stopped sending pictures. What I know is from about a minute ago."
    assert narrator.ask("what do you see", silent_for=72).text.startswith(warning)
    assert narrator.dated(narrator.description(Wording()), 72).text.startswith(warning)


def test_every_label_has_a_reply():
    labels = set(load_intents().labels)
    assert labels == {label for _, label in read_utterances()}
    assert {f"need {name}" for name in NEEDS} <= labels
    assert labels - {"person", "out-of-view"} <= {
        *(one.value for one in Intent),
        *REPLY_TEMPLATES,
        *(f"need {name}" for name in NEEDS),
    }
    purposes = {purpose for kind in kinds().values() for purpose in kind.purposes}
    assert all(set(need.purposes) <= purposes and set(need.kinds) <= set(kinds()) for need in NEEDS.values())


@pytest.mark.parametrize("seed", range(6))
def test_no_yes_or_no_unless_every_word_was_understood(seed):
    random, graph, answerer = Random(seed), build_graph(KITCHEN), Answerer()
    questions = ["is there a sink", "is there a toilet", "is the bag on the chair", "are there two mugs"]
    questions += ["is the bag on the counter", "is this a kitchen", "do you see a bed", "is the bag red"]
    for question in questions:
        assert re.match("Yes|No,|I see a bag", answerer.ask(graph, question).text), question
    strange = [
        "not",
        "never",
        "broken",
        "wobbly",
        "expensive",
        "yesterday",
        "really",
        "only",
        "glorp",
        "upstairs",
    ]
    for _ in range(80):
        words = random.choice(questions).split()
        words.insert(random.randrange(1, len(words) + 1), random.choice(strange))
        assert not re.match(r"(?:Yes|No)\b", answerer.ask(graph, " ".join(words)).text), words


@pytest.mark.parametrize("seed", range(8))
def test_no_text_raises(seed):
    random, scene = Random(seed), random_scene(seed)
    graph, answerer = build_graph(scene), Answerer(look_up=lambda _: random.choice([None, [], [0], [1, 999]]))
    answerer.listener = Listener(facing_robot=seed % 2 == 1)
    texts, names = (
        [text for text, _ in read_utterances()],
        [*(one.name for one in scene.objects), "gizmo", "it"],
    )
    for _ in range(120):
        words = re.sub(
            r"\b[XY]S?\b", lambda _: random.choice(names), " ".join(random.sample(texts, 2))
        ).split()
        start = random.choice([0, 0, random.randrange(len(words))])
        text = " ".join(words[start : start + random.randrange(1, 14)])
        answer = random.choice([answerer.ask, answerer.ask, answerer.find])(
            graph, text, guess=random.random() < 0.2
        )
        assert set(answer.objects) <= {one.id for one in scene.objects} and 0 <= answer.confidence <= 1, text


def test_of_many_it_gives_the_nearest():
    plants = scene_of(*(thing(index, "plant", index, 5 - index / 2, SEAT) for index in (0, 1, 2, 3)))
    answer = talk("where is the plant", scene=plants)
    assert answer.text.startswith("I see four plants. The nearest is about") and answer.objects == (2,)
