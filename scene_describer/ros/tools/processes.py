"""The nodes as child processes, for where `ros2 launch` may be absent."""

import json
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

NODES = ("rgbd_sync", "perception", "language", "speech", "visualizer")
_STOP_TIMEOUT = 10.0  # Seconds from SIGINT to SIGKILL.


class NodeProcesses:
    """On leaving its `with` block, it stops each node as Ctrl-C would."""

    def __init__(self, namespace: str, log: IO[Any] | int | None = None, quiet: bool = False) -> None:
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._namespace, self._log, self._quiet = namespace, log, quiet

    def __enter__(self) -> "NodeProcesses":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(
        self, node: str, parameters: Mapping[str, object] | None = None, prefix: Sequence[str] = ()
    ) -> None:
        command = [*prefix, sys.executable, "-m", "scene_describer.ros.nodes", node, "--ros-args"]
        command += ["-r", f"__ns:=/{self._namespace.strip('/')}"]
        command += ["--log-level", "fatal" if self._quiet else "info"]
        for name, value in (parameters or {}).items():
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        self.running[node] = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log
        )

    def dead(self) -> list[str]:
        return [node for node, process in self.running.items() if process.poll() is not None]

    def stop(self) -> dict[str, int]:
        """Each node's exit status."""
        for process in self.running.values():
            process.send_signal(signal.SIGINT)
        for process in self.running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_TIMEOUT)
            process.kill()
        stopped, self.running = self.running, {}
        return {node: process.wait() for node, process in stopped.items()}
