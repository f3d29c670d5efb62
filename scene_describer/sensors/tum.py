"""The TUM RGB-D layout, whose two indexes list stamped files."""

import logging
import math
import re
from pathlib import Path

import numpy as np

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_text
from scene_describer.sensors.frame_files import FrameFiles, child

_SLOP = 0.05  # Seconds between paired stamps: a frame and a half at 30 Hz.
_MAX_INDEX_BYTES = 64 << 20
_MAX_LINE_LENGTH = 1000  # Matching a line takes time in the square of its length.
# The public recordings carry no calibration file, but name their camera in the index's header.
_CAMERAS = {
    "freiburg1": Camera(640, 480, 517.3, 516.5, 318.6, 255.3),
    "freiburg2": Camera(640, 480, 520.9, 521.0, 325.1, 249.7),
    "freiburg3": Camera(640, 480, 535.4, 539.2, 320.1, 247.6),
}

_log = logging.getLogger(__name__)


def tum_frames(folder: Path) -> tuple[list[FrameFiles], Camera | None]:
    """The frames, and the camera of a public recording."""
    (header, colors), (_, depths) = _read_index(folder, "rgb.txt"), _read_index(folder, "depth.txt")
    depth_stamps = np.array([stamp for stamp, _ in depths])
    frames = []
    for stamp, color in colors:
        after = int(np.searchsorted(depth_stamps, stamp))
        gap, depth = min((abs(other - stamp), path) for other, path in depths[max(after - 1, 0) : after + 1])
        if gap <= _SLOP:
            frames.append(FrameFiles(color.stem, color.stem, [color], [depth], stamp))
    if not frames:
        raise InputError(f"{folder}: no stamp in rgb.txt is within {_SLOP} s of one in depth.txt")
    if len(frames) < len(colors):
        _log.warning("%d colour images have no depth within %g s", len(colors) - len(frames), _SLOP)
    return frames, next((camera for name, camera in _CAMERAS.items() if name in header), None)


def _read_index(folder: Path, name: str) -> tuple[str, list[tuple[float, Path]]]:
    """The lines above the first entry, and the stamped files in order of time."""
    path = child(folder, name) or folder / name
    header, entries = "", set()
    with errors_prefixed_with(path):
        for number, line in enumerate(read_text(path, _MAX_INDEX_BYTES).splitlines(), 1):
            if len(line) > _MAX_LINE_LENGTH or "\0" in line:
                raise InputError(f"line {number} is not a stamp and a file name: {line[:80]!r}")
            if entry := re.fullmatch(
                r'\s*"?(\d[\d.eE+]*)"?[\s,;]+"?([^\s\d"][^"]*?|\d[^\s"]*\.\w+)"?[\s,;]*', line
            ):
                entries.add((_stamp(entry[1], number), folder / entry[2].replace("\\", "/")))
            elif not entries and not line.lstrip()[:1].isdigit():
                header += line
            elif line.strip(" \t,;") and not line.lstrip().startswith("#"):
                raise InputError(f"line {number} is not a stamp and a file name: {line[:80]!r}")
        if not entries:
            raise InputError("no images are listed")
    return header, sorted(entries)


def _stamp(text: str, line: int) -> float:
    try:
        if math.isfinite(stamp := float(text)):
            return stamp
    except ValueError:
        pass
    raise InputError(f"line {line}: {text[:40]!r} is not a stamp in seconds")
