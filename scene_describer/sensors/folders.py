"""Frames from image files: a folder in a known layout, or the files that the user names."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.sensors.depth_units import scale_of
from scene_describer.sensors.frame_files import (
    FrameFiles,
    child,
    frame_numbers,
    layout_frames,
    pattern_frames,
)
from scene_describer.sensors.image_files import read_color, read_depth_values
from scene_describer.sensors.layouts import LAYOUTS, OWN_CALIBRATIONS, STILLS, TUM, Layout
from scene_describer.sensors.pose_files import Poses, read_poses
from scene_describer.sensors.registration import make_frame
from scene_describer.sensors.rigs import Calibration, fixed_calibration, read_calibration
from scene_describer.sensors.source import PendingFrame, Source, SourceOptions, recorded_depth
from scene_describer.sensors.tum import tum_frames

_log = logging.getLogger(__name__)


def open_files(color: Path, depth: Path, options: SourceOptions) -> Source:
    """Of two images, two folders or two shell patterns."""
    if options.camera is None:
        raise InputError("--color and --depth need --camera: a calibration file, or fx,fy,cx,cy")
    return _open(None, STILLS, pattern_frames(color, depth), read_calibration(options.camera), options)


def open_folder(folder: Path, options: SourceOptions) -> Source | None:
    """None if the folder is in no known layout."""
    found = find_layout(folder)
    if found is None:
        return None
    layout, frames = found
    return _open(folder, layout, frames, _calibration(folder, layout, frames[0], options.camera), options)


def find_layout(folder: Path) -> tuple[Layout, list[FrameFiles]] | None:
    if child(folder, TUM.color, TUM.depth):
        frames, camera = tum_frames(folder)
        return replace(TUM, usual_calibration=fixed_calibration(camera) if camera else None), frames
    uncalibrated = None
    for layout in (*LAYOUTS, STILLS):
        if frames := layout_frames(folder, layout.color, layout.depth):
            paired = any(frame.depths for frame in frames)
            if paired and (layout.usual_calibration or _file(folder, layout.calibrations, frames[0])):
                return layout, frames
            if layout is STILLS or (paired and not uncalibrated):
                uncalibrated = layout, frames
    return uncalibrated


def _file(folder: Path, names: tuple[str, ...], frame: FrameFiles) -> Path | None:
    return child(folder, *(name.replace("*", frame.key) for name in names))


def _calibration(folder: Path, layout: Layout, first: FrameFiles, given: Path | None) -> Calibration:
    native = _file(folder, layout.calibrations, first)
    path = given or child(folder, *OWN_CALIBRATIONS) or native
    if path is None:
        if layout.usual_calibration is None:
            raise InputError(f"{folder}: camera.yaml is missing; add it, or give --camera")
        if layout.name != TUM.name:
            _log.warning(
                "There is no calibration, so that of %s is taken; --camera gives another", layout.name
            )
        return layout.usual_calibration
    calibration = read_calibration(path, child(folder, "depth_camera.yaml"))
    if native and native != path:
        with suppress(InputError):  # It may be the very reason why another was given.
            stated = read_calibration(native)
            scale, fps = calibration.depth_scale or stated.depth_scale, calibration.fps or stated.fps
            return Calibration(calibration.rig, scale, fps)
    return calibration


def _poses(
    folder: Path | None, layout: Layout, frames: list[FrameFiles], options: SourceOptions
) -> Poses | None:
    if isinstance(options.poses, Path):
        return read_poses(options.poses, frames)
    if folder is None or options.poses == "none":
        return None
    for name in layout.poses:
        if path := _file(folder, (name,), frames[0]):
            try:
                poses = read_poses(folder / name if "*" in name else path, frames)
            except InputError as error:
                _log.warning("Going on without the recording's poses: %s", error)
            else:
                _log.info("Taking the camera's poses from %s", name)
                return poses
    return None


def _open(
    folder: Path | None,
    layout: Layout,
    frames: list[FrameFiles],
    calibration: Calibration,
    options: SourceOptions,
) -> Source:
    usual_fps = (calibration.fps or layout.fps) if layout.fps and len(frames) > 1 else 0
    fps = usual_fps if options.fps is None else options.fps
    if options.fps == 0:
        frames = [replace(frame, stamp=None) for frame in frames]
    if options.fixed_frame:
        raise InputError("only a bag has TF frames; for image files, give --poses in place of --fixed-frame")
    moving = fps or frames[0].stamp is not None
    if isinstance(options.poses, Path) and not moving:
        raise InputError("stills have no use for poses; give --fps too")
    poses = _poses(folder, layout, frames, options) if moving else None
    if fps and frames[0].stamp is None:
        frames = [replace(one, stamp=n / fps) for one, n in zip(frames, frame_numbers(frames), strict=True)]
    calibration = replace(calibration, depth_scale=calibration.depth_scale or layout.depth_scale)
    load = partial(_load, frames, calibration, options.depth_scale, poses)
    pending = [
        PendingFrame(frame.name, frame.stamp, partial(load, index)) for index, frame in enumerate(frames)
    ]
    return Source(pending.__iter__, len(pending))


def _load(
    frames: list[FrameFiles], calibration: Calibration, scale: float | None, poses: Poses | None, index: int
) -> Frame:
    files = frames[index]
    if not files.depths:
        raise InputError(f"{files.colors[0]}: there is no depth image named {files.name}")
    for paths in (files.colors, files.depths):
        if len(paths) > 1:
            raise InputError(f"{paths[0]} and {paths[1].name} are both frame {files.name}; remove one")
    color, values = read_color(files.colors[0]), read_depth_values(files.depths[0])
    camera, sensor = calibration.rig((color.shape[1], color.shape[0]), (values.shape[1], values.shape[0]))
    with errors_prefixed_with(files.depths[0]):
        if scale is None and values.dtype.kind != "f":  # Floats are metres, whatever a layout's integers are.
            scale = calibration.depth_scale
        scale = scale_of(values, scale)
        depth = recorded_depth(values, scale)
    with errors_prefixed_with(files.colors[0]):
        pose = poses(index) if poses else None
        return make_frame(
            color,
            depth,
            camera,
            depth_sensor=sensor,
            name=files.name,
            stamp=files.stamp,
            pose=pose,
            depth_scale=scale,
        )
