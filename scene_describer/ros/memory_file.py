"""Keeps a running node's map in a file."""

import time
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.pipeline.estimator import SceneEstimator
from scene_describer.ros.runtime.health import Health

_SAVE_PERIOD_SECONDS = 60.0


class MemoryFile:
    """An empty path given to `save` or `load` means the node's own file."""

    def __init__(self, file: Path | None, estimator: SceneEstimator, health: Health) -> None:
        self._file, self._estimator, self._health = file, estimator, health
        self._saves_itself = file is not None
        self._saved_at = time.monotonic()
        if file and file.exists():
            try:
                self.load("")
            except (InputError, OSError) as error:
                self._saves_itself = False
                health.error("memory file", f"{error}. It is left as it is; move it away, and restart")

    def save(self, path: str) -> Path:
        self._estimator.save_memory(file := self._named(path))
        return file

    def load(self, path: str) -> Path:
        self._estimator.load_memory(file := self._named(path))
        return file

    def autosave(self, *, now: bool = False) -> None:
        """Saves to the node's own file once a minute."""
        if not self._saves_itself or not (now or time.monotonic() - self._saved_at > _SAVE_PERIOD_SECONDS):
            return
        self._saved_at = time.monotonic()
        try:
            self.save("")
            self._health.error("memory file", None)
        except (InputError, OSError) as error:
            self._health.error("memory file", f"{error}; set memory_file to a place that can be written")

    def _named(self, path: str) -> Path:
        if path:
            return Path(path).expanduser()
        if self._file is None:
            raise InputError("give a path, or set the memory_file parameter")
        return self._file
