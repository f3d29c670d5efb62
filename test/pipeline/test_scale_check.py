from dataclasses import replace

import pytest

from scene_describer import SceneDescriber, open_source
from scene_describer.sensors.sample import SAMPLE


@pytest.fixture(scope="module")
def describer():
    return SceneDescriber()


@pytest.mark.parametrize(
    ("read_at", "words"), [(1000, "5 times too large"), (25000, "5 times too small"), (5000, "")]
)
def test_a_wrong_unit_is_told_once_with_the_scale_that_fits(describer, caplog, read_at, words):
    frame = replace(next(iter(open_source(SAMPLE, depth_scale=read_at))), stamp=None)
    for _ in range(2):
        describer.describe(frame)
    assert caplog.text.count("--depth-scale") == bool(words)
    assert not words or (words in caplog.text and "--depth-scale 5000 would fit" in caplog.text)
