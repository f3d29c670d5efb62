"""Questions for `ask` and `find` from a sound file or a microphone."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.speech.hearing.attention import check_wake_phrase
from scene_describer.speech.hearing.microphone import record
from scene_describer.speech.hearing.recogniser import Recogniser, names_in
from scene_describer.speech.hearing.segmenter import TOO_LONG, Segment, Segmenter
from scene_describer.speech.hearing.sound_files import read_sound
from scene_describer.speech.hearing.whisper import DEFAULT_MODEL

_PAUSE_IN_A_FILE = 2.0  # Seconds. Nobody waits for the reply, so a speaker may hesitate for longer.
_log = logging.getLogger(__name__)


def add_spoken_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("spoken questions")
    group.add_argument(
        "--audio",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="from a sound file; may be repeated",
    )
    group.add_argument("--listen", action="store_true", help="from the microphone, until Ctrl-C")
    group.add_argument("--microphone", default="default", metavar="NAME", help="as listed by arecord -L")
    group.add_argument("--wake-phrase", default="", metavar="WORDS", help="answer only what follows them")
    group.add_argument(
        "--speech-model", default=DEFAULT_MODEL, metavar="NAME", help="a Whisper on the hub, or a folder"
    )


class SpokenQuestions:
    def __init__(self, arguments: argparse.Namespace) -> None:
        """A bad file, microphone or model fails here, before a long recording has been described."""
        check_wake_phrase(arguments.wake_phrase)
        self._wake_phrase: str = arguments.wake_phrase
        self._model: str = arguments.speech_model
        self._microphone: str | None = arguments.microphone if arguments.listen else None
        self._speaks: bool = arguments.speak
        self._segments = [one for path in arguments.audio for one in _segments_of(path.expanduser())]
        if self._microphone is not None:
            with closing(record(self._microphone)) as blocks:
                next(blocks)
        if self._segments or arguments.listen:
            _ = self._recogniser

    def about(self, scene: Scene) -> Iterator[str]:
        segments = self._segments if self._microphone is None else self._from_microphone(self._microphone)
        for segment in segments:
            if question := self._recogniser.question(segment, names_in(scene), self._wake_phrase):
                _log.info("Heard: %s", question)
                yield question

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self._model)

    def _from_microphone(self, device: str) -> Iterator[Segment]:
        _log.info("Listening; Ctrl-C ends.")
        segmenter = Segmenter()
        while True:
            with closing(record(device)) as blocks:
                for segment in (one for samples in blocks for one in segmenter.feed(samples)):
                    yield segment
                    if self._speaks:
                        break  # What was recorded meanwhile is the reply itself.


def _segments_of(path: Path) -> list[Segment]:
    segmenter = Segmenter(_PAUSE_IN_A_FILE)
    segments = segmenter.feed(read_sound(path)) + segmenter.finish()
    if segmenter.too_long:
        raise InputError(f"{path}: {TOO_LONG}")
    if not segments:
        _log.warning("%s: no speech was heard", path)
    return segments
