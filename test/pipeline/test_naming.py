"""Names through the estimator, with a stand-in for the model. test_things.py runs the real one."""

import time
from dataclasses import replace

import pytest
from support.painted_things import PaintSiglip, painted, small
from support.worlds import looking

from scene_describer.core.detection import Detection
from scene_describer.core.errors import InputError
from scene_describer.mapping.recall import recalled_scene
from scene_describer.perception.naming import embedder
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator
from scene_describer.pipeline.narrator import Narrator, Wording

RED, BLUE, GREEN = small("red", -0.2), small("blue", 0.2), small("green", 0.0)


@pytest.fixture
def siglip(monkeypatch):
    model = PaintSiglip()
    monkeypatch.setattr(embedder, "Siglip", model.load)
    return model


class Robot:
    def __init__(self, **settings):
        self.estimator = SceneEstimator(EstimatorSettings(**settings), None, lambda _: self._parse)
        self.stamp, self.news, self.detected = 100.0, [], {}

    def _parse(self, _):
        def detected(one):
            name = self.detected.get(one.likely_color)
            return (
                replace(one, name=name, label=name, detection=Detection(name, 0.9, one.box2d))
                if name
                else one
            )

        return self._parsed.with_each_object(detected)

    def see(self, *blocks):
        frame, self._parsed = painted(blocks)
        return self.estimator.estimate(frame)

    def watch(self, *blocks, frames=3, y=1.1):
        for _ in range(frames):
            self.stamp += 0.5
            frame, self._parsed = painted(blocks, self.stamp, pose := looking(y=y))
            scene = self.estimator.estimate(frame, pose)
            self.news += [(change.kind.value, change.subject.name) for change in scene.changes]
        return scene


def names(scene):
    return {one.likely_color: one.name for one in scene.objects if not one.doubtful}


def with_paint(scene, paint):
    return next(one for one in scene.objects if one.likely_color == paint)


def test_a_name_falls_back_to_its_parent_and_then_to_nothing(siglip):
    scene = Robot().see(RED, GREEN, small("yellow", 0.2))
    assert [(one.name, one.label) for one in scene.objects] == [
        ("mug", "cup"),
        ("can", "can"),
        ("object", "otherprop"),
    ]


def test_the_parser_keeps_the_last_word_on_furniture_and_the_model_is_not_even_loaded(siglip):
    assert names(Robot().see(replace(RED, label="stool"))) == {"red": "stool"}
    assert siglip.loads == 0


def test_without_the_open_vocabulary_nothing_is_loaded_and_only_listed_names_are_given(siglip):
    assert names(Robot(open_vocabulary=False).see(RED)) == {"red": "object"}
    assert siglip.loads == 0
    scene = Robot(open_vocabulary=False, own_names=("theremin",)).see(RED, small("purple", 0.2))
    assert names(scene) == {"red": "object", "purple": "theremin"}


def test_a_listed_name_is_the_label_too_and_keeps_the_kind(siglip):
    robot = Robot(own_names=("Theremin", "cup"))
    scene = robot.see(replace(small("purple", 0.2), label="stool"), RED)
    assert [(one.name, one.label, one.kind.name) for one in scene.objects] == [
        ("theremin", "theremin", "stool"),
        ("cup", "cup", "cup"),
    ]


def test_own_names_can_change_between_frames(siglip):
    robot, blocks = Robot(), (RED, small("purple", 0.2))
    assert names(robot.watch(*blocks))["purple"] != "theremin"
    robot.estimator.set_own_names(["theremin"])
    assert names(robot.watch(*blocks, frames=1))["purple"] == "theremin"


def test_an_object_is_looked_at_once_and_again_from_closer(siglip):
    robot = Robot()
    robot.watch(GREEN, frames=5, y=0.5)
    assert (siglip.loads, siglip.looks) == (1, 1)
    assert names(robot.watch(GREEN, frames=5, y=1.1)) == {"green": "can"}
    assert siglip.looks == 2


def test_stills_do_not_share_their_ids(siglip):
    robot = Robot()
    assert [one.name for one in robot.see(RED, GREEN).objects] == ["mug", "can"]
    assert [one.name for one in robot.see(GREEN, RED).objects] == ["can", "mug"]


def test_live_frames_go_on_while_the_model_loads_and_names_follow(siglip):
    robot = Robot(live=True)
    siglip.free.clear()
    assert names(robot.watch(RED, frames=5)) == {"red": "object"}
    assert robot.estimator.naming_is_busy
    siglip.free.set()
    for _ in range(1000):
        if names(scene := robot.watch(RED, frames=1)) == {"red": "mug"}:
            break
        time.sleep(0.02)
    assert names(scene) == {"red": "mug"}
    robot.estimator.close()


def test_without_the_model_all_else_goes_on_unless_names_were_asked_for(tmp_path):
    robot = Robot(own_names_model=tmp_path)
    assert names(robot.see(RED)) == {"red": "object"}
    assert "has no config.json" in robot.estimator.naming_problem
    with pytest.raises(InputError, match=r"has no config\.json"):
        robot.estimator.look_up("mug")
    with pytest.raises(InputError, match=r"has no config\.json"):
        Robot(own_names=("guitar",), own_names_model=tmp_path).see(RED)


