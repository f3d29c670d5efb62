"""With the real Whisper."""

import json

import numpy as np
import pytest
import soundfile
from support.furnished import result_of
from support.rooms import bedroom
from support.sound_cards import install_arecord
from support.voices import said, silence

from scene_describer.cli.main import main
from scene_describer.speech.hearing.sound_files import RATE


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bedroom.jsonl").write_text(json.dumps(result_of(bedroom()).to_json()))
    return lambda *words, command="ask": (
        main([*command.split(), "bedroom.jsonl", *words]),
        capsys.readouterr(),
    )


def test_a_file_is_a_conversation(run):
    soundfile.write("a.wav", np.concatenate([said("Where is the bed?"), said("What color is it?")]), RATE)
    status, printed = run("--audio", "a.wav", "--format", "jsonl")
    first, second = map(json.loads, printed.out.splitlines())
    assert (status, first["question"], first["objects"]) == (0, "Where is the bed?", [1])
    assert second["answers"] == ["white"]


def test_silence_gives_nothing(run, caplog):
    soundfile.write("a.wav", silence(2), RATE)
    status, printed = run("--audio", "a.wav")
    assert (status, printed.out, caplog.messages) == (0, "", ["a.wav: no speech was heard"])


def test_the_microphone_is_heard_until_it_fails(run, tmp_path, monkeypatch):
    monkeypatch.setattr("scene_describer.speech.hearing.microphone._STALL_SECONDS", 1)
    sound = install_arecord(tmp_path, monkeypatch)
    sound(np.append(said("Where is the bed?"), said("Hello robot, how many pillows are there?")))
    status, printed = run("--listen", "--wake-phrase", "hello robot")
    assert (status, printed.out) == (1, "I see two pillows.\n")
    assert "the microphone 'default' cannot be read (no sound" in printed.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--audio", "absent.wav"), "absent.wav"),
        (("--listen", "--microphone", "absent"), "arecord -L"),
        (("--listen", "where is the bed"), "only one of"),
    ],
)
def test_a_mistake_is_named(run, words, cause):
    status, printed = run(*words)
    assert status == 1 and cause in printed.err


def test_the_measure_tells_a_right_reply_from_a_wrong_one(run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("scene_describer.speech.hearing.recogniser.Whisper", lambda _: HearsTheBed())
    (tmp_path / "said.csv").write_text(
        "place,utterance\nbedroom,where is the bed\nbedroom,where is the lamp\n"
    )
    options = "--utterances", "said.csv", "--engine", "espeak", "--parts", "replies"
    assert "| Same reply | 1 of 2 |" in run(*options, command="evaluate hearing")[1].out


class HearsTheBed:
    def transcribe(self, samples, prompt, beams):
        assert "nightstand" in prompt
        return [("Where is the bet?", -0.2), ("Where is the bed?", -0.25)]
