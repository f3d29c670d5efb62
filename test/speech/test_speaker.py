import time
from queue import Queue
from threading import Semaphore

import pytest

from scene_describer.speech.speaker import Priority, Speaker, Utterance


class Stage:
    """A speaker who is in the middle of a first utterance, and goes on only when told to."""

    def __init__(self):
        self._begun, self._endings = Queue(), Semaphore(0)
        self.speaker = Speaker(self._say)
        self.speaker.offer(Utterance("first"))
        assert self.next() == "first"

    def _say(self, text, cancel):
        self._begun.put(text)
        while not (cancel.is_set() or self._endings.acquire(timeout=0.005)):
            pass

    def next(self):
        return self._begun.get(timeout=10)

    def finish(self):
        self._endings.release()
        return self.next()


@pytest.fixture
def stage():
    stage = Stage()
    yield stage
    stage.speaker.close()


def test_only_the_newest_waits(stage):
    for text in ("old", "older", "newest"):
        stage.speaker.offer(Utterance(text))
    assert stage.finish() == "newest"


def test_narration_does_not_displace_a_change(stage):
    stage.speaker.offer(Utterance("change", Priority.CHANGE))
    stage.speaker.offer(Utterance("narration"))
    assert stage.finish() == "change"


def test_a_request_interrupts(stage):
    stage.speaker.offer(Utterance("answer", Priority.REQUEST))
    assert stage.next() == "answer"


def test_what_has_expired_is_dropped(stage):
    stage.speaker.offer(Utterance("stale", Priority.REQUEST, expires=time.monotonic() - 1))
    time.sleep(0.1)
    stage.speaker.offer(Utterance("fresh"))
    assert stage.next() == "fresh"
