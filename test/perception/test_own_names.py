import threading
from dataclasses import replace

import numpy as np
import pytest
from support.worlds import Block, Robot, looking, view

from scene_describer.core.errors import InputError
from scene_describer.perception.naming import own_names
from scene_describer.perception.naming.own_names import OwnNames, clean_names
from scene_describer.perception.naming.own_names_matcher import Match, NameMatcher

TALL = Block("otherprop", -0.7, 3.0, (0.3, 0.2, 1.1), confidence=0.3)
DESK = Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75))
FRAME, SCENE = view([TALL, DESK], looking(), stamp=1.0)


class TallIsGuitar:
    """Stands in for the 800 MB model."""

    def __init__(self):
        self.loads = self.looks = 0
        self.free = threading.Event()
        self.free.set()

    def load(self, *_):
        self.loads += 1
        return self

    def match(self, crop):
        assert self.free.wait(30)
        self.looks += 1
        return Match("guitar", 0.8) if crop.shape[0] > crop.shape[1] else None


@pytest.fixture
def matcher(monkeypatch):
    matcher = TallIsGuitar()
    monkeypatch.setattr(own_names, "NameMatcher", matcher.load)
    monkeypatch.setattr(own_names, "Siglip", lambda *_: None)
    return matcher


def spoken(scene):
    return [item.name for item in scene.objects if not item.doubtful]


def test_the_model_loads_when_needed_and_looks_at_each_tracked_object_once(matcher):
    names = OwnNames(["guitar"], wait=True)
    names.apply(FRAME, replace(SCENE, objects=()))
    assert matcher.loads == 0
    assert [spoken(names.apply(FRAME, SCENE)) for _ in range(5)] == [["guitar", "desk"]] * 5
    assert (matcher.loads, matcher.looks) == (1, 2)
    names.close()


def test_stills_do_not_share_their_ids(matcher):
    names = OwnNames(["guitar"], wait=True)
    for blocks, expected in (([TALL, DESK], ["guitar", "desk"]), ([DESK, TALL], ["desk", "guitar"])):
        assert spoken(names.apply(*view(blocks, looking(), stamp=None))) == expected
    names.close()


def test_frames_go_on_while_the_model_is_busy(matcher):
    names = OwnNames(["guitar"])
    matcher.free.clear()
    assert [spoken(names.apply(FRAME, SCENE)) for _ in range(20)] == [["desk"]] * 20
    matcher.free.set()
    for _ in range(3000):
        if "guitar" in spoken(names.apply(FRAME, SCENE)):
            break
        threading.Event().wait(0.01)
    assert spoken(names.apply(FRAME, SCENE)) == ["guitar", "desk"]
    names.close()


def test_the_memory_keeps_the_name(matcher, tmp_path):
    robot = Robot()
    names = OwnNames(["guitar"], wait=True, on_named=robot.tracker.set_own_name)
    names.apply(FRAME, robot.watch([TALL, DESK]))
    names.close()
    robot.watch([TALL, DESK], 1)
    robot.tracker.save(tmp_path / "memory")
    robot.tracker.load(tmp_path / "memory")
    robot.watch([DESK], 5)
    assert robot.news == [("gone", "guitar")]


def test_a_missing_model_is_named(tmp_path):
    names = OwnNames(["guitar"], tmp_path, wait=True)
    with pytest.raises(InputError, match=r"has no config\.json"):
        names.apply(FRAME, SCENE)
    names.close()


class WordsAsAxes:
    """A SigLIP for which an "image" is a word, which is as close as can be to the texts that end in it."""

    def encode_texts(self, texts):
        return np.array(
            [[10.0 * text.endswith(f" {word}") for word in ("chair", "wheelchair", "x")] for text in texts]
        )

    def encode_image(self, word):
        return np.array([word == "chair", word == "wheelchair", word == "x"], float)


def test_a_listed_name_competes_with_the_known_ones_but_not_with_itself():
    matcher = NameMatcher(["guitar", "wheelchair"], WordsAsAxes())
    assert matcher.match("wheelchair").name == "wheelchair"
    assert (matcher.match("chair"), matcher.match("x")) == (None, None)
    assert NameMatcher(["chair"], WordsAsAxes()).match("chair").confidence > 0.9


@pytest.mark.parametrize(
    "typed",
    [
        ["guitar", "fire extinguisher", "USB hub"],
        ["Guitar", "", "  Fire   Extinguisher ", "USB hub", "guitar"],
        ["a guitar, the fire_extinguisher;USB hub\r\n"],
        '"guitar", "fire extinguisher", "USB hub"',
    ],
)
def test_names_as_people_type_them(typed):
    assert clean_names(typed) == ("guitar", "fire extinguisher", "USB hub")


@pytest.mark.parametrize("typed", [[], [" , "], ["x" * 61], ["bell\a"], [f"thing {n}" for n in range(101)]])
def test_bad_lists_are_refused(typed):
    with pytest.raises(InputError, match="own name"):
        OwnNames(typed)
