"""A recording's own poses. Each leads from the optical frame to a fixed frame."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.poses import checked_pose, rigid_transform
from scene_describer.core.text_files import errors_prefixed_with, read_text
from scene_describer.sensors.calibration_files import numbers_of, read_fields
from scene_describer.sensors.frame_files import FrameFiles, frame_numbers
from scene_describer.sensors.number_tables import number_rows

Poses = Callable[[int], Array]
"""The pose of a recording's nth frame, or NaN where it lost track."""

_MAX_BYTES = 32 << 20
_MAX_GAP = 0.1  # Seconds from a frame to its pose.
_OPENGL_AXES = np.diag([1.0, -1.0, -1.0, 1.0])
_FORMS = "a pose is a 4x4 or 3x4 matrix, or [stamp] x y z qx qy qz qw"
_log = logging.getLogger(__name__)


def read_poses(path: Path, frames: list[FrameFiles]) -> Poses:
    """From one file, or from one for each frame if the name has a `*` for the frame's number."""
    if "*" in path.name:
        files = [path.with_name(path.name.replace("*", frame.key)) for frame in frames]
        if not any(file.exists() for file in files):
            raise InputError(f"{files[0]}: no such file")
        return lambda index: _pose_or_lost(files[index], lambda: _read_rows(files[index])[0])
    with errors_prefixed_with(path):
        rows = _read_rows(path)
        chosen = _rows_of(frames, rows)
        _matrix(next((row for row in chosen if np.isfinite(row).all()), chosen[0]))  # To fail at once.
    return lambda index: _pose_or_lost(f"{path}, frame {frames[index].name}", lambda: chosen[index])


def _pose_or_lost(where: object, row: Callable[[], Array]) -> Array:
    try:
        with errors_prefixed_with(where):
            return _matrix(row())
    except InputError as error:
        _log.warning("A frame has no pose: %s", error)
        return np.full((4, 4), np.nan)


def _matrix(row: Array) -> Array:
    if not np.isfinite(row).all():  # As ScanNet marks a frame that it could not place.
        return np.full((4, 4), np.nan)
    if np.abs(row[-7:] if len(row) < 12 else row).max() > 1e8:
        raise InputError("a pose holds a number that is no distance on Earth")
    if len(row) < 12:
        return rigid_transform(row[-7:-4].tolist(), row[-4:].tolist())
    return checked_pose(np.append(row, (0, 0, 0, 1))[:16].reshape(4, 4))


def _read_rows(path: Path) -> Array:
    """One pose a row."""
    if path.suffix.lower() == ".mat":  # YCB-Video's leads the other way.
        to_camera = np.array(numbers_of(read_fields(path), ["rotation_translation_matrix"], 12))
        return np.linalg.inv(_matrix(to_camera)).reshape(1, 16)
    if path.suffix.lower() == ".json":
        return _record3d_rows(read_fields(path).get("poses"))
    rows = number_rows(text := read_text(path, _MAX_BYTES))
    columns = re.findall(r"\b(q?)[_.]?[tp]?([xyzw])\b", text[:1000].lower())
    if ("q", "w") in columns and "".join(map("".join, columns[-7:])) != "xyzqxqyqzqw":
        raise InputError(f"its columns are in another order; {_FORMS}")
    if [len(row) for row in rows[:5]] == [3, 4, 4, 4, 4]:  # Open3D's .log numbers each matrix.
        del rows[::5]
    widths = {len(row) for row in rows}
    if widths == {4} and (len(rows) == 3 or len(rows) % 4 == 0):
        return np.reshape(rows, (-1, min(4 * len(rows), 16)))
    if len(widths) != 1 or not widths <= {7, 8, 12, 16}:
        raise InputError(
            f"its rows have {' or '.join(map(str, sorted(widths)[:4])) or 'no'} numbers; {_FORMS}"
        )
    return np.array(rows)


def _record3d_rows(poses: object) -> Array:
    try:
        rows = np.array(poses, float)
    except (TypeError, ValueError, OverflowError):
        rows = np.zeros(0)
    if rows.shape[1:] != (7,):
        raise InputError("it has no poses as Record3D writes them, each qx qy qz qw x y z")
    return np.reshape([_matrix(np.roll(row, 3)) @ _OPENGL_AXES for row in rows], (-1, 16))


def _rows_of(frames: list[FrameFiles], rows: Array) -> Sequence[Array]:
    stamps = [frame.stamp for frame in frames if frame.stamp is not None]
    if rows.shape[1] == 8 and stamps:
        rows = rows[np.argsort(rows[:, 0])]
        nearest = np.rint(np.nan_to_num(np.interp(stamps, rows[:, 0], np.arange(len(rows))))).astype(int)
        close = np.abs(rows[nearest, 0] - stamps) <= _MAX_GAP
        if close.mean() < 0.5:
            raise InputError(f"most frames have no pose within {_MAX_GAP} s")
        return list(np.where(close[:, None], rows[nearest], np.nan))
    if len(rows) == len(frames):
        return list(rows)
    numbers = frame_numbers(frames)
    if numbers[-1] >= len(rows) or not frames[-1].key.lstrip("0").endswith(str(numbers[-1]).lstrip("0")):
        raise InputError(f"it has {len(rows)} poses for {len(frames)} frames")
    return list(rows[numbers])
