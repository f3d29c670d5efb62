"""Spoken words."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scene_describer.speech.hearing.sound_files import RATE, read_sound
from scene_describer.speech.voice import Voice, synthesize


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


@cache
def said(text):
    """With a second of silence on either side."""
    with TemporaryDirectory() as folder:
        synthesize(text, wav := Path(folder, "said.wav"), Voice(rate=140))
        return np.concatenate([silence(1), 0.5 * read_sound(wav), silence(1)])
