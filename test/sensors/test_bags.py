from dataclasses import replace

import numpy as np
import pytest
from support.recordings import CAMERA, COLOR, MILLIMETRES, Bag, encoded

from scene_describer.core.errors import InputError
from scene_describer.sensors.bag_topics import Topics, choose_images
from scene_describer.sensors.images import compress_depth
from scene_describer.sensors.sources import open_source

METRES = MILLIMETRES.astype(np.float32) / 1000
STRIPE = np.where(np.abs(np.arange(64) - 31.5) < 4, 1000, 0).astype(np.uint16) * np.ones((48, 1), np.uint16)
WIDE_CAMERA = replace(CAMERA, fx=45, fy=45)


def recording(storage="sqlite3", stamps=(5.0, 5.1), lag=0.01):
    bag = Bag(storage)
    bag.info("/camera/color/camera_info")
    for stamp in stamps:
        bag.image("/camera/color/image_raw", COLOR, "rgb8", stamp)
        bag.image("/camera/depth/image_raw", MILLIMETRES, "16UC1", stamp + lag)
    return bag


def stripe_column(source):
    return np.flatnonzero(next(iter(source)).depth[24]).mean()


@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
def test_every_storage_format_gives_the_frames_even_when_time_loops(tmp_path, storage):
    frames = list(open_source(recording(storage, stamps=(5.0, 5.1, 5.0)).write(tmp_path)))
    assert [frame.name for frame in frames] == ["5.000000", "5.100000", "5.000000"]
    assert frames[0].camera == CAMERA
    np.testing.assert_array_equal(frames[0].color, COLOR)
    np.testing.assert_array_equal(frames[0].depth, METRES)


def test_compressed_rectified_topics_with_colour_stamped_zero(tmp_path):
    bag = Bag()
    bag.compressed(
        "/qhd/image_color_rect/compressed", "bgr8; png compressed bgr8", encoded(COLOR[..., ::-1]), 0
    )
    bag.compressed("/qhd/image_depth_rect/compressedDepth", *compress_depth(METRES), 7.0)
    bag.info("/qhd/camera_info", replace(CAMERA, distortion=(0.1, 0, 0, 0, 0)))
    (frame,) = open_source(bag.write(tmp_path))
    assert (frame.stamp, frame.camera) == (7.0, CAMERA)
    np.testing.assert_array_equal(frame.depth, METRES)


@pytest.mark.parametrize("known", [True, False])
def test_depth_in_its_own_frame_is_registered_through_tf_or_refused(tmp_path, known):
    bag = Bag()
    bag.info("/color/camera_info")
    bag.info("/depth/camera_info", WIDE_CAMERA)
    bag.image("/color/image_raw", COLOR, "rgb8", 1.0)
    bag.image("/depth/image_raw", STRIPE, "16UC1", 1.0, frame="depth")
    bag.static_transforms([("base", "color", 0.2), ("base", "depth", 0.3 if known else np.nan)])
    path = bag.write(tmp_path)
    if known:
        assert stripe_column(open_source(path)) == pytest.approx(31.5 + 0.1 * CAMERA.fx, abs=1)
    else:
        with pytest.raises(InputError, match=r"not registered.*transform.*depth_registration:=true"):
            open_source(path)


def test_a_realsense_sdk_recording_is_registered(tmp_path):
    bag, color, depth = Bag("ros1"), "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    for stream, camera, x in ((color, CAMERA, 0.1), (depth, WIDE_CAMERA, 0.0)):
        bag.info(f"{stream}/info/camera_info", camera)
        bag.transform(f"{stream}/tf/0", x)
    bag.image(f"{depth}/image/data", STRIPE, "mono16", 1.1, frame="0")
    bag.image(f"{color}/image/data", COLOR, "rgb8", 1.0, frame="0")
    assert stripe_column(open_source(bag.write(tmp_path))) == pytest.approx(31.5 + 0.1 * CAMERA.fx, abs=1)


def test_faults_of_a_bag_are_named(tmp_path):
    path = recording(lag=9).write(tmp_path)
    with pytest.raises(InputError, match="never close enough"):
        list(open_source(path))
    with pytest.raises(InputError, match=r"no topic /rgb .*/camera/color/image_raw"):
        open_source(path, color_topic="/rgb")
    (tmp_path / "broken.bag").write_bytes(b"#ROSBAG V2.0\n\xff\xff")
    with pytest.raises(InputError, match="cannot be read"):
        open_source(tmp_path / "broken.bag")


@pytest.mark.parametrize(
    ("color", "depth", "others"),
    [
        (
            "/rgb/image_raw",
            "/depth_to_rgb/image_raw",
            {"/depth/image_raw": "16UC1", "/ir/image_raw": "mono16", "/rgb_to_depth/image_raw": "bgra8"},
        ),
        (
            "/k/qhd/image_color_rect",
            "/k/qhd/image_depth_rect",
            {"/k/qhd/image_color": "bgr8", "/k/hd/image_depth_rect": "16UC1", "/k/qhd/image_mono": "mono8"},
        ),
        (
            "/c/color/image_raw",
            "/c/aligned_depth_to_color/image_raw",
            {"/c/depth/image_rect_raw": "16UC1", "/c/infra1/image_rect_raw": "mono8"},
        ),
    ],
)
def test_the_registered_pair_is_chosen_among_a_drivers_topics(color, depth, others):
    assert choose_images({**others, color: "rgb8", depth: "16UC1"}, Topics()) == (color, depth)
