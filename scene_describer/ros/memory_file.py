"""Keeps a running node's map in a file."""

import fcntl
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.pipeline.estimator import SceneEstimator
from scene_describer.ros.runtime.health import Health

_SAVE_PERIOD_SECONDS = 60.0


class MemoryFile:
    """An empty path given to `save` or `load` means the node's own file."""

    def __init__(self, file: Path | None, estimator: SceneEstimator, health: Health) -> None:
        self._file, self._estimator, self._health = file, estimator, health
        self._saved_at = time.monotonic()
        self._claim: IO[bytes] | None = None
        self._obstacle = ""
        """Why the node's own file must be left alone."""
        if file and file.exists():
            try:
                self.load("")
            except (InputError, OSError) as error:
                self._obstacle = f"{error}. It is left as it is; move it away, and restart"
        if file:
            self._report(self._claim_own_file)

    def save(self, path: str) -> Path:
        file = self._named(path)
        if self._file and file.resolve() == self._file.resolve():
            self._claim_own_file()
        else:
            _lock(file, create=False)
        self._estimator.save_memory(file)
        return file

    def load(self, path: str) -> Path:
        self._estimator.load_memory(file := self._named(path))
        return file

    def autosave(self) -> None:
        """Saves to the node's own file if a minute has passed."""
        if self._file and time.monotonic() - self._saved_at > _SAVE_PERIOD_SECONDS:
            self._saved_at = time.monotonic()
            self._report(lambda: self.save(""))

    def close(self) -> None:
        """The last save. It raises an InputError if that fails, since nobody reads /diagnostics any more."""
        try:
            if self._file:
                self.save("")
        except InputError as error:
            raise InputError(f"the memory was not saved: {error}") from None
        finally:
            if self._claim:
                Path(self._claim.name).unlink(missing_ok=True)
                self._claim.close()

    def _claim_own_file(self) -> None:
        if self._obstacle:
            raise InputError(self._obstacle)
        try:
            self._claim = self._claim or _lock(self._named(""), create=True)
        except _InUse as error:  # For good: once the other node has ended, its memory is still there.
            self._obstacle = str(error)
            raise

    def _report(self, attempt: Callable[[], object]) -> None:
        try:
            attempt()
            self._health.error("memory file", None)
        except InputError as error:
            advice = "" if self._obstacle else "; set memory_file to a place that can be written"
            self._health.error("memory file", f"{error}{advice}")

    def _named(self, path: str) -> Path:
        if path:
            return Path(path).expanduser()
        if self._file is None:
            raise InputError("give a path, or set the memory_file parameter")
        return self._file


class _InUse(InputError):
    pass


def _lock(file: Path, *, create: bool) -> IO[bytes] | None:
    """The lock lies beside the memory, which each save replaces. Without `create` it is only tested."""
    target = file.resolve()
    path = target.with_name(f".{target.name}.lock")
    if not (create or path.exists()):
        return None
    with errors_prefixed_with(file):
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = path.open("ab")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise _InUse(
            f"{file} is in use by another node, so this one does not save; give each its own"
        ) from None
    if not create:
        lock.close()
    return lock
