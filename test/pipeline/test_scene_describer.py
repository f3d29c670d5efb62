import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import scene_describer
from scene_describer import Camera, InputError, SceneDescriber, frame_from_arrays, open_source, read_camera
from scene_describer.sensors.sample import SAMPLE

CAMERA = Camera(640, 480, 525, 525, 319.5, 239.5)
ARRAYS = {"color": np.zeros((480, 640, 3), np.uint8), "depth": np.ones((480, 640)), "camera": CAMERA}


@pytest.fixture(scope="module")
def shared_describer():
    return SceneDescriber()


@pytest.fixture
def describer(shared_describer):
    shared_describer.reset()
    return shared_describer


def test_every_public_name_resolves():
    assert [
        getattr(scene_describer, name).__name__ for name in scene_describer.__all__
    ] == scene_describer.__all__


def test_the_sample_is_described_tracked_and_asked_about(describer):
    results = [describer.describe(frame) for frame in islice(open_source(SAMPLE, poses="none"), 4)]
    sofas = [next(one for one in result.scene.objects if one.label == "sofa") for result in results]
    assert len({sofa.id for sofa in sofas}) == 1
    assert "sofa" in results[-1].text and results[-1].news.text == ""
    assert json.loads(json.dumps(results[-1].to_json()))["description"]["text"] == results[-1].text
    assert results[-1].overlay().shape[1] == results[-1].frame.camera.width
    assert describer.ask("where is the couch?").objects == (sofas[0].id,)


def test_a_still_owes_nothing_to_the_frames_before_it(describer):
    first, second = (replace(frame, stamp=None) for frame in islice(open_source(SAMPLE), 2))
    before, _, after = (describer.describe(frame).to_json() for frame in (first, second, first))
    assert before == after


def test_a_given_pose_is_used(describer):
    pose = np.eye(4)
    pose[:3, 3] = 1, 2, 3
    np.testing.assert_allclose(
        describer.describe(next(iter(open_source(SAMPLE))), pose).scene.camera_pose, pose
    )


@pytest.mark.parametrize(
    "pose",
    [np.eye(3), "here", np.full((4, 4), np.nan), 2 * np.eye(4), np.diag([1, 1, -1, 1]), np.tri(4), [[1], []]],
)
def test_a_pose_that_is_none_is_refused(describer, pose):
    with pytest.raises(InputError, match="a pose must be"):
        describer.describe(next(iter(open_source(SAMPLE))), pose)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"color": None}, "colour must be a NumPy array, not NoneType"),
        ({"depth": "depth.png"}, "depth must be a NumPy array"),
        ({"depth": np.full((480, 640), 2000.0)}, "set depth_scale=1000"),
        ({"depth": np.ones((480, 640), np.uint8)}, "16 bits or more"),
        ({"camera": "camera.yaml"}, "camera must be a Camera"),
        ({"camera": replace(CAMERA, fx="wide")}, "not a number"),
        ({"depth_scale": "1000"}, "must be a number"),
        ({"stamp": "1.0"}, "number of seconds"),
        ({"stamp": float("nan")}, "finite"),
    ],
)
def test_mistaken_arrays_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        frame_from_arrays(**ARRAYS | mistake)


@pytest.mark.parametrize("lens", [[0.1, 0, 0, 0, 0], np.array([[0.1, 0, 0, 0, 0]])])
def test_a_lens_and_a_stamp_may_come_from_numpy(describer, lens):
    frame = frame_from_arrays(**ARRAYS | {"camera": replace(CAMERA, distortion=lens)}, stamp=np.float32(2))
    assert frame.camera.distortion == (0.1, 0, 0, 0, 0)
    assert json.loads(json.dumps(describer.describe(frame).to_json()))["stamp"] == 2


def test_arguments_of_the_wrong_type_are_named(describer):
    for call in (describer.describe, describer.ask, describer.load_memory, open_source, read_camera):
        with pytest.raises(InputError, match=r"must be .*, not Camera"):
            call(CAMERA)


def test_a_memory_file_may_be_named_from_the_home_folder(describer, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    describer.save_memory("~/room.memory")
    describer.load_memory("~/room.memory")
    assert (tmp_path / "room.memory").is_file()


def test_the_memory_outlives_a_reset_in_its_file(describer, tmp_path):
    def sofa_after(frames):
        scene = [describer.describe(frame) for frame in frames][-1].scene
        return next(one.id for one in scene.objects if one.label == "sofa")

    frames = list(islice(open_source(SAMPLE), 4))
    known = sofa_after(frames[:3])
    describer.save_memory(tmp_path / "room.memory")
    with pytest.raises(InputError, match="no such memory file"):
        describer.load_memory(tmp_path / "other.memory")
    assert describer.ask("where is the sofa?").objects == (known,)
    describer.reset()
    assert sofa_after(frames[3:]) != known
    describer.load_memory(str(tmp_path / "room.memory"))
    assert sofa_after(frames[3:]) == known


def test_misuse_is_named(describer):
    with pytest.raises(InputError, match="call describe first"):
        describer.ask("where is the sofa?")
    with pytest.raises(InputError, match="brief, normal, detailed"):
        SceneDescriber(style="long")
