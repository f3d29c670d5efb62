import io
import json
from dataclasses import replace

import pytest
from support.furnished import see_a_bedroom
from support.recordings import write_folder, write_tum

from scene_describer.cli.main import main
from scene_describer.language.dialogue.ranker import load_ranker


@pytest.fixture
def ask(monkeypatch, capsys):
    see_a_bedroom(monkeypatch)
    return lambda *words: (main(["ask", *map(str, words)]), capsys.readouterr())


def test_a_conversation_with_options_between_the_words(ask, tmp_path):
    status, printed = ask(
        write_folder(tmp_path, ["1"]), "--format", "jsonl", "where is the bed", "what colour is it"
    )
    first, second = map(json.loads, printed.out.splitlines())
    assert (status, second["answers"], second["text"]) == (0, ["white"], "The bed is white.")
    assert [(pose["id"], pose["center"]) for pose in first["poses"]] == [(1, [0, 0.95, 3])]


def test_your_own_ranker_is_used(ask, tmp_path):
    replace(load_ranker(), threshold=2.0).save(tmp_path / "timid.safetensors")
    words = write_folder(tmp_path / "frames", ["1"]), "what color is the bed"
    assert ask(*words)[1].out == "The bed is white.\n"
    assert ask(*words, "--ranker", tmp_path / "timid.safetensors")[1].out.startswith("I'm not sure")


def test_a_pair_is_asked_like_a_folder(ask, tmp_path, monkeypatch):
    monkeypatch.chdir(write_folder(tmp_path))
    pair = ("--color", "rgb/1.png", "--depth", "depth/1.png", "--camera", "camera.yaml")
    assert ask(*pair, "how many pillows")[1].out == "I see two pillows.\n"
    assert ask(".", "how many pillows")[1].out == "1: I see two pillows.\n2: I see two pillows.\n"


def test_a_sequence_is_asked_at_its_end_and_questions_may_be_typed(ask, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("what room is this\n\n"))
    assert json.loads(ask(write_tum(tmp_path), "--format", "jsonl")[1].out)["frame"] == "100.200000"


def test_a_file_is_answered_row_for_row(ask, tmp_path, caplog):
    rows = [
        {"frame": "0002", "question": "how many pillows", "id": "kept"},
        {"frame": "0009", "question": "how many pillows"},
        {"Frame": 1, "Question": "where is the sofa", "answers": ["replaced"]},
    ]
    file = write_folder(tmp_path, ["0001", "0002"]) / "questions.jsonl"
    file.write_bytes(("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows))).encode())
    status, printed = ask(tmp_path, "--questions", file, "--format", "jsonl")
    answered = [json.loads(line) for line in printed.out.splitlines()]
    assert [(row["frame"], row["answers"], row["status"]) for row in answered] == [
        ("0002", ["2"], "answered"),
        ("0009", [], "no-frame"),
        (1, [], "not-seen"),
    ]
    assert (status, answered[0]["id"], "such as 0009" in caplog.text) == (1, "kept", True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no questions"),
        ('{"frame": "1"}', "line 1: a row needs"),
        ("\nwhere?", "line 2 is not one JSON object"),
    ],
)
def test_a_bad_file_is_refused(ask, tmp_path, text, cause):
    (write_folder(tmp_path) / "questions.jsonl").write_text(text)
    status, printed = ask(tmp_path, "--questions", tmp_path / "questions.jsonl")
    assert (status, printed.out) == (1, "") and cause in printed.err
