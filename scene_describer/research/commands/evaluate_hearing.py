"""Measures spoken questions, in synthetic voices with room noise."""

import argparse
import logging
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scene_describer.cli.stored_scenes import StoredScenes
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.core.tables import read_table
from scene_describer.research.evaluation import hearing
from scene_describer.research.evaluation.reporting import markdown_table
from scene_describer.speech.hearing.recogniser import Recogniser
from scene_describer.speech.hearing.sound_files import RATE
from scene_describer.speech.hearing.whisper import DEFAULT_MODEL
from scene_describer.speech.voice import ENGINES, Voice

_PARTS = ("replies", "noise", "stop")
_NOISE_SECONDS = 300
_LOUDER = (12, 6, 0)  # Decibels of the person above the robot.
_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenes", nargs="+", type=Path, help="scene JSON or memories, each named after its place"
    )
    parser.add_argument(
        "--utterances", type=Path, default=hearing.UTTERANCES, metavar="CSV", help="place and utterance"
    )
    parser.add_argument("--speech-model", default=DEFAULT_MODEL, metavar="NAME", help="or a folder")
    parser.add_argument("--engine", choices=ENGINES, help="use only this engine's voices")
    parser.add_argument("--noise", type=float, default=15, metavar="DB", help="below the speech (15)")
    parser.add_argument("--parts", choices=_PARTS, nargs="+", default=_PARTS)


def run(arguments: argparse.Namespace) -> None:
    scenes = {path.stem: deque(StoredScenes(path, 1, None).scenes(), 1)[0] for path in arguments.scenes}
    table = read_table(arguments.utterances, "place", "utterance")
    cases = [(scenes[row["place"]], row["utterance"]) for row in table if row["place"] in scenes]
    if not cases:
        places = ", ".join(dict.fromkeys(row["place"] for row in table))
        raise InputError(f"no file is named after a place of {arguments.utterances}: {places}")
    voices = [one for one in hearing.VOICES if arguments.engine in (None, one.engine)]
    recogniser, rows = Recogniser(arguments.speech_model), []
    if "replies" in arguments.parts:
        rows += _replies(list(hearing.trials(recogniser, cases, voices, arguments.noise)))
    if "noise" in arguments.parts:
        count = hearing.questions_from_noise(recogniser, _NOISE_SECONDS)
        rows.append((f"Questions from {_NOISE_SECONDS} s of silence and noise", str(count)))
    if "stop" in arguments.parts:
        rows += _stops(recogniser, list(scenes.values()), voices, arguments.noise)
    print(markdown_table(("Measure", "Result"), rows))


def _replies(trials: list[hearing.Trial]) -> list[tuple[str, str]]:
    for one in trials:
        if not one.same_reply:
            _log.info("%s: %r was heard as %r", one.voice, one.text, one.heard)
    groups = {"": trials, ", where the text is understood": [one for one in trials if one.understood]}
    for one in trials:
        groups.setdefault(f", {one.voice}", []).append(one)
    rows = [
        (f"Same reply{name}", _share([one.same_reply for one in group])) for name, group in groups.items()
    ]
    delays = {
        "The pause that ends an utterance": [one.waited for one in trials],
        "End of speech to reply, by the clock": [one.waited + one.work[0] for one in trials],
        "End of speech to reply, with the work as CPU time": [one.waited + one.work[1] for one in trials],
    }
    spread = "median {:.2f} s, 95th percentile {:.2f} s"
    return rows + [(name, spread.format(*np.nanpercentile(each, (50, 95)))) for name, each in delays.items()]


def _stops(
    recogniser: Recogniser, scenes: list[Scene], voices: list[Voice], noise: float
) -> list[tuple[str, str]]:
    text, sound = hearing.own_voice(scenes)
    count = hearing.questions_over_robot(recogniser, text, sound, noise)
    return [(f"Questions or stops from {len(sound) / RATE:.0f} s of the robot's own voice", str(count))] + [
        (
            f"Stop obeyed, {louder} dB above the robot's voice",
            _share(hearing.stops_obeyed(recogniser, text, sound, voices, noise, louder)),
        )
        for louder in _LOUDER
    ]


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"
