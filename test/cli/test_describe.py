import json

import pytest
from support.furnished import see_a_bedroom
from support.recordings import MILLIMETRES, encoded, write_folder, write_tum

from scene_describer.cli.main import main
from scene_describer.speech.child import SpeechError


@pytest.fixture
def describe(monkeypatch, capsys):
    see_a_bedroom(monkeypatch)
    return lambda *words: (main(["describe", *map(str, words)]), capsys.readouterr())


def test_a_pair_and_a_folder_say_the_same(describe, tmp_path):
    write_folder(tmp_path)
    status, pair = describe(
        "--color",
        tmp_path / "rgb/1.png",
        "--depth",
        tmp_path / "depth/1.png",
        "--camera",
        tmp_path / "camera.yaml",
    )
    assert status == 0 and "bed" in pair.out
    assert describe(tmp_path)[1].out == f"1: {pair.out}2: {pair.out}"


def test_the_options_change_the_words(describe, tmp_path):
    write_folder(tmp_path, ["1"])
    options = [(), ("--seed", 5), ("--style", "brief"), ("--level", 0), ("--caption", "only")]
    assert len({describe(tmp_path, *option)[1].out for option in options}) == len(options)


def test_broken_frames_get_a_line_each_and_the_rest_are_described(describe, tmp_path, caplog):
    write_folder(tmp_path, ["1", "2", "3"])
    (tmp_path / "depth/1.png").write_bytes(encoded(MILLIMETRES * 0))
    (tmp_path / "rgb/3.png").write_bytes(b"broken")
    status, printed = describe(tmp_path, "--format", "jsonl")
    assert (status, json.loads(printed.out)["frame"]) == (1, "2")
    assert len(caplog.messages) == 2
    assert (
        "1.png: the depth image is empty" in caplog.messages[0]
        and "3.png: not an image" in caplog.messages[1]
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "give either SOURCE"),
        (["absent"], "absent: no such file"),
        ([".", "--camera", "no.yaml"], "no.yaml: No such"),
        ([".", "--color-topic", "/rgb"], "not a bag"),
    ],
)
def test_bad_arguments_get_one_line(describe, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(write_folder(tmp_path))
    status, printed = describe(*words)
    assert (status, printed.out, printed.err.count("\n")) == (1, "", 1)
    assert cause in printed.err


def test_the_papers_generator_has_no_styles(describe, tmp_path, capsys):
    with pytest.raises(SystemExit):
        describe(write_folder(tmp_path), "--level", 2, "--style", "brief")
    assert "not allowed with" in capsys.readouterr().err


def test_the_output_folder(describe, tmp_path):
    output = tmp_path / "out"
    _, printed = describe(
        write_folder(tmp_path, ["a.b"]), "--output", output, "--no-audio", "--format", "jsonl"
    )
    names = {"a.b.json", "a.b.overlay.png", "a.b.graph.svg", "a.b.ply", "report.html"}
    assert {path.name for path in output.iterdir()} == names
    assert (output / "a.b.json").read_text() == printed.out


def test_a_sequence_is_spoken_once_and_can_be_thinned(describe, tmp_path, monkeypatch):
    spoken = []
    monkeypatch.setattr("scene_describer.cli.outputs.speak", spoken.append)
    _, printed = describe(write_tum(tmp_path, 7), "--speak", "--every", 2, "--limit", 3, "--format", "jsonl")
    records = [json.loads(line) for line in printed.out.splitlines()]
    assert [record["stamp"] for record in records] == [100.0, 100.2, 100.4]
    assert spoken == [records[0]["description"]["text"]]


def test_text_goes_on_without_a_sound_card(describe, tmp_path, monkeypatch, caplog):
    def fail(text):
        raise SpeechError("no sound card")

    monkeypatch.setattr("scene_describer.cli.outputs.speak", fail)
    status, printed = describe(write_folder(tmp_path), "--speak")
    assert (status, printed.out.count("\n"), caplog.text.count("no sound card")) == (0, 2, 1)
