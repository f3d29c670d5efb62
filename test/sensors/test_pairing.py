from random import Random

import pytest

from scene_describer.sensors.pairing import Pairer, PairingClock


def pairs_of(events, slop=0.05):
    """Events are a stream, a frame number and a stamp, arriving 10 ms apart."""
    pairer = Pairer(slop)
    results = (pairer.add(*event, arrival=50 + index / 100) for index, event in enumerate(events))
    return [pair for pair in results if pair]


def stream(count, lag=0.004, start=10.0):
    return [
        (name, number, start + number / 30 + offset)
        for number in range(count)
        for name, offset in (("color", 0), ("depth", lag))
    ]


def test_a_looping_bag_pairs_every_time_round():
    left_over = [("color", 99, 20.0)]
    assert pairs_of((stream(20) + left_over) * 3) == [(number, number) for number in range(20)] * 3


def test_a_stream_stamped_zero_is_paired_by_arrival():
    events = [(name, number, stamp * (name == "depth")) for name, number, stamp in stream(20)]
    assert pairs_of(events) == [(number, number) for number in range(20)]


def test_streams_on_different_clocks_never_pair():
    assert pairs_of(stream(30, lag=500)) == []


@pytest.mark.parametrize("seed", range(10))
def test_lost_and_late_images_never_pair_neighbouring_frames(seed):
    random = Random(seed)
    kept = [event for event in stream(100) if event[1] < 5 or random.random() < 0.8]
    delay = random.choice([0, 0.1])
    pairs = pairs_of(sorted(kept, key=lambda event: event[2] + delay * (event[0] == "depth")))
    whole = [number for number in range(100) if sum(event[1] == number for event in kept) == 2]
    assert pairs == [(number, number) for number in whole]


def test_frames_that_are_left_unread_do_not_widen_the_tolerance():
    clock = PairingClock()
    for stamp in (1.0, 1.03, 1.06, *(2 + step / 5 for step in range(20))):
        clock.tick("color", stamp, stamp)
        if stamp > 1.05:
            clock.skip()
    assert clock.tolerance(0.1) < 0.03
