from itertools import count

import pytest
from support.furnished import FRAME

from scene_describer.cli.main import main
from scene_describer.core.errors import InputError
from scene_describer.perception.network.runtime import MAX_INSTRUCTIONS, has_fast_int8, resolve_device
from scene_describer.perception.parser import VisualParser
from scene_describer.research.benchmarks.speed import WHOLE, Contender, race
from scene_describer.research.benchmarks.stages import timed_stages


def table(capsys, *words):
    assert main(["benchmark", *words]) == 0
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    return {stage: float(taken) for stage, taken in rows}


def test_every_stage_gets_a_row(capsys):
    times = table(capsys, "--frames", "2", "--peers")
    assert {"gravity", "network", "names", "words", "frame to text"} <= set(times)
    assert min(times.values()) >= 0


def test_a_walks_stages_add_up_and_are_set_against_a_peer(capsys, monkeypatch):
    monkeypatch.setattr("scene_describer.research.commands.benchmark._WARM_UP_FRAMES", 1)
    monkeypatch.setattr("scene_describer.research.benchmarks.peers.detector", lambda *_: Contender(repr))
    times = table(capsys, "--walk", "--frames", "3", "--peers", "DETR", "--runtimes", "OpenVINO")
    *stages, whole, _, _, _ = times.values()
    assert times["odometry"] > 0 and sum(stages) == pytest.approx(whole, abs=0.5)
    assert [*times][-1].startswith("times the time of DETR under OpenVINO")


def test_a_stage_is_not_charged_for_those_that_it_calls(monkeypatch):
    monkeypatch.setattr(VisualParser, "orient", lambda _: None)
    monkeypatch.setattr(VisualParser, "encode", lambda parser: VisualParser.orient(parser))
    with timed_stages(count().__next__) as seconds:
        VisualParser.encode(None)
    assert seconds == {"gravity": 1, "network": 2}


def test_a_walk_gets_each_frame_once_and_a_peer_a_few_in_every_turn():
    walked = []
    contenders = {"ours": Contender(walked.append, warm_up=False), "peer": Contender(id, 2)}
    watches = race(contenders, [FRAME] * 120, walk=True)
    assert [len(walked), *(len(one.laps[WHOLE]) for one in watches.values())] == [120, 120, 6]


def test_nothing_is_8_bit_or_bf16_under_avx2(monkeypatch):
    monkeypatch.setenv(MAX_INSTRUCTIONS, "avx2")
    assert not has_fast_int8()
    with pytest.raises(InputError, match="needs a processor with bf16"):
        resolve_device("cpu-bf16")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--frames", "5000"), "1 to 1000"),
        (("--frames", "0"), "1 to 1000"),
        (("--walk", "--fps", "0"), "--fps"),
    ],
)
def test_a_mistake_is_named(capsys, words, cause):
    assert main(["benchmark", *words]) == 1
    assert cause in capsys.readouterr().err
