import json

import numpy as np
import pytest
from support.recordings import CAMERA, COLOR, MILLIMETRES

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform
from scene_describer.sensors.registration import DepthSensor, register_depth
from scene_describer.sensors.rigs import read_calibration
from scene_describer.sensors.user_arrays import frame_from_arrays


def view_of_card(camera, x):
    """A card 0.4 m square at 1 m before a wall at 3 m, from `x` metres to the right."""
    rays = camera.back_project(np.ones((camera.height, camera.width)))
    return np.where((np.abs(rays[..., :2] + (x, 0)) < 0.2).all(axis=-1), 1, 3).astype(np.float32)


def test_registered_depth_is_what_the_colour_camera_would_measure():
    color = Camera(320, 240, 300, 300, 160, 120, (0.1, -0.05, 0, 0, 0))
    depth = Camera(200, 200, 120, 120, 100, 100, (-0.1, 0.02, 0, 0, 0))
    sensor = DepthSensor(depth, rigid_transform((0.08, 0, 0), (0, 0, 0, 1)))
    registered, truth = register_depth(view_of_card(depth, 0.08), sensor, color), view_of_card(color, 0)
    assert (registered > 0).mean() > 0.96  # The rest is the wall that the card hides from the depth camera.
    assert (registered == truth)[registered > 0].mean() > 0.99
    assert (registered[70:170, 110:210] == 1).all()


def test_registered_depth_and_calibration_of_other_sizes_are_fitted_to_the_colour():
    frame = frame_from_arrays(COLOR, MILLIMETRES[::2, ::2], CAMERA.resized(128, 96))
    assert frame.camera == CAMERA
    np.testing.assert_allclose(frame.depth[::2, ::2] * 1000, MILLIMETRES[::2, ::2], atol=1e-3)
    assert np.isin(np.rint(frame.depth * 1000), MILLIMETRES).all()


@pytest.mark.parametrize(
    ("color", "depth", "camera", "cause"),
    [
        (COLOR, MILLIMETRES[:, :48], CAMERA, "not registered.*align_depth"),
        (COLOR, MILLIMETRES, CAMERA.resized(64, 36), "calibration is for 64x36"),
        (COLOR / 255, MILLIMETRES, CAMERA, "uint8"),
        (COLOR, MILLIMETRES[..., None], CAMERA, "depth must be"),
        (COLOR, MILLIMETRES, Camera(64, 48, 0, 0, 0, 0), "focal"),
    ],
)
def test_arrays_that_cannot_make_a_frame(color, depth, camera, cause):
    with pytest.raises(InputError, match=cause):
        frame_from_arrays(color, depth, camera)


@pytest.mark.parametrize(
    ("translation", "rotation"),
    [((np.nan, 0, 0), (0, 0, 0, 1)), ((0, 0, 0), (0, 0, 0, 0)), ((32, 0, 0), (0, 0, 0, 1))],
)
def test_an_impossible_transform_is_refused(translation, rotation):
    with pytest.raises(InputError, match="transform"):
        DepthSensor(CAMERA, rigid_transform(translation, rotation))


def test_the_azure_factory_calibration_is_cut_to_each_mode(tmp_path):
    def entry(purpose, fx, fy, x):
        return {
            "Purpose": f"CALIBRATION_CameraPurpose{purpose}",
            "Intrinsics": {"ModelParameters": [0.5, 0.5, fx, fy, 1, 2, 3, 4, 5, 6, 0, 0, 0.02, 0.01]},
            "Rt": {"Rotation": np.eye(3).ravel().tolist(), "Translation": [x, 0, 0]},
        }

    cameras = [entry("Depth", 0.5, 0.5, 0), entry("PhotoVideo", 0.375, 0.5, -0.032)]
    path = tmp_path / "calibration.json"
    path.write_text(json.dumps({"CalibrationInformation": {"Cameras": cameras}}))
    color, sensor = read_calibration(path).rig((1280, 720), (640, 576))
    lens = (1, 2, 0.01, 0.02, 3, 4, 5, 6)
    assert color == Camera(1280, 720, 480, 480, 639.5, 359.5, lens)
    assert sensor.camera == Camera(640, 576, 512, 512, 319.5, 331.5, lens)
    assert sensor.to_color[0, 3] == -0.032
    assert read_calibration(path).rig((1280, 720), (1280, 720)) == (color, None)
