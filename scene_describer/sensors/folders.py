"""Frames from image files: a pair, a folder of stills, or a TUM recording."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.text_files import errors_prefixed_with, read_text
from scene_describer.sensors.image_files import SUFFIXES, read_color, read_depth
from scene_describer.sensors.registration import make_frame
from scene_describer.sensors.rigs import Rig, fixed_rig, read_rig
from scene_describer.sensors.source import PendingFrame, Source, require_depth

TUM_DEPTH_SCALE = 5000.0
_TUM_SLOP = 0.05  # Seconds between paired stamps: a frame and a half at 30 Hz.
_MAX_INDEX_BYTES = 64 << 20
_CALIBRATION_NAMES = ("camera.yaml", "camera.yml", "calibration.json")
# The public recordings carry no calibration file, but name their camera in the index's header.
_TUM_CAMERAS = {
    "freiburg1": Camera(640, 480, 517.3, 516.5, 318.6, 255.3),
    "freiburg2": Camera(640, 480, 520.9, 521.0, 325.1, 249.7),
    "freiburg3": Camera(640, 480, 535.4, 539.2, 320.1, 247.6),
}

_log = logging.getLogger(__name__)


def child(folder: Path, *names: str) -> Path | None:
    """The first of these entries that the folder has, in any letter case."""
    entries = {entry.name.lower(): entry for entry in sorted(folder.iterdir())}
    return next((entries[name] for name in names if name in entries), None)


def open_pair(color: Path, depth: Path, camera: Path, depth_scale: float | None = None) -> Source:
    load = partial(_load, [color], [depth], read_rig(camera), depth_scale, color.stem, None)
    return _source([PendingFrame(color.stem, None, load)])


def open_stills(folder: Path, camera: Path | None, depth_scale: float | None) -> Source:
    colors, depths = (_images_by_stem(folder, name) for name in ("rgb", "depth"))
    rig = _rig(folder, camera)
    return _source(
        PendingFrame(
            stem, None, partial(_load, colors[stem], depths.get(stem, []), rig, depth_scale, stem, None)
        )
        for stem in sorted(colors, key=_natural_order)
    )


def open_tum(folder: Path, camera: Path | None, depth_scale: float | None) -> Source:
    (header, colors), (_, depths) = _read_index(folder, "rgb.txt"), _read_index(folder, "depth.txt")
    rig = _rig(folder, camera, next((known for name, known in _TUM_CAMERAS.items() if name in header), None))
    scale = TUM_DEPTH_SCALE if depth_scale is None else depth_scale
    depth_stamps = np.array([stamp for stamp, _ in depths])
    frames = []
    for stamp, color in colors:
        after = int(np.searchsorted(depth_stamps, stamp))
        gap, depth = min((abs(other - stamp), path) for other, path in depths[max(after - 1, 0) : after + 1])
        if gap <= _TUM_SLOP:
            load = partial(_load, [color], [depth], rig, scale, color.stem, stamp)
            frames.append(PendingFrame(color.stem, stamp, load))
    if not frames:
        raise InputError(f"{folder}: no stamp in rgb.txt is within {_TUM_SLOP} s of one in depth.txt")
    if len(frames) < len(colors):
        _log.warning("%d colour images have no depth within %g s", len(colors) - len(frames), _TUM_SLOP)
    return _source(frames)


def _source(frames: Iterable[PendingFrame]) -> Source:
    listed = list(frames)
    return Source(listed.__iter__, len(listed))


def _load(
    colors: Sequence[Path],
    depths: Sequence[Path],
    rig: Rig,
    scale: float | None,
    name: str,
    stamp: float | None,
) -> Frame:
    if not depths:
        raise InputError(f"{colors[0]}: there is no depth image named {name}")
    for paths in (colors, depths):
        if len(paths) > 1:
            raise InputError(f"{paths[0]} and {paths[1].name} are both frame {name}; remove one")
    color, depth = read_color(colors[0]), read_depth(depths[0], scale)
    camera, sensor = rig((color.shape[1], color.shape[0]), (depth.shape[1], depth.shape[0]))
    with errors_prefixed_with(depths[0]):
        require_depth(depth)
    with errors_prefixed_with(colors[0]):
        return make_frame(color, depth, camera, depth_sensor=sensor, name=name, stamp=stamp)


def _rig(folder: Path, camera: Path | None, known: Camera | None = None) -> Rig:
    if path := camera or child(folder, *_CALIBRATION_NAMES):
        return read_rig(path, child(folder, "depth_camera.yaml"))
    if known is None:
        raise InputError(f"{folder}: camera.yaml is missing; add it, or give --camera")
    return fixed_rig(known)


def _images_by_stem(folder: Path, name: str) -> dict[str, list[Path]]:
    subfolder = child(folder, name)
    if subfolder is None:
        raise InputError(f"{folder}: the folder {name}/ is missing")
    images: dict[str, list[Path]] = {}
    for path in sorted(subfolder.iterdir()):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            images.setdefault(path.stem, []).append(path)
    if not images:
        raise InputError(f"{subfolder}: there are no images ({', '.join(SUFFIXES)})")
    return images


def _natural_order(stem: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), stem)


def _read_index(folder: Path, name: str) -> tuple[str, list[tuple[float, Path]]]:
    """The lines above the first entry, and the stamped files in order of time."""
    path = child(folder, name) or folder / name
    header, entries = "", set()
    with errors_prefixed_with(path):
        for number, line in enumerate(read_text(path, _MAX_INDEX_BYTES).splitlines(), 1):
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
