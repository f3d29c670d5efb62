"""The node that owns the microphone. Only words leave it."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool, String

from scene_describer import msg
from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.ros.conversions.scenes import from_scene
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode
from scene_describer.ros.runtime.held_publisher import HeldPublisher
from scene_describer.ros.runtime.settings import setting
from scene_describer.speech.hearing.attention import check_wake_phrase
from scene_describer.speech.hearing.microphone import record
from scene_describer.speech.hearing.recogniser import Recogniser, names_in
from scene_describer.speech.hearing.segmenter import DEFAULT_PAUSE, TOO_LONG, Segment, Segmenter
from scene_describer.speech.hearing.sound_files import RATE, read_sound
from scene_describer.speech.hearing.whisper import DEFAULT_MODEL

_POLL_PERIOD = 0.1  # Seconds.
_RETRY_MICROPHONE, _RETRY_MODEL = 2.0, 10.0  # Seconds.
_WARNING_SECONDS = 10.0
_DEAD_SECONDS = 10.0  # Of exact zeros, which no open microphone gives.
_WAITING_SEGMENTS = 3
_OWN_UTTERANCES = 3  # The one that is being said is among the last few.


@dataclass(frozen=True)
class ListenerSettings:
    device: str = setting("default", "The ALSA device that records, as arecord -L lists it.")
    audio_file: str = setting(
        "", "This sound file is heard in place of the microphone, once there is a scene.", fixed=True
    )
    wake_phrase: str = setting(
        "", "Only what follows these words is a question. If it is empty, all that is said is one."
    )
    pause: float = setting(DEFAULT_PAUSE, "This many seconds of silence end a question.", within=(0.3, 5))
    muted: bool = setting(False, "If true, the microphone is closed.")
    model: str = setting(
        DEFAULT_MODEL, "The Whisper model: a name on the Hugging Face hub, or a folder.", fixed=True
    )

    def __post_init__(self) -> None:
        check_wake_phrase(self.wake_phrase)


class ListenerNode(BaseNode[ListenerSettings]):
    """One thread cuts the sound into segments, so that none is lost while the other recognises them."""

    def __init__(self, load: Callable[[str], Recogniser] = Recogniser, **options: Any) -> None:
        super().__init__("listener", ListenerSettings(), **options)
        self._load, self._segmenter = load, Segmenter()
        file = self.settings.audio_file
        self._file = read_sound(Path(file).expanduser()) if file else None
        self._utterances: deque[Segment] = deque(maxlen=_WAITING_SEGMENTS)
        self._windows: deque[Segment] = deque(maxlen=_WAITING_SEGMENTS)
        """On the robot's own voice. They are kept apart, so that they never crowd out a question."""
        self._scene = b""
        self._robot_speaks = False
        self._robot_said: deque[str] = deque(maxlen=_OWN_UTTERANCES)
        self._loaded, self._arrived, self._closed = Event(), Event(), Event()
        self._questions = HeldPublisher(self, String, "question", "language")
        self.health.await_output("the speech recogniser is being loaded")
        # Few scenes are ever needed, so they are decoded only then.
        self.create_subscription(msg.Scene, "objects", self._on_scene, LATCHED, raw=True)
        self.listen(Bool, "speaking", self._on_speaking, LATCHED)
        self.listen(msg.Utterance, "utterance", lambda said: self._robot_said.append(said.text), 10)
        self._threads = [Thread(target=work, daemon=True) for work in (self._capture, self._recognise)]
        for thread in self._threads:
            thread.start()

    def check(self) -> None:
        # A speech node that died in mid-sentence must not leave the robot deaf.
        self._robot_speaks &= bool(self.count_publishers(self.resolve_topic_name("speaking")))
        self.health.values["muted"] = self.settings.muted

    def close(self) -> None:
        self._closed.set()
        for thread in self._threads:
            thread.join(2.0)

    def _on_scene(self, serialised: bytes) -> None:
        self._scene = serialised

    def _on_speaking(self, speaking: Bool) -> None:
        self._robot_speaks = speaking.data

    def _capture(self) -> None:
        while not self._closed.is_set():
            with self.health.guard("listening"):
                if self._file is not None:
                    self._play(self._file)
                    return
                if not self.settings.muted:
                    self._record()
            self._closed.wait(_POLL_PERIOD)

    def _record(self) -> None:
        device, alive = self.settings.device, time.monotonic()

        def wanted() -> bool:
            return not (self._closed.is_set() or self.settings.muted) and self.settings.device == device

        try:
            with closing(record(device, wanted)) as blocks:
                for samples in blocks:
                    self.health.error("microphone", None)
                    alive = time.monotonic() if samples.any() else alive
                    if time.monotonic() - alive > _DEAD_SECONDS:
                        advice = f"the microphone '{device}' gives only zeros; unmute it in alsamixer"
                        self.health.warning("level", advice, _RETRY_MICROPHONE)
                    self._hear(samples, self._robot_speaks)
        except OSError as error:
            self.health.error("microphone", f"{error}. Questions on the topic are still answered.")
            self._closed.wait(_RETRY_MICROPHONE)
        else:
            self.health.error("microphone", None)
        self._segmenter.finish()  # Half an utterance is not to be joined to the next.

    def _play(self, sound: Array) -> None:
        """At its own speed. Like a person, it waits while the robot speaks."""
        block = int(_POLL_PERIOD * RATE)
        while len(sound) and not self._closed.wait(_POLL_PERIOD):
            ready = self._scene and self._loaded.is_set() and not self._utterances
            if ready and not (self._robot_speaks or self.settings.muted):
                self._hear(sound[:block], robot_speaks=False)
                sound = sound[block:]
        self._enqueue(self._segmenter.finish())

    def _hear(self, samples: Array, robot_speaks: bool) -> None:
        self._segmenter.pause, dropped = self.settings.pause, self._segmenter.too_long
        self._enqueue(self._segmenter.feed(samples, robot_speaks))
        if self._segmenter.too_long > dropped:
            self.health.warning("length", TOO_LONG, _WARNING_SECONDS)

    def _enqueue(self, segments: list[Segment]) -> None:
        for segment in segments if self._loaded.is_set() else ():
            if not segment.over_robot and len(self._utterances) == _WAITING_SEGMENTS:
                advice = "speech comes faster than it is recognised, and some is lost; choose a smaller model"
                self.health.warning("backlog", advice, _WARNING_SECONDS)
            (self._windows if segment.over_robot else self._utterances).append(segment)
            self._arrived.set()

    def _recognise(self) -> None:
        while not self._closed.is_set():
            with self.health.guard("the speech recogniser", until_success=True):
                recogniser = self._load(self.settings.model)
                self._loaded.set()
            if self._loaded.is_set():
                self.health.await_output(None)
                for segment in self._waiting():
                    with self.health.guard("recognising"):
                        self._publish(recogniser, segment)
            self._closed.wait(_RETRY_MODEL)

    def _waiting(self) -> Iterator[Segment]:
        while not self._closed.is_set():
            self._arrived.clear()
            if waiting := self._windows or self._utterances:
                yield waiting.popleft()
            else:
                self._arrived.wait(_POLL_PERIOD)

    def _publish(self, recogniser: Recogniser, segment: Segment) -> None:
        started, own = time.monotonic(), " ".join(self._robot_said.copy())
        question = recogniser.question(segment, self._names(), self.settings.wake_phrase, own)
        if question and not self._closed.is_set():
            self._questions.publish(String(data=question))
            self.health.count("questions")
            self.health.values["recognition time (s)"] = f"{time.monotonic() - started:.2f}"

    def _names(self) -> list[str]:
        with suppress(InputError):  # The language node reports a bad scene.
            if self._scene:
                return names_in(from_scene(deserialize_message(self._scene, msg.Scene)))
        return []
