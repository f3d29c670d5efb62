"""A file of scene JSON or a saved memory, as a source for `ask`, `find` and `mcp`. No network is loaded."""

import logging
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.mapping.recall import recalled_scene
from scene_describer.pipeline.scene_json import read_scenes

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz")
_log = logging.getLogger(__name__)


def holds_scenes(path: Path) -> bool:
    return path.is_file() and (path.name.lower().endswith(_JSON_ENDINGS) or _is_memory(path))


class StoredScenes:
    def __init__(self, path: Path, every: int, limit: int | None) -> None:
        self._path, self._every, self._limit = path, every, limit
        self.failures = 0

    @cached_property
    def count(self) -> int:
        """1, or 2 for any more."""
        return len(list(islice(self.scenes(), 2)))

    def scenes(self) -> Iterator[Scene]:
        scenes = iter([recalled_scene(self._path)]) if _is_memory(self._path) else read_scenes(self._path)
        first = next(scenes, None)
        if first is None:
            raise InputError(f"{self._path}: there are no scenes")
        yield first
        yield from islice(islice(scenes, self._every - 1, None, self._every), self._limit and self._limit - 1)

    def fail(self, cause: str) -> None:
        self.failures += 1
        _log.error("error: %s", cause)


def _is_memory(path: Path) -> bool:
    """A memory may have any name. It is a safetensors file: a length of eight bytes, then JSON."""
    with path.open("rb") as file:
        return file.read(10)[4:] == b'\0\0\0\0{"'