def test_a_word_that_nobody_listed_is_looked_up(siglip):
    robot, narrator = Robot(), Narrator()
    narrator.look_up_with(robot.estimator.look_up)
    narrator.observe(scene := robot.see(RED, small("purple", 0.2)))
    assert robot.estimator.look_up("xylorimba") == []
    assert narrator.ask("where is the theremin?").objects[0] == with_paint(scene, "purple").id


def test_a_far_thing_waits_for_a_question_in_a_still_but_not_in_a_sequence(siglip):
    robot, far = Robot(), replace(RED, y=3.1, size=(0.15, 0.15, 0.15))
    scene = robot.see(far)
    assert (names(scene), siglip.loads) == ({"red": "object"}, 0)
    assert robot.estimator.look_up("mug") == robot.estimator.look_up("mug") == [scene.objects[0].id]
    assert siglip.looks == 1
    assert names(Robot().watch(far)) != {"red": "object"}


def test_one_showing_tells_a_mug_from_another_also_after_a_restart(siglip, tmp_path):
    robot = Robot()
    scene = robot.see(RED, BLUE)
    assert names(robot.estimator.teach("My mug", with_paint(scene, "blue").id)) == {
        "red": "mug",
        "blue": "my mug",
    }
    assert names(robot.see(RED)) == {"red": "mug"}
    robot.estimator.save_memory(tmp_path / "memory")

    robot = Robot()
    robot.estimator.load_memory(tmp_path / "memory")
    robot.estimator.clear_memory()
    scene = robot.see(replace(BLUE, x=-0.1), replace(RED, x=0.25))
    assert names(scene) == {"blue": "my mug", "red": "mug"}
    assert with_paint(scene, "blue").label == "cup"
    (narrator := Narrator()).observe(scene)
    assert "your mug" in (text := narrator.description(Wording()).text) and "a your" not in text
    assert names(robot.estimator.forget("my mug")) == {"blue": "mug", "red": "mug"}


def test_mistakes_in_teaching_are_named(siglip):
    robot = Robot()
    with pytest.raises(InputError, match="nothing has been seen"):
        robot.estimator.teach("my mug", 0)
    robot.see(RED, replace(BLUE, label="person"))
    for mistake, message in ((("my mug", 7), "no object 7"), (("Ann", 1), "people are not recognised")):
        with pytest.raises(InputError, match=message):
            robot.estimator.teach(*mistake)
    robot.estimator.teach("my mug", 0)
    with pytest.raises(InputError, match="the taught names are: my mug"):
        robot.estimator.forget("my cup")


def test_the_memory_keeps_names_without_looking_again(siglip, tmp_path):
    robot, large = Robot(), replace(RED, size=(0.2, 0.2, 0.2))
    robot.watch(large, GREEN)
    robot.estimator.save_memory(tmp_path / "memory")
    looks, robot = siglip.looks, Robot()
    robot.estimator.load_memory(tmp_path / "memory")
    robot.stamp += 10
    assert names(robot.watch(GREEN, frames=6)) == {"green": "can"}
    assert (robot.news, siglip.looks) == ([("gone", "mug")], looks)


def test_a_still_between_frames_neither_lends_nor_takes_names(siglip, tmp_path):
    robot = Robot()
    robot.see(GREEN, GREEN)
    assert names(robot.watch(RED, BLUE)) == {"red": "mug", "blue": "mug"}
    robot.see(GREEN)
    robot.estimator.save_memory(tmp_path / "memory")
    assert names(recalled_scene(tmp_path / "memory")) == {"red": "mug", "blue": "mug"}


def test_a_taught_name_is_in_the_saved_room_and_a_second_one_replaces_it(siglip, tmp_path):
    robot = Robot()
    blue = with_paint(robot.watch(RED, BLUE), "blue").id
    robot.estimator.teach("my mug", blue)
    robot.estimator.teach("Ann's mug", blue)
    robot.estimator.save_memory(tmp_path / "memory")
    assert names(recalled_scene(tmp_path / "memory")) == {"red": "mug", "blue": "Ann's mug"}
    assert names(robot.see(BLUE)) == {"blue": "Ann's mug"}


def test_a_detectors_name_outranks_the_vocabulary_and_yields_to_a_taught_one(siglip):
    robot = Robot()
    robot.watch(RED, BLUE)
    robot.detected = {"red": "beaker", "blue": "cup", "green": "pallet"}
    scene = robot.watch(RED, BLUE, frames=1)
    assert names(scene) == {"red": "beaker", "blue": "cup"}
    robot.estimator.teach("my mug", with_paint(scene, "blue").id)
    assert names(robot.see(GREEN, BLUE)) == {"green": "pallet", "blue": "my mug"}


def test_a_word_that_cannot_be_looked_up_stops_no_naming(siglip, monkeypatch):
    robot = Robot()
    robot.see(RED)
    monkeypatch.setattr(siglip, "encode_texts", lambda _: 1 / 0)
    with pytest.raises(InputError, match="text model"):
        robot.estimator.look_up("xylorimba")
    assert (names(robot.see(GREEN)), robot.estimator.naming_problem) == ({"green": "can"}, "")


def test_a_listed_kind_does_not_displace_what_the_parser_is_sure_of(siglip):
    assert names(Robot(own_names=("can",)).see(replace(RED, label="stool"))) == {"red": "stool"}
