from contextlib import closing

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from support.voices import said, silence

from scene_describer.core.errors import InputError
from scene_describer.research.evaluation.spoken_rooms import room_noise
from scene_describer.speech.child import SpeechError
from scene_describer.speech.hearing import microphone
from scene_describer.speech.hearing.attention import Attention, check_wake_phrase, says_stop
from scene_describer.speech.hearing.segmenter import Segmenter
from scene_describer.speech.hearing.sound_files import RATE, read_sound
from scene_describer.speech.hearing.whisper import Whisper

QUESTION = "Where is the bed?"


def tone(rate, channels=1):
    return np.tile(0.3 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)[:, None], channels)


def assert_is_the_tone(samples):
    assert len(samples) == pytest.approx(RATE, rel=0.1)
    assert np.abs(np.fft.rfft(samples, RATE)).argmax() == 440
    assert 0.1 < samples.std() < 0.75


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 8000, 1, "ULAW"),
        ("a.wav", 11025, 1, "PCM_U8"),
        ("My Question.WAV", 44100, 2, "PCM_16"),
        ("a.wav", 96000, 2, "PCM_24"),
        ("a.wav", 48000, 1, "DOUBLE"),
        ("kinect.wav", 16000, 4, "PCM_32"),
        ("azure.wav", 48000, 7, "FLOAT"),
        ("array.wav", 16000, 12, "PCM_16"),
        ("a.flac", 22050, 2, "PCM_16"),
        ("a.ogg", 48000, 1, "OPUS"),
        ("a.mp3", 44100, 2, "MPEG_LAYER_III"),
        ("a.aiff", 44100, 1, "PCM_16"),
    ],
)
def test_any_rate_channels_and_sample_format_give_the_same_sound(tmp_path, name, rate, channels, subtype):
    soundfile.write(tmp_path / name, tone(rate, channels), rate, subtype)
    assert_is_the_tone(read_sound(tmp_path / name))


@pytest.mark.parametrize(("container", "codec"), [("ipod", "aac"), ("webm", "libopus")])
def test_a_phones_or_a_browsers_recording_is_read_even_if_it_is_called_wav(tmp_path, container, codec):
    with av.open(tmp_path / "memo.wav", "w", container) as file:
        stream = file.add_stream(codec, 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(48000).T.astype(np.float32), "flt", "mono")
        frame.sample_rate = 48000
        file.mux([*stream.encode(frame), *stream.encode()])
    assert_is_the_tone(read_sound(tmp_path / "memo.wav"))


def test_floats_on_the_scale_of_integers_and_a_recording_that_was_cut_off_are_read(tmp_path):
    soundfile.write(file := tmp_path / "a.wav", np.tile(tone(RATE), (2, 1)) * 32767, RATE, "FLOAT")
    file.write_bytes(file.read_bytes()[: 4 * RATE + 81])
    assert_is_the_tone(read_sound(file))


@pytest.mark.parametrize(
    "content", [b"", b"where is the bed?\n", b"RIFF\0\0\0\0WAVE", b"\x89PNG\r\n\x1a\n" * 9]
)
def test_what_is_no_sound_is_refused_by_name(tmp_path, content):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.wav: this is no sound file"):
        read_sound(tmp_path / "a.wav")


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("a.wav", tone(RATE), RATE)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(InputError, match="no sound file"):
        read_sound(tmp_path / "list.wav")


def test_a_long_file_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.zeros(8000 * 601, np.int16), 8000)
    with pytest.raises(InputError, match="limit of 600 s"):
        read_sound(tmp_path / "a.flac")


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.integers(100, 30000))
def test_utterances_do_not_depend_on_how_the_sound_arrives(block):
    sound, segmenter = np.tile(said(QUESTION), 2), Segmenter()
    found = [one for first in range(0, len(sound), block) for one in segmenter.feed(sound[first:][:block])]
    assert [one.start for one in found] == pytest.approx([1, 1 + len(sound) / 2 / RATE], abs=0.15)
    assert [np.square(one.samples).sum() for one in found] == pytest.approx([np.square(sound).sum() / 2] * 2)


def test_silence_and_noise_give_nothing():
    assert Segmenter().feed(np.append(silence(2), room_noise(8 * RATE, 0, np.random.default_rng(0)))) == []


def test_endless_speech_is_dropped_and_the_next_question_is_heard(monkeypatch):
    monkeypatch.setattr("scene_describer.speech.hearing.segmenter.MAX_SECONDS", 2)
    segmenter = Segmenter()
    found = segmenter.feed(np.append(np.tile(said(QUESTION)[RATE:-RATE], 3), said(QUESTION)))
    assert (len(found), segmenter.too_long) == (1, 1)


def test_the_robots_voice_and_a_request_that_it_cuts_into_are_no_utterances():
    segmenter, half = Segmenter(), int(1.6 * RATE)
    found = segmenter.feed(said(QUESTION)[:half]) + segmenter.feed(said(QUESTION)[half:-RATE], True)
    found += segmenter.feed(said(QUESTION)[RATE:-RATE], True) + segmenter.feed(said(QUESTION))
    assert len(found) > 2
    assert [one.over_robot for one in found] == [True] * (len(found) - 1) + [False]


@pytest.mark.parametrize(
    ("heard", "question"),
    [
        ("Hey robot, where is the bed?", "where is the bed?"),
        ("Um, hey, Robot. What's that?", "What's that?"),
        ("Hey row bot what changed", "what changed"),
        ("Hey Robin, where is the bed?", ""),
        ("Where is the bed?", ""),
        ("Stop!", "stop"),
        ("We should stop at the shop on the way.", ""),
    ],
)
def test_only_what_follows_the_wake_phrase_is_a_question(heard, question):
    assert Attention().question(heard, "Hey robot", 0, 1) == question


def test_the_wake_phrase_opens_a_conversation_that_lapses():
    attention, turns = Attention(), [("Hey robot.", 0), ("The bed?", 5), ("How far?", 12), ("Tea, dear?", 30)]
    heard = [attention.question(words, "hey robot", start, start + 1) for words, start in turns]
    assert heard == ["", "The bed?", "How far?", ""]
    with pytest.raises(InputError, match="letters"):
        check_wake_phrase("?!")


def test_the_robot_does_not_stop_itself():
    own = "The way is wide enough. My camera has stopped."
    assert [says_stop(heard, own) for heard in ("wide enough", "has stopped", "wide stop")] == [0, 0, 1]


def test_the_real_arecord_gives_samples():
    with closing(microphone.record("null")) as blocks:
        samples = next(blocks)
    assert samples.dtype == np.float32 and len(samples)


def test_a_missing_microphone_is_named():
    with pytest.raises(SpeechError, match=r"the microphone 'absent' cannot be read .*arecord -L"):
        next(microphone.record("absent"))


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"has no config\.json"):
        Whisper(str(tmp_path))
    with pytest.raises(InputError, match="neither a folder nor"):
        Whisper(str(tmp_path / "absent"))
