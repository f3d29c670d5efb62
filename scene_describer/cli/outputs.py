"""Where the results of `describe` and `ask` go: the terminal and the loudspeaker."""

import logging
import sys

from tqdm import tqdm

from scene_describer.speech.child import SpeechError
from scene_describer.speech.loudspeaker import speak

_log = logging.getLogger(__name__)


def show(line: str) -> None:
    """Prints a result without tearing the progress bar, and at once even into a pipe."""
    with tqdm.external_write_mode():
        sys.stdout.write(line + "\n")
        sys.stdout.flush()


class Narrator:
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
