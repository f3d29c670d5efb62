"""The tracker of a running node, with the user's own names: shared between threads, and kept in a file."""

import time
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.mapping.tracker import Tracker
from scene_describer.ros.runtime.health import Health

if TYPE_CHECKING:
    from scene_describer.perception.naming.own_names import OwnNames

_SAVE_EVERY = 60.0


class MemoryKeeper:
    def __init__(self, file: str, health: Health) -> None:
        self._tracker, self._lock, self._health = Tracker(), Lock(), health
        self._own_names: OwnNames | None = None
        self._file = Path(file).expanduser() if file else None
        self._saves_itself = self._file is not None
        self._saved_at = time.monotonic()
        if self._file and self._file.exists():
            try:
                self.load("")
            except (InputError, OSError) as error:
                self._saves_itself = False
                health.error("memory file", f"{error}. It is left as it is; move it away, and restart")

    def learn_names(self, names: Sequence[str], model: Path | None, device: str) -> None:
        from scene_describer.perception.naming.own_names import OwnNames

        self._own_names = OwnNames(names, model, device=device, on_named=self._tracker.set_own_name)

    def update(self, frame: Frame, scene: Scene, pose: Array | None) -> Scene:
        with self._lock:
            scene = self._tracker.update(frame, scene, pose)
            if self._own_names is None:
                return scene
            self._health.error("own names", self._own_names.problem)
            return self._own_names.apply(frame, scene)

    def save(self, path: str) -> Path:
        file = self._named(path)
        with self._lock:
            self._tracker.save(file)
        return file

    def load(self, path: str) -> Path:
        file = self._named(path)
        with self._lock:
            self._tracker.load(file)
            if self._own_names:
                self._own_names.forget()
        return file

    def clear(self) -> None:
        with self._lock:
            self._tracker.clear()

    def keep(self, *, now: bool = False) -> None:
        """Saves to the node's own file once a minute."""
        if not self._saves_itself or not (now or time.monotonic() - self._saved_at > _SAVE_EVERY):
            return
        self._saved_at = time.monotonic()
        try:
            self.save("")
            self._health.error("memory file", None)
        except (InputError, OSError) as error:
            self._health.error("memory file", f"{error}; set memory_file to a place that can be written")

    def close(self) -> None:
        self.keep(now=True)
        if self._own_names:
            self._own_names.close()

    def _named(self, path: str) -> Path:
        if path:
            return Path(path).expanduser()
        if self._file is None:
            raise InputError("give a path, or set the memory_file parameter")
        return self._file
