"""Where the results of `describe` and `ask` go: the terminal and the loudspeaker."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from scene_describer.speech.child import SpeechError
from scene_describer.speech.loudspeaker import speak

_SECONDS_BETWEEN_LINES = 10.0
_Item = TypeVar("_Item")

_log = logging.getLogger(__name__)


def with_progress(frames: Iterable[_Item], count: int) -> Iterator[_Item]:
    """A bar on a terminal, and now and then a line in a log."""
    if sys.stderr.isatty() and count > 1:
        with logging_redirect_tqdm():
            yield from tqdm(frames, total=count, unit="frame", leave=False)
        return
    told = time.monotonic()
    for done, frame in enumerate(frames):
        if time.monotonic() - told > _SECONDS_BETWEEN_LINES:
            _log.info("%d of %d frames done", done, count)
            told = time.monotonic()
        yield frame


def show(line: str) -> None:
    """Prints a result without tearing the progress bar, and at once even into a pipe."""
    with tqdm.external_write_mode():
        sys.stdout.write(line + "\n")
        sys.stdout.flush()


class Voice:
    """Speaks if asked to. A missing engine or sound card is reported once, and the text goes on."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled

    def say(self, text: str) -> None:
        try:
            if self._enabled and text:
                speak(text)
        except SpeechError as error:
            self._enabled = False
            _log.warning("Going on without speech: %s", error)
