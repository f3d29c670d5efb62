"""Sound in."""

import os
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Generator
from typing import IO, cast

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.speech.child import SpeechError
from scene_describer.speech.hearing.sound_files import RATE

_STALL_SECONDS = 5.0  # A sound server may take two to wake a device.
_POLL_PERIOD = 0.1  # Seconds: how long recording may go on after it is no longer wanted.
_READ_BYTES = 1 << 16


def record(device: str = "default", wanted: Callable[[], bool] = lambda: True) -> Generator[Array]:
    """Samples as they come. Raises SpeechError if the ALSA `device` is missing, goes or hangs."""
    if shutil.which("arecord") is None:
        raise SpeechError("arecord is missing; run `sudo apt install alsa-utils`")
    command = ["arecord", "--quiet", f"--device={device}", "--file-type=raw", "--format=S16_LE"]
    command += [f"--rate={RATE}", "--channels=1", "--period-time=32000", "--buffer-time=1000000"]
    # In a session of its own, the child does not get the terminal's Ctrl-C, which would look like a failure.
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as child:
        sound, errors = cast(IO[bytes], child.stdout), cast(IO[bytes], child.stderr)
        heard, unread, complaint = time.monotonic(), b"", b""
        try:
            while wanted():
                ready = select.select([sound, errors], [], [], _POLL_PERIOD)[0]
                if errors in ready:
                    complaint = os.read(errors.fileno(), _READ_BYTES).strip() or complaint
                if sound in ready:
                    if not (received := os.read(sound.fileno(), _READ_BYTES)):
                        raise _fault(device, complaint.decode(errors="replace").rpartition("\n")[2])
                    unread += received
                    whole = len(unread) // 2
                    yield np.frombuffer(unread, "<i2", whole) / np.float32(1 << 15)
                    heard, unread = time.monotonic(), unread[2 * whole :]
                elif time.monotonic() - heard > _STALL_SECONDS:
                    raise _fault(device, f"no sound for {_STALL_SECONDS:g} s")
        finally:
            child.kill()


def _fault(device: str, cause: str) -> SpeechError:
    advice = "`arecord -L` lists the devices"
    if device.startswith("hw:"):
        advice = f"try plug{device}, which converts the sound's format"
    return SpeechError(f"the microphone '{device}' cannot be read ({cause or 'it stopped'}); {advice}")
