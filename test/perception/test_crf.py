from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from scene_describer.perception.crf.inference import Field, infer, infer_exactly, lower_bound, pass_messages


def random_field(seed, count=4, coupling=1.0):
    random = np.random.default_rng(seed)
    pairs = random.normal(0, coupling, (count, 3, count, 3)) * ~np.eye(count, dtype=bool)[:, None, :, None]
    return Field(
        random.normal(0, 2, 3),
        random.normal(0, 2, (count, 3)),
        random.normal(0, coupling, (3, count, 3)),
        (pairs + pairs.transpose(2, 3, 0, 1)) / 2,
    )


def every_score(field):
    rows = np.arange(len(field.cuboids))
    scores = np.empty((3,) * (len(rows) + 1))
    for room, *states in product(range(3), repeat=len(rows) + 1):
        own = field.cuboids[rows, states] + field.room_cuboid[room, rows, states]
        scores[(room, *states)] = (
            field.room[room] + own.sum() + field.pairs[rows, states][:, rows, states].sum() / 2
        )
    return scores


@pytest.mark.parametrize("seed", range(4))
def test_exact_inference_equals_enumeration(seed):
    field = random_field(seed)
    scores = every_score(field)
    joint = np.exp(scores - logsumexp(scores))
    beliefs = infer_exactly(field)
    assert beliefs.room == pytest.approx(joint.sum(axis=(1, 2, 3, 4)))
    assert beliefs.cuboids[2] == pytest.approx(joint.sum(axis=(0, 1, 2, 4)))


@pytest.mark.parametrize("seed", range(15))
def test_messages_agree_with_pgmpy_under_mild_coupling(seed):
    field = random_field(seed, 5, coupling=0.25)
    passed, exact = pass_messages(field), infer_exactly(field)
    assert passed.cuboids == pytest.approx(exact.cuboids, abs=0.04)
    assert passed.room == pytest.approx(exact.room, abs=0.04)


@pytest.mark.parametrize("seed", range(15))
def test_the_bound_only_rises_and_stays_under_the_truth_however_strong_the_coupling(seed):
    field = random_field(seed, coupling=4)
    bounds = [lower_bound(field, pass_messages(field, sweeps)) for sweeps in (0, 1, 2, 3, 5, 60, 500)]
    assert all(later >= earlier for earlier, later in pairwise(bounds))
    assert bounds[-1] == pytest.approx(bounds[-2], abs=1e-3)
    assert bounds[-1] <= logsumexp(every_score(field)) + 1e-9


@pytest.mark.parametrize("exact", [False, True])
def test_of_two_rivals_for_one_place_the_stronger_is_kept(exact):
    pairs = np.zeros((2, 2, 2, 2))
    pairs[0, 1, 1, 1] = pairs[1, 1, 0, 1] = -12
    field = Field(np.zeros(1), np.array([[0, 3.0], [0, 4.0]]), np.zeros((1, 2, 2)), pairs)
    assert infer(field, exact).cuboids.argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("exact", [False, True])
def test_a_room_without_cuboids_keeps_its_own_score(exact):
    field = Field(np.log([0.2, 0.8]), np.zeros((0, 4)), np.zeros((2, 0, 4)), np.zeros((0, 4, 0, 4)))
    assert infer(field, exact).room == pytest.approx([0.2, 0.8])


def test_a_large_scene_falls_back_from_exact_inference_and_says_so(caplog):
    field = random_field(0, 30, coupling=0.1)
    assert infer(field, exact=True).cuboids == pytest.approx(pass_messages(field).cuboids)
    assert "too many for exact inference" in caplog.text
