"""Decides which utterance is said, and says it on a thread of its own."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from threading import Condition, Event, Thread


class Priority(IntEnum):
    NARRATION = 0
    CHANGE = 1
    REQUEST = 2


@dataclass(frozen=True)
class Utterance:
    text: str
    priority: Priority = Priority.NARRATION
    expires: float = math.inf
    """On the clock of `time.monotonic`."""


class Speaker:
    """One utterance is said while at most one waits. A request interrupts.

    `say(text, cancel)` must not raise, and returns early once `cancel` is set.
    """

    def __init__(self, say: Callable[[str, Event], None]) -> None:
        self._say = say
        self._condition = Condition()
        self._waiting: Utterance | None = None
        self._cancel = Event()
        self._closed = False
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def offer(self, utterance: Utterance) -> None:
        with self._condition:
            queued = self._waiting
            if queued and queued.priority > utterance.priority and queued.expires > time.monotonic():
                return
            self._waiting = utterance
            if utterance.priority is Priority.REQUEST:
                self._cancel.set()
            self._condition.notify()

    def stop(self) -> None:
        """Cuts off what is being said, and forgets what waits."""
        with self._condition:
            self._waiting = None
            self._cancel.set()

    def close(self, timeout: float = 2.0) -> None:
        with self._condition:
            self._closed = True
            self.stop()
            self._condition.notify()
        self._thread.join(timeout)

    def _run(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._waiting or self._closed)
                if self._closed or self._waiting is None:
                    return
                utterance, self._waiting = self._waiting, None
                self._cancel.clear()
            if utterance.expires > time.monotonic():
                self._say(utterance.text, self._cancel)
