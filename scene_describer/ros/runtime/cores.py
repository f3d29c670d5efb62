"""Keeps a node to a few of the processor's cores."""

import os
from contextlib import suppress
from pathlib import Path


def keep_to_cores(count: int) -> None:
    """All nodes choose the same ones. Threads and children that start later inherit the choice."""
    chosen = sorted(os.sched_getaffinity(0))[-count:]
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), chosen)
