from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support.recordings import CAMERA, CAMERA_YAML

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.sensors.calibration import camera_from_info
from scene_describer.sensors.calibration_files import read_camera
from scene_describer.sensors.rigs import read_calibration

LENS = (0.1, -0.2, 0.0, 0.0, 0.05)


def info(**changes):
    fields = {
        "width": 640,
        "height": 480,
        "k": [525, 0, 319.5, 0, 525, 239.5, 0, 0, 1],
        "d": LENS,
        "p": [500, 0, 321, 0, 0, 501, 241, 0, 0, 0, 1, 0],
        "distortion_model": "plumb_bob",
        "binning_x": 0,
        "binning_y": 0,
        "roi": SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
    }
    return SimpleNamespace(**fields | changes)


def test_raw_images_keep_the_lens_and_rectified_ones_follow_p():
    assert camera_from_info(info()) == Camera(640, 480, 525, 525, 319.5, 239.5, LENS)
    assert camera_from_info(info(), rectified=True) == Camera(640, 480, 500, 501, 321, 241)


def test_the_number_of_coefficients_outranks_the_model_name():
    assert camera_from_info(info(d=[0.1] * 8)).distortion == (0.1,) * 8


@pytest.mark.parametrize("k", [[0] * 9, [1, 0, 0, 0, 1, 0, 0, 0, 1]])
def test_p_stands_in_for_a_k_that_was_left_empty(k):
    assert camera_from_info(info(k=k)) == Camera(640, 480, 500, 501, 321, 241)


@pytest.mark.parametrize("focal", [525, 330])
@pytest.mark.parametrize(
    "lens", [(), (0, 0, 0, 0), (-0.007, 0.043, -0.041, 0.0077), (0.1, -0.05, 0.02, 0, 0)]
)
def test_a_fisheye_bends_rays_as_opencvs_fisheye_model_does(focal, lens):
    k = [focal, 0, 319.5, 0, focal, 239.5, 0, 0, 1]
    camera = camera_from_info(info(k=k, d=lens, distortion_model="equidistant"))
    rays = camera.back_project(np.ones((480, 640), np.float32))[::479, ::71].reshape(-1, 3).astype(float)
    pixels = [(u, v) for v in (0, 479) for u in range(0, 640, 71)]
    bent = cv2.fisheye.distortPoints(
        rays[None, :, :2].copy(), camera.matrix, np.array([*lens, 0, 0, 0, 0][:4], float)
    )
    np.testing.assert_allclose(bent.reshape(-1, 2), pixels, atol=0.3)
    np.testing.assert_allclose(camera.project(rays), pixels, atol=0.05)


def test_a_cropped_and_binned_sensor():
    roi = SimpleNamespace(x_offset=100, y_offset=40, width=400, height=300)
    camera = camera_from_info(info(roi=roi, binning_x=2, binning_y=2, d=()))
    assert camera == Camera(200, 150, 262.5, 262.5, 109.5, 99.5)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"k": [0] * 9, "p": [0] * 12}, "calibrate the camera"),
        ({"k": [float("nan")] * 9}, "NaN"),
        ({"k": [277, 0, 160, 0, 277, 120, 0, 0, 1]}, "another image size"),
        ({"k": [0.8, 0, 320, 0, 0.8, 240, 0, 0, 1]}, "cannot be right"),
        ({"d": [0.1] * 6}, "6 distortion"),
        ({"k": [200, 0, 320, 0, 200, 240, 0, 0, 1], "d": [], "distortion_model": "equidistant"}, "rectified"),
        ({"d": [0.9], "distortion_model": "ftheta"}, "rectified"),
        ({"width": 100_000}, "limit"),
    ],
)
def test_bad_intrinsics_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        camera_from_info(info(**changes))


@pytest.mark.parametrize(
    "text",
    [
        CAMERA_YAML,
        "\ufeff" + CAMERA_YAML.replace("\n", "\r\n"),
        CAMERA_YAML.upper(),
        CAMERA_YAML.replace("52.0", "52e0").replace("64", "'64'"),
        "width: 64\nheight: 48\nd: []\nk:\n- 52\n- 0\n- 31.5\n- 0\n- 52.5\n- 23.5\n- 0\n- 0\n- 1\n---\n",
        "image_width: 64\nimage_height: 48\ncamera_matrix: [[52, 0, 31.5], [0, 52.5, 23.5], [0, 0, 1]]",
    ],
    ids=["clean", "windows", "capitals", "spellings", "topic echo", "rows"],
)
def test_a_file_as_people_save_it(tmp_path, text):
    (tmp_path / "camera.yaml").write_bytes(text.encode())
    assert read_camera(tmp_path / "camera.yaml") == CAMERA


OPENCV_YAML = """%YAML:1.0
---
image_width: 64
image_height: 48
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 5.2e+01, 0., 31.5, 0.,
       52.5, 23.5, 0., 0., 1. ]
"""
ORB_SLAM_YAML = "%YAML:1.0\n" + "".join(
    f"Camera.{key}: {value}\n" for key, value in vars(CAMERA).items() if key != "distortion"
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("opencv.yml", OPENCV_YAML),
        ("orb_slam.yaml", ORB_SLAM_YAML),
        ("open3d.json", '{"width": 64,\t"height": 48, "intrinsic_matrix": [52,0,0,0,52.5,0,31.5,23.5,1]}'),
        ("ros.json", '{"width": 64, "height": 48, "K": [52, 0, 31.5, 0, 52.5, 23.5, 0, 0, 1], "D": []}'),
        ("sdk.json", '{"width": 64, "height": 48, "fx": 52, "fy": 52.5, "ppx": 31.5, "ppy": 23.5}'),
        ("K.txt", "52 0 31.5\n0 52.5 23.5\n0 0 1\n"),
        ("K.csv", "\ufeffIntrinsics\r\n52;0;31.5;0\r\n0;52.5;23.5;0\r\n0;0;1;0\r\n0;0;0;1\r\n;;;"),
        ("numpy.txt", "[[52.   0.  31.5]\n [ 0.  52.5 23.5]\n [ 0.   0.   1. ]]"),
        ("four.txt", "# fx fy cx cy\n52 52.5 31.5 23.5"),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_the_calibrations_of_other_tools(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_calibration(tmp_path / name).rig((64, 48), (64, 48)) == (CAMERA, None)


@pytest.mark.parametrize("numbers", ["52,52.5,31.5,23.5", "52 52.5 31.5 23.5", "52, 52.5, 31.5, 23.5"])
def test_four_numbers_stand_for_a_file(numbers):
    rig = read_calibration(Path(numbers)).rig
    assert rig((64, 48), (64, 48)) == (CAMERA, None)
    with pytest.raises(InputError, match="another image size"):
        rig((128, 96), (128, 96))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a camera calibration"),
        (b"a: [", "not valid YAML"),
        (b"image_width: 2024-13-45", "not valid YAML"),
        (CAMERA_YAML.encode("utf-16"), "not UTF-8"),
        (CAMERA_YAML.replace("camera_matrix", "matrix").encode(), "camera_matrix is missing"),
        (CAMERA_YAML.replace("52.0", "52,0").encode(), "10 numbers"),
        (CAMERA_YAML.replace("52.0", "fx").encode(), "not a number"),
        (b"#" * 70_000, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_with_its_name(tmp_path, content, cause):
    (tmp_path / "camera.yaml").write_bytes(content)
    with pytest.raises(InputError, match=rf"^\S*camera\.yaml: .*{cause}.*\Z"):
        read_camera(tmp_path / "camera.yaml")
