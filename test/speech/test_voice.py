import sys
import wave
from threading import Event

import numpy as np
import psutil
import pytest
from support.sound_cards import install_aplay

from scene_describer.core.errors import InputError
from scene_describer.speech import loudspeaker
from scene_describer.speech.child import SpeechError, run_child
from scene_describer.speech.voice import MAX_CHARACTERS, Voice, synthesize

TEXT = "There is a red sofa next to the table."


@pytest.fixture
def sound(tmp_path):
    def samples(text, **voice):
        synthesize(text, tmp_path / "sound.wav", Voice(**voice))
        with wave.open(str(tmp_path / "sound.wav")) as file:
            return np.frombuffer(file.readframes(file.getnframes()), np.int16).astype(float)

    return samples


def test_rate_and_volume_shape_the_sound(sound):
    usual, changed = sound(TEXT), sound(TEXT, rate=320, volume=0.3)
    assert 1.5 < len(usual) / 22050 < 4
    assert len(changed) < 0.7 * len(usual)
    assert 0 < changed.std() < 0.5 * usual.std()


def test_text_stays_text(sound, tmp_path):
    assert len(sound(f"-v \x01450S $(touch {tmp_path}/marker) [[h@]] <break/>\0 {TEXT}")) > 2 * len(
        sound(TEXT)
    )
    assert not (tmp_path / "marker").exists()


def test_an_unknown_voice_is_named(sound):
    with pytest.raises(SpeechError, match="no voice 'klingon2'"):
        sound(TEXT, name="klingon2")


def test_too_long_a_text_is_refused(sound):
    with pytest.raises(InputError, match=str(MAX_CHARACTERS)):
        sound("a" * (MAX_CHARACTERS + 1))


def test_piper_speaks_where_it_is_installed(sound):
    pytest.importorskip("piper", reason="Piper is an optional extra")
    assert 1.5 < len(sound(TEXT, engine="piper", deadline=60)) / 22050 < 4


def test_a_hung_engine_is_killed_at_its_deadline():
    before = psutil.Process().children()
    with pytest.raises(SpeechError, match="the engine hung"):
        run_child("the engine", ["sleep", "60"], deadline=0.2)
    assert psutil.Process().children() == before


def test_a_failing_child_is_quoted_and_a_cancelled_one_is_no_fault():
    failing = [sys.executable, "-S", "-c", "raise SystemExit('first\\nlast')"]
    with pytest.raises(SpeechError, match=r"^it failed: last$"):
        run_child("it", failing, deadline=30)
    cancel = Event()
    cancel.set()
    run_child("it", failing, deadline=30, cancel=cancel)


def test_a_hung_sound_card_is_given_up(tmp_path, monkeypatch):
    plays = install_aplay(tmp_path, monkeypatch, seconds=60)
    monkeypatch.setattr(loudspeaker, "_PLAYBACK_MARGIN", 0.2)
    with pytest.raises(SpeechError, match="the sound card 'default' hung"):
        loudspeaker.speak("No.")
    assert not psutil.pid_exists(plays()[0])
