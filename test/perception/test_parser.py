import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.spatial.transform import Rotation

from scene_describer import Camera, InputError, frame_from_arrays, open_source
from scene_describer.core.poses import rigid_transform, transform
from scene_describer.core.scene import View
from scene_describer.geometry.roll import turned_frame, turned_scene
from scene_describer.perception.learned_instances import MAX_INSTANCES
from scene_describer.perception.model_files import load_arrays
from scene_describer.perception.models import HEADS_FILE, PARSER_FILE
from scene_describer.perception.network.runtime import has_bfloat16
from scene_describer.perception.orientation import ORIENTATION_FILE
from scene_describer.perception.parser import VisualParser
from scene_describer.perception.vocabulary import SHIPPED_MODELS
from scene_describer.research.training.vision.augment import with_holes
from scene_describer.research.training.vision.viewpoints import redrawn
from scene_describer.sensors.sample import SAMPLE


@pytest.fixture(scope="module")
def parser():
    return VisualParser(device="cpu")


@pytest.fixture(scope="module")
def frame():
    return next(iter(open_source(SAMPLE)))


def firm(scene):
    return {one.label: np.array(one.cuboid.center) for one in scene.objects[::-1] if one.confidence > 0.75}


def assert_finds_the_same(scene, reference):
    assert len(firm(reference)) >= 3
    for label, center in firm(reference).items():
        found = [one.cuboid.center for one in scene.objects if one.label == label and not one.doubtful]
        assert min(np.linalg.norm(np.reshape(found, (-1, 3)) - center, axis=1), default=9) < 0.2, label


def test_the_tuned_path_agrees_with_torch(parser, frame):
    exact = VisualParser(device="cpu-torch")
    cells = parser.orient(frame)
    tuned, plain = (each.see(frame, cells).output.probabilities.argmax(axis=1) for each in (parser, exact))
    assert (tuned == plain).mean() > 0.95
    assert_finds_the_same(parser.parse(frame), exact.parse(frame))


def test_bf16_finds_the_same_or_is_refused_by_a_processor_without_it(parser, frame):
    if has_bfloat16():
        assert_finds_the_same(VisualParser(device="cpu-bf16").parse(frame), parser.parse(frame))
    else:
        with pytest.raises(InputError, match="needs a processor with bf16"):
            VisualParser(device="cpu-bf16")


def test_holes_in_the_depth_move_nothing(parser, frame):
    holed = with_holes(frame, 0.15, np.random.default_rng(0))
    assert_finds_the_same(parser.parse(holed), parser.parse(frame))


def test_boxes_are_in_the_pixels_of_a_larger_image(parser, frame):
    color, depth = (image.repeat(2, 0).repeat(2, 1) for image in (frame.color, frame.depth))
    larger = frame_from_arrays(color, depth, frame.camera.resized(1280, 960))
    sofas = [
        next(one for one in parser.parse(each).objects if one.label == "sofa") for each in (frame, larger)
    ]
    np.testing.assert_allclose(np.array(sofas[1].box2d) / 2, sofas[0].box2d, atol=20)


