"""Runs SigLIP for the namer: at once for a recording, and on a thread of its own for a live camera."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from scene_describer.perception.naming.siglip import Siglip

_RETRY_SECONDS = 300.0
"""A robot may find its network long after it has started."""
_Result = TypeVar("_Result")

_log = logging.getLogger(__name__)


class Embedder:
    def __init__(self, folder: Path | None, device: str, live: bool) -> None:
        self.problem = ""
        """Why the model could not be loaded or run."""
        self.siglip: Siglip | None = None
        self._folder, self._device = folder, device
        self._thread = ThreadPoolExecutor(1, "naming") if live else None
        self._failed_at = 0.0

    def submit(self, work: Callable[[Siglip], _Result], *, vital: bool = True) -> "Future[_Result | None]":
        """The model loads, or downloads, for the first job. A job that fails gives None.

        If it is `vital`, that is a `problem`, and later jobs give None too.
        """
        if self._thread:
            return self._thread.submit(self._run, work, vital)
        done: Future[_Result | None] = Future()
        done.set_result(self._run(work, vital))
        return done

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False, cancel_futures=True)

    def _run(self, work: Callable[[Siglip], _Result], vital: bool) -> _Result | None:
        if self.problem and not (self._thread and time.monotonic() - self._failed_at > _RETRY_SECONDS):
            return None
        try:
            self.siglip = self.siglip or Siglip(self._folder, self._device)
            result = work(self.siglip)
        except Exception as error:  # Whatever went wrong, frames must go on.
            cause = (str(error) or repr(error)).strip().partition("\n")[0]
            if vital:
                self.problem, self._failed_at = f"small things get no names: {cause}", time.monotonic()
            _log.warning("warning: %s", self.problem or f"a word cannot be looked up: {cause}")
            return None
        self.problem = ""
        return result
