from scene_describer.cli.main import main


def test_every_stage_gets_a_row(capsys):
    assert main(["benchmark", "--frames", "2", "--peers"]) == 0
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    times = {stage: float(taken) for stage, taken in rows}
    assert {"gravity", "network", "words", "frame to text"} <= set(times) and min(times.values()) >= 0


def test_too_many_frames_are_refused(capsys):
    assert main(["benchmark", "--frames", "5000"]) == 1
    assert "1 to 1000" in capsys.readouterr().err
