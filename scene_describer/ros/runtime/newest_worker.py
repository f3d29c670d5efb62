"""A thread that works on the newest item only, so that no backlog can form."""

import time
from collections.abc import Callable
from threading import Condition, Thread
from typing import Generic, TypeVar

Item = TypeVar("Item")
_FRESH_ITEM_WAIT = 0.12  # Seconds that a new item is awaited after a pause: a little over one frame at 10 Hz.


class NewestWorker(Generic[Item]):
    """`work` must not raise. It returns the least number of seconds from its start to the next one."""

    def __init__(self, work: Callable[[Item], float]) -> None:
        self._work = work
        self._change = Condition()
        self._item: Item | None = None
        self._arrived = self._due = 0.0
        self._closed = False
        self._thread = Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def offer(self, item: Item) -> None:
        with self._change:
            self._item, self._arrived = item, time.monotonic()
            self._change.notify()

    def close(self, timeout: float = 2.0) -> None:
        with self._change:
            self._closed = True
            self._change.notify()
        if self._thread.is_alive():
            self._thread.join(timeout)

    def _run(self) -> None:
        while (item := self._take()) is not None:
            started = time.monotonic()
            self._due = started + self._work(item)

    def _take(self) -> Item | None:
        with self._change:
            self._change.wait_for(lambda: self._closed or self._item is not None)
            timeout = self._due + _FRESH_ITEM_WAIT - time.monotonic()
            self._change.wait_for(lambda: self._closed or self._arrived >= self._due, timeout)
            item, self._item = self._item, None
            return None if self._closed else item
