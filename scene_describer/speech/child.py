"""Child processes with a deadline, because speech engines and sound cards hang."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event

_POLL_PERIOD = 0.05  # Seconds: how long a cancelled child may go on.


class SpeechError(OSError):
    """Nothing could be said. The message is one line and names the remedy."""


def run_child(
    what: str, command: Sequence[str], *, deadline: float, cancel: Event | None = None, stdin: bytes = b""
) -> None:
    """Returns when the child succeeds or `cancel` is set. The child never outlives the call."""
    end = time.monotonic() + deadline
    # In a session of its own, the child does not get the terminal's Ctrl-C, which would look like a failure.
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as child:
        unsent: bytes | None = stdin
        try:
            while not (cancel and cancel.is_set()):
                if time.monotonic() > end:
                    raise SpeechError(f"{what} hung for {deadline:.0f} s and was stopped")
                with suppress(subprocess.TimeoutExpired):
                    _, errors = child.communicate(unsent, timeout=_POLL_PERIOD)
                    if child.returncode:
                        last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
                        raise SpeechError(f"{what} failed: {last_line or f'status {child.returncode}'}")
                    return
                unsent = None
        finally:
            child.kill()
