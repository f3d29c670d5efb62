"""Measures whether a spoken question gets the reply that its text gets, and what else is heard."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Scene
from scene_describer.language.dialogue.answer import Answer, Status
from scene_describer.pipeline.narrator import Narrator, Wording
from scene_describer.research.evaluation.spoken_rooms import in_a_room, room_noise, spoken, with_echoes
from scene_describer.speech.hearing.recogniser import Recogniser, names_in
from scene_describer.speech.hearing.segmenter import Segmenter
from scene_describer.speech.hearing.sound_files import RATE
from scene_describer.speech.voice import DEFAULT_VOICE, Voice

UTTERANCES = Path(__file__).with_name("utterances.csv")
VOICES = (
    Voice("piper", "en_US-ljspeech-medium"),
    Voice("piper", "en_US-john-medium"),
    Voice("piper", "en_GB-cori-high"),
    Voice("espeak", "en-us"),
)
_STOPS = ("Stop.", "Stop talking.", "Be quiet, please.", "Robot, stop!")
_BLOCK = 512  # Samples that come from the microphone at a time.
_INTERRUPTED_SECONDS = 4


@dataclass(frozen=True)
class Trial:
    text: str
    heard: str
    voice: str
    same_reply: bool
    understood: bool
    """Whether the text itself is. If not, a misheard one easily gets the same reply."""
    waited: float
    """Seconds from the end of speech until the pause had ended the utterance."""
    work: tuple[float, float]
    """Seconds from then to the reply: by the clock, and of CPU time."""


def trials(
    recogniser: Recogniser, cases: Sequence[tuple[Scene, str]], voices: Sequence[Voice], noise: float
) -> Iterator[Trial]:
    """The voices take turns. Each utterance begins a conversation."""
    narrator = Narrator()

    def reply(scene: Scene, questions: Sequence[str]) -> list[Answer]:
        narrator.forget()
        narrator.observe(scene)
        return [narrator.ask(one) for one in questions]

    for seed, ((scene, text), voice) in enumerate(zip(cases, cycle(voices))):
        sound, end = in_a_room(spoken(text, voice), noise, np.random.default_rng(seed))
        segmenter, heard, waited, work = Segmenter(), [], np.nan, np.zeros(2)
        for first in range(0, len(sound), _BLOCK):
            for segment in segmenter.feed(sound[first : first + _BLOCK]):
                waited, started = (first + _BLOCK) / RATE - end, _clocks()
                heard.append(recogniser.question(segment, names_in(scene)))
                work = _clocks() - started
        (wanted,), started = reply(scene, [text]), _clocks()
        replies = [one.text for one in reply(scene, [one for one in heard if one]) if one.text]
        wall, cpu = work + _clocks() - started
        same, understood = (
            replies == [wanted.text][: bool(wanted.text)],
            wanted.status is not Status.NOT_UNDERSTOOD,
        )
        yield Trial(text, " | ".join(heard), voice.name, same, understood, waited, (wall, cpu))


def questions_from_noise(recogniser: Recogniser, seconds: int) -> int:
    """A third each of silence, of a quiet room, and of noise as loud as speech."""
    random, count = np.random.default_rng(0), seconds * RATE // 3
    sound = np.concatenate([np.zeros(count), room_noise(count, 15, random), room_noise(count, 0, random)])
    return sum(bool(recogniser.question(one)) for one in Segmenter().feed(sound))


def own_voice(scenes: Sequence[Scene]) -> tuple[str, Array]:
    """The robot's descriptions of the scenes, and their sound at its microphone."""
    narrator, texts = Narrator(), []
    for scene in scenes:
        narrator.observe(scene)
        texts.append(narrator.description(Wording()).text)
    text = re.sub(r"\s+", " ", " ".join(texts))
    return text, with_echoes(spoken(text, DEFAULT_VOICE), np.random.default_rng(0))


def questions_over_robot(recogniser: Recogniser, text: str, sound: Array, noise: float) -> int:
    sound = sound + room_noise(len(sound), noise, np.random.default_rng(0))
    segments = Segmenter().feed(sound, robot_speaks=True)
    return sum(bool(recogniser.question(one, robot_said=text)) for one in segments)


def stops_obeyed(
    recogniser: Recogniser, text: str, sound: Array, voices: Sequence[Voice], noise: float, louder: float
) -> list[bool]:
    """Each voice interrupts in several ways, `louder` decibels above the robot at the microphone."""
    obeyed, count = [], _INTERRUPTED_SECONDS * RATE
    for seed, (words, voice) in enumerate(product(_STOPS, voices)):
        random = np.random.default_rng(seed)
        mixed = np.resize(np.roll(sound, -random.integers(len(sound))), count) * 10 ** (-louder / 20)
        person, start = with_echoes(spoken(words, voice), random), random.integers(RATE // 2, 3 * RATE // 2)
        mixed[start : start + len(person)] += person[: count - start]
        obeyed.append(questions_over_robot(recogniser, text, mixed, noise) > 0)
    return obeyed


def _clocks() -> Array:
    return np.array([time.perf_counter(), time.process_time()])
