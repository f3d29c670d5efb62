"""From a segment of sound to the question in it."""

import re
from collections.abc import Sequence

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kinds
from scene_describer.core.scene import Scene
from scene_describer.speech.hearing.attention import STOP, Attention, says_stop
from scene_describer.speech.hearing.segmenter import Segment
from scene_describer.speech.hearing.whisper import DEFAULT_MODEL, Whisper

_EXAMPLES = (
    "What do you see? Where's my phone? Is there a chair near me? How many are there? What colour is it? "
    "Take me to the door."
)
"""Whisper takes its prompt for what was said before, and expects more of the kind."""
_STOP_EXAMPLES = "Stop! Be quiet! Stop!"
_MAX_NAMES = 40
_BEAMS = 5
_NAME_BONUS = 0.1
"""Log probability a token, for a reading that names a thing in the room: "window" over "windy"."""


def names_in(scene: Scene) -> list[str]:
    """Users' own names come first, since Whisper is least likely to know them."""
    sure = sorted((one for one in scene.objects if not one.doubtful), key=lambda one: one.name in kinds())
    return list(dict.fromkeys(one.name for one in sure))[:_MAX_NAMES]


class Recogniser:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self._whisper, self._attention = Whisper(model), Attention()

    def question(
        self, segment: Segment, names: Sequence[str] = (), wake_phrase: str = "", robot_said: str = ""
    ) -> str:
        """Empty for noise, for the robot's own voice, and for words that are not addressed to it."""
        if segment.over_robot:
            readings = self._whisper.transcribe(segment.samples, _STOP_EXAMPLES, beams=1)
            return STOP if any(says_stop(text, robot_said) for text, _ in readings) else ""
        heard = self._words(segment.samples, names, wake_phrase)
        return self._attention.question(heard, wake_phrase, segment.start, segment.end)

    def _words(self, samples: Array, names: Sequence[str], wake_phrase: str) -> str:
        def merit(reading: tuple[str, float]) -> float:
            named = any(re.search(rf"(?i)\b{re.escape(name)}s?\b", reading[0]) for name in names)
            return reading[1] + _NAME_BONUS * named

        room = f"In the room: {', '.join(names)}. " if names else ""
        prompt = room + (f"{wake_phrase}, " if wake_phrase else "") + _EXAMPLES
        text, _ = max(self._whisper.transcribe(samples, prompt, _BEAMS), key=merit, default=("", 0.0))
        return text if any(map(str.isalnum, text)) else ""
