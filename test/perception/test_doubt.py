from dataclasses import replace

import numpy as np
import pytest
from support.made_up_frames import LABELS, MODELS, before_a_wall, encoded, patch

from scene_describer import SceneDescriber, open_source
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.perception.close_person import close_person
from scene_describer.perception.doubt import shows_a_room, with_due_doubt
from scene_describer.perception.parser import VisualParser, interpret
from scene_describer.perception.region_source import Region
from scene_describer.sensors.sample import SAMPLE

WALL = before_a_wall(patch(), (90, 60, 50))
TORSO = patch(0, 50, 192, 150)
BULGE = 0.15 * np.linspace(-1.7, 1.7, 256) ** 2


@pytest.fixture(scope="module")
def frame():
    return replace(next(iter(open_source(SAMPLE))), stamp=None)


@pytest.fixture(scope="module")
def describer():
    return SceneDescriber(device="cpu", open_vocabulary=False)


def is_sure(name, depth, mask=None):
    region = Region(patch() if mask is None else mask, 0.95, name)
    return not with_due_doubt([region], encoded(WALL, depth).cells)[0].doubtful


def test_what_has_no_depth_is_not_sure_and_gets_no_distance(describer, frame):
    sofa = next(one for one in describer.describe(frame).scene.objects if one.label == "sofa")
    assert "meter" in describer.ask("How far is the sofa?").text
    left, _, width, _ = sofa.box2d
    depth = frame.depth.copy()
    depth[:, max(left - 30, 0) : left + width + 30] = 0
    scene = describer.describe(replace(frame, depth=depth)).scene
    unmeasured = [one for one in scene.objects if not depth[:, one.box2d[0] :][:, : one.box2d[2]].any()]
    assert unmeasured and all(one.doubtful for one in unmeasured)
    assert not {one.id for one in unmeasured} & set(describer.ask("How far is the sofa?").objects)


def test_a_window_needs_depth_around_it_only():
    hole, half = np.where(patch(), 0, 2.0), np.where(patch(0, 0, 192, 200), 0, 2.0)
    assert is_sure("window", hole) and not is_sure("window", half) and not is_sure("sofa", hole)


def test_a_person_on_a_poster_is_not_a_person():
    assert not is_sure("person", 2.0)
    assert is_sure("person", np.where(patch(), 1.8, 2.0))


@pytest.mark.parametrize("view", ["wall", "floor", "covered lens"])
def test_too_little_to_see_is_no_room(describer, frame, view):
    rows = np.arange(480, dtype=np.float32)[:, None]
    color = (np.zeros((480, 640, 3)) + (150, 110, 90) + rows[..., None] / 16).astype(np.uint8)
    plane = {"wall": 1.5, "floor": 1 / (0.5 + rows / 800), "covered lens": frame.depth}[view]
    result = describer.describe(replace(frame, color=color, depth=np.zeros_like(frame.depth) + plane))
    assert (result.scene.room.label, result.scene.room.confidence) == ("room", 0)
    assert "room" not in result.description.text
    for question in ("Which room is this?", "Is this a bedroom?"):
        assert describer.ask(question).text == "I can't see enough to tell which room this is."


def test_furniture_imagined_behind_a_covered_lens_makes_no_room():
    bed = [Region(patch(), 0.9, "bed")]
    checkered = (np.indices((192, 256, 3))[:2] // 16).sum(axis=0) % 2 * 100
    assert shows_a_room(bed, encoded(checkered)) and not shows_a_room(bed, encoded(checkered * 0 + 80))
    assert not shows_a_room([Region(patch(), 0.9, "picture")], encoded(checkered))


@pytest.mark.parametrize(
    ("body", "metres"), [(0.6 + BULGE, 0.8), (0, 0.55)], ids=["near", "too near for depth"]
)
def test_a_person_who_fills_the_view_is_placed_there(body, metres):
    person = close_person(encoded(WALL, np.where(TORSO, body, 3), person=TORSO), MODELS.categories)
    assert not person.doubtful and person.box.center[1] == pytest.approx(metres, abs=0.1)


def test_a_distant_crowd_or_a_large_poster_is_not_one_close_person():
    for depth in (np.where(TORSO, 2.5 + BULGE, 4), 0.8):
        assert close_person(encoded(WALL, depth, person=TORSO), MODELS.categories) is None


def test_a_person_who_fills_the_view_is_spoken_of_once_and_hides_the_room(frame):
    torso = TORSO.repeat(5, 0).repeat(5, 1)[::2, ::2]
    depth = np.where(torso, 0.6 + BULGE.repeat(5)[::2], frame.depth).astype(np.float32)
    parser, frame = VisualParser(device="cpu"), replace(frame, depth=depth)
    seen = parser.see(frame, parser.orient(frame))
    seen.output.probabilities[torso[5::10, 5::10].ravel()] = np.eye(len(LABELS))[LABELS.index("person")]
    scene = interpret(seen, parser.models)
    assert [one.name for one in scene.objects if not one.doubtful].count("person") == 1
    assert scene.room.doubtful and "person" in describe(build_graph(scene)).text
