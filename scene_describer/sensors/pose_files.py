"""A recording's own poses. Each leads from the optical frame to a fixed frame."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.poses import checked_pose, rigid_transform
from scene_describer.core.text_files import errors_prefixed_with, read_text
from scene_describer.sensors.calibration_files import numbers_of, read_fields
from scene_describer.sensors.frame_files import FrameFiles, frame_numbers
from scene_describer.sensors.number_tables import number_rows
from scene_describer.sensors.trajectory import MAX_LAG, blended, neighbours, no_pose

Poses = Callable[[int], Array]
"""The pose of a recording's nth frame, or NaN where it lost track."""

_MAX_BYTES = 32 << 20
_MAX_GAP = 0.5  # Seconds between two poses, within which a camera is taken to move evenly.
_STAMPED_WIDTHS = (8, 13, 17)
_OPENGL_AXES = np.diag([1.0, -1.0, -1.0, 1.0])
_FORMS = "a pose is a 4x4 or 3x4 matrix or x y z qx qy qz qw, after its stamp if it has one"
_log = logging.getLogger(__name__)


def read_poses(path: Path, frames: list[FrameFiles]) -> Poses:
    """From one file, or from one for each frame if the name has a `*` for the frame's number."""
    if "*" in path.name:
        files = [path.with_name(path.name.replace("*", frame.key)) for frame in frames]
        if not any(file.exists() for file in files):
            raise InputError(f"{files[0]}: no such file")
        return lambda index: _pose_or_lost(files[index], lambda: _read_rows(files[index])[0])
    with errors_prefixed_with(path):
        rows = _checked_rows(path)
        stamps = [frame.stamp for frame in frames if frame.stamp is not None]
        if _is_stamped(rows) and stamps:
            trajectory = _Trajectory(path, rows)
            if np.mean([trajectory.covers(stamp) for stamp in stamps]) < 0.5:
                raise InputError(
                    f"most frames have no pose within {MAX_LAG} s: {trajectory.span},"
                    f" and the frames' from {min(stamps):.3f} to {max(stamps):.3f}"
                )
            return lambda index: trajectory.at(stamps[index])
        chosen = _rows_of(frames, rows)
    return lambda index: _pose_or_lost(f"{path}, frame {frames[index].name}", lambda: chosen[index])


def read_trajectory(path: Path) -> Callable[[float], Array]:
    """The pose at a stamp, for a bag."""
    with errors_prefixed_with(path):
        rows = _checked_rows(path)
        if not _is_stamped(rows):
            raise InputError("a bag's poses need stamps: begin each row with its time in seconds")
        return _Trajectory(path, rows).at


class _Trajectory:
    def __init__(self, path: Path, rows: Array) -> None:
        if not len(rows := rows[np.isfinite(rows[:, 0])]):
            raise InputError("none of its stamps is a number")
        self._path, self._rows, self._warned = path, rows[np.argsort(rows[:, 0])], False
        self._stamps = self._rows[:, 0].copy()
        self.span = f"its stamps run from {self._stamps[0]:.3f} to {self._stamps[-1]:.3f}"

    def covers(self, stamp: float) -> bool:
        return neighbours(self._stamps, stamp, _MAX_GAP) is not None

    def at(self, stamp: float) -> Array:
        found = neighbours(self._stamps, stamp, _MAX_GAP)
        if found is None and not self._warned:
            _log.warning("%s has no pose for the frame at %.3f; %s", self._path, stamp, self.span)
        self._warned = found is None
        if found is None:
            return no_pose()
        *rows, share = found
        where = f"{self._path} at {stamp:.3f}"
        before, after = (_pose_or_lost(where, partial(self._rows.__getitem__, row)) for row in rows)
        if np.isnan(before).any() or np.isnan(after).any():
            return before if share < 0.5 else after
        return blended(before, after, share)


def _pose_or_lost(where: object, row: Callable[[], Array]) -> Array:
    try:
        with errors_prefixed_with(where):
            return _matrix(row())
    except InputError as error:
        _log.warning("A frame has no pose: %s", error)
        return no_pose()


def _is_stamped(rows: Array) -> bool:
    return rows.shape[-1] in _STAMPED_WIDTHS


def _matrix(row: Array) -> Array:
    row = row[_is_stamped(row) :]
    if not np.isfinite(row).all():  # As ScanNet marks a frame that it could not place.
        return no_pose()
    if np.abs(row).max() > 1e8:
        raise InputError("a pose holds a number that is no distance on Earth")
    if len(row) == 7:
        return rigid_transform(row[:3].tolist(), row[3:].tolist())
    return checked_pose(np.append(row, (0, 0, 0, 1))[:16].reshape(4, 4))


def _checked_rows(path: Path) -> Array:
    """A file of the wrong form fails at once, and not at each frame."""
    rows = _read_rows(path)
    try:
        _matrix(next((row for row in rows if np.isfinite(row).all()), rows[0]))
    except InputError as error:
        raise InputError(f"{error}, in a row of {rows.shape[1]} numbers; {_FORMS}") from None
    return rows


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
    if len(widths) != 1 or not widths <= {7, 12, 16, *_STAMPED_WIDTHS}:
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
    if len(rows) == len(frames):
        return list(rows)
    numbers = frame_numbers(frames)
    if numbers[-1] >= len(rows) or not frames[-1].key.lstrip("0").endswith(str(numbers[-1]).lstrip("0")):
        raise InputError(f"it has {len(rows)} poses for {len(frames)} frames")
    return list(rows[numbers])
