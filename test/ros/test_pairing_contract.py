"""What rgbd_sync needs of pairing, from message_filters and from the bag reader's pairer alike."""

from random import Random

import pytest

from scene_describer.ros.camera.synchronizer import FilterPairer
from scene_describer.sensors.pairing import Pairer

PERIOD = 1 / 30


@pytest.fixture(params=[Pairer, FilterPairer])
def pairer(request):
    if request.param is FilterPairer:
        pytest.importorskip("message_filters", reason="message_filters comes only with a stock ROS")
    return request.param(0.1)


def play(pairer, numbers, lag=0.0, start=100.0, lost=(), stamped=True):
    """The pairs of frame numbers that come out."""
    pairs = []
    for number in numbers:
        time = start + number * PERIOD
        for stream, stamp in (("color", time if stamped else 0.0), ("depth", time + lag)):
            if (stream, number) not in lost:
                pairs.append(pairer.add(stream, number, stamp, arrival=5000 + number * PERIOD))
    return [pair for pair in pairs if pair]


def matched(numbers):
    return [(number, number) for number in numbers]


@pytest.mark.parametrize("lag", [0.0, 0.012, -0.012])
def test_near_stamps_pair_at_once(pairer, lag):
    assert play(pairer, range(30), lag) == matched(range(30))


def test_far_stamps_never_pair(pairer):
    assert play(pairer, range(30), lag=7.0) == []


@pytest.mark.parametrize("seed", range(10))
def test_lost_images_cost_only_their_own_pairs(pairer, seed):
    random = Random(seed)
    lost = {(random.choice(["color", "depth"]), number) for number in random.sample(range(3, 100), 30)}
    whole = sorted(set(range(100)) - {number for _, number in lost})
    assert play(pairer, range(100), random.uniform(-0.01, 0.01), lost=lost) == matched(whole)


def test_a_stream_that_arrives_late_still_pairs(pairer):
    for number in range(5):
        assert pairer.add("color", number, 100 + number * PERIOD, 0.0) is None
    assert [pairer.add("depth", n, 100 + n * PERIOD, 0.0) for n in range(5)] == matched(range(5))


def test_it_recovers_when_a_bag_loops_and_leaves_full_queues_behind(pairer):
    play(pairer, range(30), lag=7.0, start=900.0)
    assert play(pairer, range(30)) == matched(range(30))


def test_a_stream_stamped_zero_pairs_by_arrival(pairer):
    assert play(pairer, range(30), stamped=False) == matched(range(30))
