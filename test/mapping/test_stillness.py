from dataclasses import replace

import numpy as np
import pytest
from support.worlds import Block, looking, view

from scene_describer.mapping.stillness import Stillness

ROOM = [Block("desk", 0.7, 3.6)]
STILL = view(ROOM, looking())[0]


def settled():
    stillness = Stillness()
    passed = [stillness.passes(STILL, stamp, 5) for stamp in (0.0, 2.9, 3.1)]
    assert passed == [True, True, False]
    return stillness


def test_noise_flickering_holes_and_exposure_are_no_change():
    stillness, random = settled(), np.random.default_rng(0)
    passed = []
    for stamp in np.arange(3.25, 14, 0.25):
        color = STILL.color * random.uniform(0.92, 1.08) + random.normal(0, 5, STILL.color.shape)
        depth = STILL.depth + random.normal(0, 0.003, STILL.depth.shape) * STILL.depth**2
        depth[random.random(depth.shape) < 0.02] = 0
        noisy = replace(STILL, color=color.clip(0, 255).astype("u1"), depth=depth.astype("f4"))
        passed += [stamp] * stillness.passes(noisy, stamp, 5)
    assert passed == [8.0, 13.0]


@pytest.mark.parametrize(
    "changed",
    [
        replace(view([*ROOM, Block("bag", 0, 2.5, (0.3, 0.2, 0.3))], looking())[0], color=STILL.color),
        replace(STILL, color=np.where(np.arange(320)[:, None] < 16, 255, STILL.color).astype("u1")),
        replace(STILL, color=STILL.color // 4),
        replace(STILL, depth=STILL.depth * 0),
        view(ROOM, looking(1))[0],
    ],
    ids=["shape", "colour", "light", "depth lost", "camera"],
)
def test_a_change_passes_at_once_and_so_do_the_frames_that_confirm_it(changed):
    stillness = settled()
    assert [stillness.passes(changed, stamp, 5) for stamp in (4, 6.9, 7.1)] == [True, True, False]


def test_a_jump_back_in_time_passes():
    assert settled().passes(STILL, 1.0, 5)
