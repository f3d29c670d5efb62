"""Which tracks are only pieces of another."""

import numpy as np
import pytest

from scene_describer.core.boxes import Boxes
from scene_describer.mapping.merging import overshadow
from scene_describer.mapping.surfaces import Surface
from scene_describer.mapping.track import Track


def named(own_name, center, size, confidence):
    box = Boxes(np.array(center, float), np.array(size, float), np.float64(0))
    track = Track(0, box, box, Surface(box.center[None], np.ones(1)), 0, 0, 0, name="object", nearest=1)
    track.labels, track.name_votes, track.confidence = {"object": "object"}, {"object": 1}, confidence
    track.own_name, track.observation_count = own_name, 3
    return track


@pytest.mark.parametrize(
    ("name", "size", "offset", "other_size", "is_piece"),
    [
        ("coffee machine", (0.23, 0.17, 0.4), (0.05, 0.02, -0.25), (0.13, 0.3, 0.12), True),
        ("coffee machine", (0.23, 0.17, 0.4), (0.25, 0, 0), (0.23, 0.17, 0.4), False),
        ("mug", (0.09, 0.09, 0.1), (0, 0, 0.1), (0.09, 0.09, 0.1), False),
        ("mug", (0.09, 0.09, 0.1), (0.09, 0, 0), (0.09, 0.09, 0.1), False),
    ],
)
def test_two_things_of_one_name_are_one_only_if_they_fit_in_one(name, size, offset, other_size, is_piece):
    tracks = [named(name, (0, 0, 0), size, 0.9), named(name, offset, other_size, 0.7)]
    overshadow(tracks)
    assert [one.overshadowed for one in tracks] == [False, is_piece]
