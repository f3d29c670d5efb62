"""Folders as data sets and capture tools leave them. Each shows the same two frames from the same poses."""

import json
import os
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from scipy.io import savemat
from support.recordings import CAMERA, CAMERA_YAML, COLOR, MILLIMETRES, encoded, write_folder, write_tum

from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform
from scene_describer.sensors.folders import open_files
from scene_describer.sensors.source import SourceOptions
from scene_describer.sensors.sources import open_source

POSES = [rigid_transform((number, 2, 3), (0, 0.6, 0, 0.8)) for number in (0, 1)]
K4 = np.block([[CAMERA.matrix, np.zeros((3, 1))], [np.zeros(3), 1]])
BY_COLUMNS = CAMERA.matrix.T.ravel().tolist()
METRES = (MILLIMETRES / 1000).astype(np.float32)
NUMBERS = Path("52,52.5,31.5,23.5")


def table(rows):
    return "".join(" ".join(map(str, np.ravel(row))) + "\n" for row in rows)


def write(folder, color, depth, files, scale=1000):
    """`files` holds text, or for a name with {} a function of the path and the frame's number."""
    units = np.rint(METRES * scale).astype(np.uint16)
    files = {
        color: lambda path, _: path.write_bytes(encoded(COLOR[..., ::-1])),
        depth: lambda path, _: path.write_bytes(encoded(units)),
        **files,
    }
    for name, content in files.items():
        for number in (0, 1):
            (path := folder / name.format(number)).parent.mkdir(parents=True, exist_ok=True)
            content(path, number) if callable(content) else path.write_text(content)
    return folder


def pose_file(path, number):
    path.write_text(table(POSES[number]))


def exr(path, _):
    OpenEXR.File({}, {"R": METRES, "G": METRES * 0, "B": METRES * 0}).write(str(path))


def mat(path, number):
    fields = {"intrinsic_matrix": CAMERA.matrix, "factor_depth": 10000}
    savemat(path, fields | {"rotation_translation_matrix": np.linalg.inv(POSES[number])[:3]})


