"""Synthetic voices, as a microphone across a noisy room would hear them."""

import hashlib

import numpy as np
from scipy.signal import fftconvolve

from scene_describer.core.arrays import Array
from scene_describer.core.downloads import cache_folder
from scene_describer.speech.hearing.sound_files import RATE, read_sound
from scene_describer.speech.voice import Voice, synthesize

_REVERBERATION = 0.4  # Seconds in which an echo falls by 60 dB, as in a furnished room.
_DIRECT_TO_ECHO = 3.0  # Decibels, as at about a metre from the microphone.
_SPEECH_LEVEL = 0.04  # RMS, of full scale.
_MARGIN = 1.0  # Seconds of noise before and after the speech.
_CLATTERS_A_SECOND = 0.7
_AUDIBLE = 0.02  # Of the peak. What is fainter at either end is not speech.


def spoken(text: str, voice: Voice) -> Array:
    """From the first sound to the last. It is cached, since Piper is slow and never the same twice."""
    key = hashlib.sha256(repr((text, voice.engine, voice.name, voice.rate)).encode()).hexdigest()[:24]
    file = cache_folder() / "voices" / f"{key}.wav"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        synthesize(text, unfinished := file.with_suffix(".part.wav"), voice)
        unfinished.replace(file)
    samples = read_sound(file)
    loud = np.flatnonzero(np.abs(samples) > _AUDIBLE * np.abs(samples).max())
    return samples[loud[0] : loud[-1]]


def with_echoes(speech: Array, random: np.random.Generator) -> Array:
    seconds = np.arange(int(_REVERBERATION * RATE)) / RATE
    response = random.normal(size=len(seconds)) * 10 ** (-3 * seconds / _REVERBERATION)
    response *= 10 ** (-_DIRECT_TO_ECHO / 20) / np.linalg.norm(response)
    response[0] = 1
    heard = fftconvolve(speech, response)
    return heard * _SPEECH_LEVEL / heard[: len(speech)].std()


def room_noise(count: int, below_speech: float, random: np.random.Generator) -> Array:
    """A fan's pink noise, mains hum and the odd clatter, `below_speech` decibels under the speech."""
    seconds, hertz = np.arange(count) / RATE, np.fft.rfftfreq(count, 1 / RATE)
    fan = np.fft.irfft(np.fft.rfft(random.normal(size=count)) / np.sqrt(np.maximum(hertz, 100)), count)
    noise = fan / fan.std() + 0.3 * np.sin(2 * np.pi * 100 * seconds)
    for start in random.integers(count, size=random.poisson(_CLATTERS_A_SECOND * count / RATE)):
        since = seconds[: min(count - start, RATE // 4)]
        ring = np.sin(2 * np.pi * random.uniform(300, 4000) * since) + random.normal(size=len(since))
        noise[start : start + len(since)] += 4 * ring * np.exp(-since / 0.02)
    return noise * _SPEECH_LEVEL * 10 ** (-below_speech / 20) / noise.std()


def in_a_room(speech: Array, below_speech: float, random: np.random.Generator) -> tuple[Array, float]:
    """The sound, and the second at which the speaker stops."""
    heard = np.pad(with_echoes(speech, random), int(_MARGIN * RATE))
    heard += room_noise(len(heard), below_speech, random)
    return heard.astype(np.float32), _MARGIN + len(speech) / RATE