def test_a_dark_or_depthless_frame_has_no_objects(parser, frame):
    dark = parser.parse(replace(frame, color=frame.color // 30))
    blind = parser.parse(replace(frame, depth=np.zeros_like(frame.depth)))
    assert (dark.view, dark.objects, blind.view, blind.objects) == (View.DARK, (), View.NO_DEPTH, ())
    assert dark.room.doubtful and blind.room.doubtful


def test_a_bare_wall_has_nothing_to_speak_of(parser, frame):
    wall = replace(frame, color=np.full_like(frame.color, 200), depth=np.full_like(frame.depth, 1.5))
    assert [one.name for one in parser.parse(wall).objects if not one.doubtful] == []


@pytest.mark.parametrize("seed", range(8))
def test_any_depth_and_lens_give_upright_finite_cuboids(parser, frame, seed):
    random = np.random.default_rng(seed)
    depth = frame.depth * random.uniform(0.1, 4) + random.exponential(0.3 * (seed % 2), frame.depth.shape)
    depth[random.random(depth.shape) < random.uniform(0, 0.95)] = 0
    focal = random.uniform(250, 1200)
    color = np.roll(frame.color, random.integers(200), axis=seed % 2)
    scene = parser.parse(frame_from_arrays(color, depth, Camera(640, 480, focal, focal, 319.5, 239.5)))
    assert len(scene.objects) <= MAX_INSTANCES and np.linalg.norm(scene.up) == pytest.approx(1, abs=1e-4)
    for one in scene.objects:
        left, top, width, height = one.box2d
        assert 0 <= left < left + width <= 640 and 0 <= top < top + height <= 480
        assert np.isfinite(one.cuboid.corners).all() and min(one.cuboid.size) > 0
        assert one.cuboid.axes[:, 2] @ scene.up > 0.9999
        assert 0 < one.confidence <= 1 and 0 <= one.saliency <= 1 and not one.label.startswith("other")


def test_a_tuned_network_starts_without_torch_or_telemetry(parser, frame):
    parser.parse(frame)
    program = f"""
import sys
from scene_describer import SceneDescriber, open_source
assert SceneDescriber(device="cpu").describe(next(iter(open_source({str(SAMPLE)!r})))).scene.objects
assert not sys.modules.get("openvino_telemetry") and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_shipped_vocabulary_has_the_words_that_people_use(parser):
    names = {category.name for category in parser.models.categories} - {""}
    assert len(names) >= 80
    assert {"monitor", "keyboard", "stove", "microwave", "plant", "bottle", "trash can"} <= names


@pytest.mark.parametrize("name", [HEADS_FILE, PARSER_FILE])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "has no"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (
            lambda path: save_file(load_arrays(path, ("1", "2"))[0], path, {"version": "99"}),
            "format version 99",
        ),
    ],
    ids=["missing", "cut short", "newer"],
)
def test_a_bad_model_file_is_named(tmp_path, name, damage, message):
    for file in (HEADS_FILE, PARSER_FILE):
        shutil.copy(SHIPPED_MODELS / file, tmp_path)
    damage(tmp_path / name)
    with pytest.raises(InputError, match=message):
        VisualParser(models=tmp_path)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rolled_camera_finds_the_same_things_in_its_own_pixels_and_frame(parser, frame, turns):
    upright, rolled = parser.parse(frame), parser.parse(turned_frame(frame, turns))
    expected = turned_scene(upright, turns)
    assert rolled.image_size == expected.image_size
    assert rolled.up == pytest.approx(expected.up, abs=0.03)
    assert_finds_the_same(rolled, expected)
    sofas = [next(one for one in scene.objects if one.label == "sofa") for scene in (rolled, expected)]
    np.testing.assert_allclose(sofas[0].box2d, sofas[1].box2d, atol=20)


def test_an_upright_frame_and_a_rolled_one_with_a_hint_take_one_pass_each(parser, frame, monkeypatch):
    see, seen = parser.see, []
    monkeypatch.setattr(parser, "see", lambda frame, cells: seen.append(frame) or see(frame, cells))
    parser.parse(turned_frame(replace(frame, up_hint=parser.parse(frame).up), 1))
    assert len(seen) == 2
    np.testing.assert_array_equal(seen[1].color, frame.color)


def test_a_folder_of_models_without_an_orientation_head_uses_the_shipped_one(tmp_path, frame):
    for name in (HEADS_FILE, PARSER_FILE):
        shutil.copy(SHIPPED_MODELS / name, tmp_path)
    assert VisualParser(models=tmp_path).encode(turned_frame(frame, 2)).quarter_turns == 2
    shutil.copy(SHIPPED_MODELS / HEADS_FILE, tmp_path / ORIENTATION_FILE)
    with pytest.raises(InputError, match="does not hold the orientation head"):
        VisualParser(models=tmp_path)


@pytest.mark.parametrize("degrees", [40, -35])
def test_a_camera_held_askew_places_the_sofa_where_an_upright_one_does(parser, frame, degrees):
    motion = rigid_transform((0, 0, 0), Rotation.from_euler("z", degrees, degrees=True).as_quat())
    upright, askew = parser.parse(frame), parser.parse(redrawn(frame, motion, frame.camera))
    assert askew.up == pytest.approx(transform(motion, np.array(upright.up)), abs=0.05)
    assert firm(askew)["sofa"] == pytest.approx(transform(motion, firm(upright)["sofa"]), abs=0.25)
