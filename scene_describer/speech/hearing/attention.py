"""Which of the words that were heard are meant for the robot."""

import math
import re
from difflib import SequenceMatcher

from scene_describer.core.errors import InputError
from scene_describer.core.stopping import is_stop, stop_words

STOP = "stop"
ATTENTION_SECONDS = 8.0
"""After the wake phrase or a reply, the person may go on without the phrase for this long."""

_WORD = re.compile(r"[^\W_]+(?:'\w+)?")
_WORDS_BEFORE_WAKE_PHRASE = 2  # Such as "um, okay".
_WAKE_LIKENESS = 0.82  # Of the letters, so that "hey row bot" wakes "hey robot" and "hey Robin" does not.


def check_wake_phrase(phrase: str) -> None:
    if phrase and not 3 <= len("".join(_words(phrase))) <= 40:
        raise InputError(f"the wake phrase {phrase[:50]!r} needs from 3 to 40 letters")


def says_stop(heard: str, robot_said: str) -> bool:
    """In sound that has the robot's own voice too. A word that it said itself does not count."""
    own = " ".join(_words(robot_said))
    return any(not re.search(rf"\b{word}\b", own) for word in stop_words(heard))


class Attention:
    def __init__(self) -> None:
        self._addressed = -math.inf

    def question(self, heard: str, wake_phrase: str, start: float, end: float) -> str:
        """What to answer, without the wake phrase; empty if nothing. "Stop" needs no wake phrase."""
        if not wake_phrase or not heard:
            return heard
        rest = _after(wake_phrase, heard)
        if rest is None and start - self._addressed > ATTENTION_SECONDS:
            return STOP if is_stop(heard) else ""
        self._addressed = end
        return heard if rest is None else rest


def _after(phrase: str, heard: str) -> str | None:
    wanted, words = _words(phrase), list(_WORD.finditer(heard))

    def likeness(span: tuple[int, int]) -> float:
        letters = "".join(word[0] for word in words[span[0] : span[1]]).lower()
        return SequenceMatcher(None, letters, "".join(wanted)).ratio()

    spans = [
        (first, last)
        for first in range(_WORDS_BEFORE_WAKE_PHRASE + 1)
        for last in range(first + 1, min(first + len(wanted) + 2, len(words)) + 1)
    ]
    best = max(spans, key=likeness, default=None)
    if best is None or likeness(best) < _WAKE_LIKENESS:
        return None
    return heard[words[best[1]].start() :] if best[1] < len(words) else ""


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
