from types import SimpleNamespace

import pytest
from support.recordings import CAMERA, CAMERA_YAML

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.sensors.calibration import camera_from_info, read_camera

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


def test_a_cropped_and_binned_sensor():
    roi = SimpleNamespace(x_offset=100, y_offset=40, width=400, height=300)
    camera = camera_from_info(info(roi=roi, binning_x=2, binning_y=2, d=()))
    assert camera == Camera(200, 150, 262.5, 262.5, 109.5, 99.5)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"k": [0] * 9}, "calibrate the camera"),
        ({"k": [float("nan")] * 9}, "NaN"),
        ({"k": [277, 0, 160, 0, 277, 120, 0, 0, 1]}, "another image size"),
        ({"k": [0.8, 0, 320, 0, 0.8, 240, 0, 0, 1]}, "cannot be right"),
        ({"d": [0.1] * 6}, "6 distortion"),
        ({"d": [0.1] * 4, "distortion_model": "equidistant"}, "rectified"),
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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a ROS camera calibration"),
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
