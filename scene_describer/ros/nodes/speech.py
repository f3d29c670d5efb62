"""The node that owns the loudspeaker."""

import math
import time
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from threading import Event
from typing import Any

from rclpy.parameter import Parameter
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger

from scene_describer import msg
from scene_describer.core.errors import InputError
from scene_describer.ros.conversions.geometry import to_seconds
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode
from scene_describer.ros.runtime.settings import setting
from scene_describer.speech.loudspeaker import speak
from scene_describer.speech.speaker import Priority, Speaker, Utterance
from scene_describer.speech.voice import DEFAULT_VOICE, ENGINES, Voice, check_length

_WAV_FILES = 100


@dataclass(frozen=True)
class SpeechSettings:
    engine: str = setting(
        "espeak", "The speech engine; piper sounds more natural, and needs the piper extra.", choices=ENGINES
    )
    voice: str = setting("", "The engine's voice, or a Piper .onnx file; English if empty.")
    rate: int = setting(DEFAULT_VOICE.rate, "The speaking rate, in words per minute.", within=(80, 450))
    volume: float = setting(
        DEFAULT_VOICE.volume, "The loudness of speech, from 0 (silent) to 1.", within=(0, 1)
    )
    device: str = setting("default", "The ALSA device that plays the speech, as aplay -L lists it.")
    deadline: float = setting(
        DEFAULT_VOICE.deadline,
        "The speech engine is stopped as hung after this many seconds.",
        within=(0.1, 300),
    )
    muted: bool = setting(False, "Say nothing aloud; the mute service sets this too.")
    wav_folder: str = setting("", f"The folder for WAV files of the last {_WAV_FILES} utterances, if any.")


class SpeechNode(BaseNode[SpeechSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("speech", SpeechSettings(), **options)
        self._wav_numbers = cycle(range(_WAV_FILES))
        self._speaking = self.create_publisher(Bool, "speaking", LATCHED)
        self._speaking.publish(Bool(data=False))
        self._speaker = Speaker(self._say)
        self.listen(msg.Utterance, "utterance", self._on_utterance, 10)
        self.serve(Trigger, "stop_speaking", lambda *_: self._speaker.stop())
        self.serve(SetBool, "mute", self._mute)

    def check(self) -> None:
        self.expect_publisher("utterance", "language")
        self.health.values["muted"] = self.settings.muted
        if self.settings.muted:
            self._speaker.stop()

    def close(self) -> None:
        self._speaker.close()

    def _on_utterance(self, message: msg.Utterance) -> None:
        check_length(message.text)
        if message.priority > max(Priority):
            raise InputError(f"the priority {message.priority} is above the highest, {max(Priority):d}")
        if message.text.strip() and not self.settings.muted:
            expires = time.monotonic() + (to_seconds(message.expiry) or math.inf)
            self._speaker.offer(Utterance(message.text, Priority(message.priority), expires))

    def _mute(self, request: SetBool.Request, _: SetBool.Response) -> None:
        self.set_parameters([Parameter("muted", value=request.data)])
        self.check()

    def _say(self, text: str, cancel: Event) -> None:
        settings = self.settings
        voice = Voice(settings.engine, settings.voice, settings.rate, settings.volume, settings.deadline)
        self._speaking.publish(Bool(data=True))
        with self.health.guard("speaking"):
            try:
                speak(text, voice, device=settings.device, keep=self._next_wav(), cancel=cancel)
                self.health.error("sound", None)
                self.health.count("utterances")
            except (InputError, OSError) as error:
                self.health.error("sound", f"{error}. The text is still published.")
        self._speaking.publish(Bool(data=False))

    def _next_wav(self) -> Path | None:
        if not self.settings.wav_folder:
            return None
        folder = Path(self.settings.wav_folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"speech_{next(self._wav_numbers):02d}.wav"