LAYOUTS = {
    "ScanNet": (
        "color/{}.jpg", "depth/{}.png",
        {"intrinsic/intrinsic_color.txt": table(K4), "intrinsic/intrinsic_depth.txt": table(K4),
         "pose/{}.txt": pose_file},
    ),
    "ScanNet's reader": (
        "frame-{:06}.color.jpg", "frame-{:06}.depth.pgm",
        {"_info.txt": f"m_depthShift = 2000\nm_calibrationColorIntrinsic = {table([K4])}",
         "frame-{:06}.pose.txt": pose_file},
        2000,
    ),
    "Open3D": (
        "image/{:05}.jpg", "depth/{:05}.png",
        {"intrinsic.json": json.dumps({"width": 64, "height": 48, "intrinsic_matrix": BY_COLUMNS}),
         "scene/trajectory.log": "".join(f"{n} {n} {n + 1}\n{table(POSES[n])}" for n in (0, 1))},
    ),
    "3DMatch": (
        "seq-01/frame-{:06}.color.png", "seq-01/frame-{:06}.depth.png",
        {"camera-intrinsics.txt": table(CAMERA.matrix), "seq-01/frame-{:06}.pose.txt": pose_file},
    ),
    "Replica": (
        "room0/results/frame{:06}.jpg", "room0/results/depth{:06}.png",
        {"cam_params.json": json.dumps({"camera": {"w": 64, "h": 48, "K": BY_COLUMNS, "scale": 6553.5}}),
         "room0/traj.txt": table(POSES)},
        6553.5,
    ),
    "Record3D": (
        "rgb/{}.jpg", "depth/{}.exr",
        {"depth/{}.exr": exr,  # Half a turn about x leads from OpenGL's axes to the optical ones.
         "metadata.json": json.dumps({"w": 64, "h": 48, "K": BY_COLUMNS, "fps": 30,
                                      "poses": [[0.8, 0, -0.6, 0, n, 2, 3] for n in (0, 1)]})},
    ),
    "YCB-Video": ("{:06}-color.png", "{:06}-depth.png", {"{:06}-meta.mat": mat}, 10000),
    "DeepVideoMVS": (
        "images/{}.png", "depth/{}.png", {"K.txt": table(CAMERA.matrix), "poses.txt": table(POSES)},
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_gives_its_calibration_unit_rate_and_poses(tmp_path, name):
    frames = list(open_source(write(tmp_path, *LAYOUTS[name])))
    assert [frame.stamp for frame in frames] == [0, 1 / (5 if name == "DeepVideoMVS" else 30)]
    for frame, pose in zip(frames, POSES, strict=True):
        assert frame.camera == CAMERA
        np.testing.assert_array_equal(frame.color, COLOR)
        np.testing.assert_allclose(frame.depth, METRES, atol=3e-4)
        np.testing.assert_allclose(frame.pose, pose, atol=1e-9)
    assert [frame.pose for frame in open_source(tmp_path, poses="none")] == [None, None]
    assert [frame.stamp for frame in open_source(tmp_path, fps=0)] == [None, None]


@pytest.mark.parametrize(
    ("color", "depth", "focal"),
    [
        ("frame-{:06}.color.png", "frame-{:06}.depth.png", 52.5),
        ("table_1_{}.png", "table_1_{}_depth.png", 57.03),
        ("rgb_png/{}.png", "depth_png/{}.png", 51.8),
    ],
)
def test_a_data_set_without_a_calibration_gets_its_cameras(tmp_path, caplog, color, depth, focal):
    write(tmp_path, color, depth, {})
    assert [frame.camera.fx for frame in open_source(tmp_path)] == pytest.approx([focal] * 2)
    assert "--camera" in caplog.text
    assert next(iter(open_source(tmp_path, camera=str(NUMBERS)))).camera == CAMERA


def test_a_frame_that_scannet_could_not_place_has_no_pose(tmp_path):
    (write(tmp_path, *LAYOUTS["ScanNet"]) / "pose/0.txt").write_text("-inf -inf -inf -inf\n" * 4)
    assert [np.isnan(frame.pose).all() for frame in open_source(tmp_path)] == [True, False]


def test_motion_capture_is_matched_by_stamp_and_a_broken_file_is_only_a_warning(tmp_path, caplog):
    truth = write_tum(tmp_path, 4) / "groundtruth.txt"
    truth.write_text("# stamp pose\n" + table([(99.99 + n / 10, n, 0, 0, 0, 0, 0, 1) for n in (2, 0, 1)]))
    np.testing.assert_allclose([frame.pose[0, 3] for frame in open_source(tmp_path)], [0.1, 1.1, 2, np.nan])
    truth.write_text("100 1 2\n")
    assert [frame.pose for frame in open_source(tmp_path)] == [None] * 4
    assert "groundtruth.txt: its rows have 3 numbers" in caplog.text
    with pytest.raises(InputError, match="3 numbers"):
        open_source(tmp_path, poses=truth)


def test_poses_of_another_length_or_order_are_not_guessed_at(tmp_path):
    write_folder(tmp_path, ["a", "b"])
    (tmp_path / "mine.txt").write_text(table(POSES * 2))
    with pytest.raises(InputError, match="4 poses for 2 frames"):
        open_source(tmp_path, fps=10, poses=tmp_path / "mine.txt")
    (tmp_path / "mine.txt").write_text("x,y,z,qw,qx,qy,qz\n" + "0,0,0,1,0,0,0\n" * 2)
    with pytest.raises(InputError, match="another order"):
        open_source(tmp_path, fps=10, poses=tmp_path / "mine.txt")


@pytest.mark.parametrize(
    ("color", "depth", "patterns"),
    [
        ("a{}.png", "a{}_d.npy", ("a*.png", "a*_d.npy")),
        ("{}.png", "{}.d.png", ("*.png", "*.d.png")),
        ("c/{}.png", "d/{}.npy", ("c", "d")),
        ("{}/c.png", "{}/d.npy", ("*/c.png", "*/d.npy")),
        ("c/{}.png", "d/x{}.npy", ("c/*", "d/*")),
    ],
)
def test_patterns_name_the_files_of_any_other_layout(tmp_path, color, depth, patterns):
    write(
        tmp_path,
        color,
        depth,
        {depth: lambda path, _: np.save(path, METRES[..., None])} if "npy" in depth else {},
    )
    source = open_files(*(tmp_path / one for one in patterns), SourceOptions(NUMBERS, fps=4))
    assert [(frame.stamp, frame.camera) for frame in source] == [(0, CAMERA), (0.25, CAMERA)]
    assert len({frame.name for frame in source}) == 2
    np.testing.assert_allclose(next(iter(source)).depth, METRES, rtol=1e-6)


def test_a_saturated_pixel_is_not_measured_and_any_file_name_can_be_printed(tmp_path):
    write(tmp_path, "rgb/{}.png", "depth/{}.png", {"camera.yaml": CAMERA_YAML})
    (tmp_path / "depth/0.png").write_bytes(encoded(np.where(MILLIMETRES, MILLIMETRES, np.uint16(65535))))
    for kind in ("rgb", "depth"):
        (tmp_path / kind / "1.png").rename(tmp_path / kind / os.fsdecode(b"caf\xe9.png"))
    first, second = open_source(tmp_path)
    np.testing.assert_allclose(first.depth, METRES, rtol=1e-6)
    assert second.name.encode() == b"caf\\xe9"
