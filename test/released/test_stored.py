"""Files as each released format version wrote them. They are never rewritten: a new version adds its own."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open
from support.worlds import Block, Robot, ids

from scene_describer.core.space import Cell
from scene_describer.graph.build import build_graph
from scene_describer.language.captions.captioner import Captioner
from scene_describer.language.captions.object_layout import LayoutObject
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.grammar import load_grammar
from scene_describer.mapping.recall import recalled_scene
from scene_describer.mapping.storage import read_memory
from scene_describer.perception.models import load_models
from scene_describer.perception.vocabulary import SHIPPED_MODELS
from scene_describer.pipeline.scene_json import read_scenes, to_json

VERSION_1, VERSION_2 = (Path(__file__).with_name(f"version-{number}") for number in (1, 2))


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_a_scene_opens_whole():
    stored = json.loads((VERSION_1 / "scene.jsonl").read_text())
    (scene,) = read_scenes(VERSION_1 / "scene.jsonl")
    assert [change.kind.value for change in scene.changes] == ["gone"]
    assert holds(to_json(scene), {key: value for key, value in stored.items() if key != "version"})


def test_a_memory_still_knows_its_room():
    robot = Robot()
    robot.tracker.load(VERSION_1 / "room.memory")
    scene = robot.watch([Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75))], 6, told=lambda pose: np.eye(4))
    assert (ids(scene), robot.news) == ({"desk": 1}, [("gone", "chair")])


def test_a_memory_gets_its_floor_and_space_from_its_keyframes():
    scene = recalled_scene(VERSION_1 / "room.memory")
    assert abs(scene.camera_height - 1.3) < 0.03
    assert len(scene.space.floor_points(Cell.FREE)) > 1000


def test_a_version_2_memory_keeps_its_names_lessons_and_space():
    scene, names = recalled_scene(VERSION_2 / "room.memory"), read_memory(VERSION_2 / "room.memory").names
    assert {one.name: round(one.cuboid.center[0], 2) for one in scene.known_objects} == {
        "mug": -0.2,
        "my mug": 0.2,
    }
    assert [lesson.naming.name for lesson in names.lessons] == ["my mug"] and set(names.embeddings) == {0, 1}
    assert abs(scene.camera_height - 0.4) < 0.03
    assert len(scene.space.floor_points(Cell.FREE)) > 100


def test_a_version_2_parser_keeps_its_classes_and_size_limits():
    models = load_models(VERSION_2)
    chair = [one.name for one in models.categories].index("chair")
    assert len(models.rooms) > 20 and np.isfinite(models.labeller.potentials.limits[chair]).any()


def test_a_grammar_still_words_a_scene():
    (scene,) = read_scenes(VERSION_1 / "scene.jsonl")
    text = describe(build_graph(scene), grammar=load_grammar(VERSION_1 / "grammar.txt")).text
    assert text.startswith("Behold an office")


def test_a_captioner_still_says_what_it_learned():
    captioner = Captioner("obj2text", models=VERSION_1)
    assert captioner.caption((LayoutObject("cat", (0.3, 0.0, 0.2, 0.2)),)) == "A cat up a tree."
    assert captioner.caption((LayoutObject("cow", (0.3, 0.8, 0.2, 0.2)),)) == "A cow on the ground."


def test_the_larger_models_keep_the_tensors_that_users_own_have():
    """If the shipped ones need others, raise the version and migrate users' files."""
    for name, shapes in json.loads((VERSION_1 / "tensors.json").read_text()).items():
        kept = VERSION_1 / name  # A copy of what has since been migrated.
        with safe_open(kept if kept.exists() else SHIPPED_MODELS / name, "numpy") as file:
            assert file.metadata()["version"] == "1"
            assert set(file.keys()) == set(shapes["names"])
            assert {key: file.get_slice(key).get_shape() for key in shapes["fixed"]} == shapes["fixed"]
