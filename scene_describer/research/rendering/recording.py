"""Films a room into a TUM folder, with the known answers in truth.json."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.poses import to_quaternion
from scene_describer.research.rendering.hand_held import shaken
from scene_describer.research.rendering.paths import CameraPath
from scene_describer.research.rendering.renderer import Renderer
from scene_describer.research.rendering.rooms import SIZE, FurnishedRoom, Item
from scene_describer.research.rendering.script import Step, in_view
from scene_describer.research.rendering.sensor import capture
from scene_describer.sensors.layouts import TUM_DEPTH_SCALE

TRUTH_VERSION = 1

_START = 1000.0
"""The first stamp. ROS takes a stamp of zero for a missing one."""


@dataclass(frozen=True)
class Filming:
    camera: Camera
    rate: float
    oversampling: int = 1
    shadow_cell: float = 0.08
    shadow_rays: int = 4
    hand_held: bool = False


def record(
    folder: Path,
    room: FurnishedRoom,
    path: CameraPath,
    seconds: float,
    filming: Filming,
    steps: Sequence[Step] = (),
) -> None:
    """truth.json is written last, so a folder that has it is complete."""
    times = np.arange(round(seconds * filming.rate)) / filming.rate
    stamps = [f"{_START + time:.3f}" for time in times]
    poses = [path(time) for time in times]
    for kind, suffix in (("rgb", "jpg"), ("depth", "png")):
        (folder / kind).mkdir(parents=True, exist_ok=True)
        _write_index(
            folder / f"{kind}.txt", "filename", [f"{stamp} {kind}/{stamp}.{suffix}" for stamp in stamps]
        )
    rows = [f"{stamp} {_tum_pose(pose)}" for stamp, pose in zip(stamps, poses, strict=True)]
    _write_index(folder / "groundtruth.txt", "tx ty tz qx qy qz qw", rows)
    _write_camera(folder / "camera.yaml", filming.camera)

    random, renderer, pending, current = np.random.default_rng(0), None, list(steps), room
    for index in tqdm(range(len(times)), desc=f"rendering {folder.name}", unit="frame", disable=None):
        while pending and pending[0].time <= times[index]:
            current, renderer = pending.pop(0).applied_to(current), None
        renderer = renderer or Renderer(current.parts, SIZE, filming.shadow_cell, filming.shadow_rays)
        color, depth = capture(renderer, filming.camera, poses[index], random, filming.oversampling)
        if filming.hand_held:
            color, depth = shaken(color, depth, filming.camera, path, times[index], random)
        _write_image(folder / "rgb" / f"{stamps[index]}.jpg", color[..., ::-1], cv2.IMWRITE_JPEG_QUALITY, 88)
        units = np.round(depth * TUM_DEPTH_SCALE).astype(np.uint16)
        _write_image(folder / "depth" / f"{stamps[index]}.png", units, cv2.IMWRITE_PNG_COMPRESSION, 6)
    (folder / "truth.json").write_text(json.dumps(_truth(room, steps, poses), indent=1) + "\n")


def _truth(room: FurnishedRoom, steps: Sequence[Step], poses: Sequence[Array]) -> dict[str, Any]:
    def described(item: Item) -> dict[str, Any]:
        return {"label": item.label} | {
            key: np.round(part, 3).tolist() for key, part in vars(item.box).items()
        }

    used = [*room.items, *(item for step in steps for item in step.items)]
    return {
        "version": TRUTH_VERSION,
        "room": room.label,
        "objects": [
            described(item) | {"in_view": any(in_view(item.box.center, pose) for pose in poses)}
            for item in room.items
        ],
        "changes": [
            {"kind": step.kind.value, "stamp": _START + step.time, **described(step.items[-1])}
            for step in steps
        ],
        "credits": sorted({item.model.credit for item in used} - {""}),
    }


def _tum_pose(pose: Array) -> str:
    return " ".join(f"{value:.6f}" for value in (*pose[:3, 3], *to_quaternion(pose[:3, :3])))


def _write_index(path: Path, columns: str, rows: Sequence[str]) -> None:
    path.write_text("\n".join(["# A rendered room", f"# timestamp {columns}", *rows, ""]))


def _write_image(path: Path, image: Array, *options: int) -> None:
    path.write_bytes(cv2.imencode(path.suffix, image, options)[1].tobytes())


def _write_camera(path: Path, camera: Camera) -> None:
    calibration = {
        "image_width": camera.width,
        "image_height": camera.height,
        "camera_name": "rendered_kinect",
        "camera_matrix": {"rows": 3, "cols": 3, "data": camera.matrix.ravel().tolist()},
        "distortion_model": "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": [0.0] * 5},
    }
    path.write_text(yaml.safe_dump(calibration, sort_keys=False, default_flow_style=None))
