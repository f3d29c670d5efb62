"""The parameters that were changed at run time, kept for the process that takes this one's place."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from scene_describer.core.atomic_files import replace_file
from scene_describer.ros.runtime.params_file import LAUNCH_VARIABLE

_VERSION = 1


class RespawnState:
    """They outlive a crash, and under the launch file any exit, but not the launch itself."""

    def __init__(self, node_name: str, at_start: dict[str, Any]) -> None:
        self._launch, self._at_start = os.environ.get(LAUNCH_VARIABLE, ""), at_start
        key = hashlib.sha256(f"{os.environ.get('ROS_DOMAIN_ID') or 0} {node_name}".encode()).hexdigest()[:16]
        folder = os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir()
        self._path = Path(folder, f"scene_describer-{os.getuid()}-{key}.json")
        self.changes = self._read()

    def remember(self, changes: dict[str, Any]) -> None:
        self.changes |= changes
        record = {"version": _VERSION, "launch": self._launch, "start": self._at_start, "now": self.changes}
        if not self._is_ours():
            self._path.unlink(missing_ok=True)
        replace_file(self._path, json.dumps(record).encode())

    def close(self) -> None:
        if not self._launch:
            with suppress(OSError):
                self._path.unlink()

    def _read(self) -> dict[str, Any]:
        """A parameter that has been given another value at the start keeps that one."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            record = json.loads(self._path.read_bytes()) if self._is_ours() else {}
            if (record["version"], record["launch"]) == (_VERSION, self._launch):
                start = json.loads(json.dumps(self._at_start))
                return {
                    name: value
                    for name, value in record["now"].items()
                    if record["start"][name] == start[name]
                }
        return {}

    def _is_ours(self) -> bool:
        """The folder may be shared with other users."""
        return self._path.exists() and not self._path.is_symlink() and self._path.stat().st_uid == os.getuid()
