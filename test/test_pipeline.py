import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import scene_describer
from scene_describer import InputError, SceneDescriber, open_source
from scene_describer.sensors.sample import SAMPLE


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
    results = [describer.describe(frame) for frame in islice(open_source(SAMPLE), 4)]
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


def test_misuse_is_named(describer):
    with pytest.raises(InputError, match="call describe first"):
        describer.ask("where is the sofa?")
    with pytest.raises(InputError, match="brief, normal, detailed"):
        SceneDescriber(style="long")
