from dataclasses import replace

import numpy as np
import pytest
from support.recordings import CAMERA, COLOR, MILLIMETRES, Bag, encoded

from scene_describer.core.errors import InputError
from scene_describer.sensors.bag_topics import ImageStream, Topics, choose_images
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
    path = recording(lag=0.5).write(tmp_path)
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
    encodings = {**others, color: "rgb8", depth: "16UC1"}
    assert choose_images({topic: ImageStream(one) for topic, one in encodings.items()}, Topics()) == (
        color,
        depth,
    )


def test_stamps_on_two_clocks_are_paired_by_arrival(tmp_path, caplog):
    assert [frame.stamp for frame in open_source(recording(lag=812).write(tmp_path))] == [5.0, 5.1]
    assert "812 s apart" in caplog.text


def test_compressed_depth_is_preferred_to_its_jpeg_and_a_bare_matrix_is_bgr(tmp_path):
    bag = Bag()
    bag.info("/color/camera_info")
    bag.image("/color/image_raw", COLOR[..., ::-1].copy(), "8UC3", 1.0)
    bag.compressed("/color/image_raw/compressedDepth", "", b"", 1.0)
    bag.compressed("/depth/image_raw/compressed", "16UC1; jpeg compressed ", encoded(COLOR, ".jpg"), 1.0)
    bag.compressed("/depth/image_raw/compressedDepth", *compress_depth(METRES), 1.0)
    (frame,) = open_source(bag.write(tmp_path))
    np.testing.assert_array_equal(frame.color, COLOR)
    np.testing.assert_array_equal(frame.depth, METRES)


def test_depth_is_cut_to_a_cropped_preview(tmp_path):
    bag = Bag()
    bag.info("/oak/rgb/preview/camera_info", replace(CAMERA, width=48, cx=CAMERA.cx - 16 + 8))
    bag.info("/oak/stereo/camera_info")
    bag.image("/oak/rgb/preview/image_raw", COLOR[:, 8:56].copy(), "rgb8", 1.0)
    bag.image("/oak/stereo/image_raw", STRIPE, "16UC1", 1.0)
    assert stripe_column(open_source(bag.write(tmp_path))) == pytest.approx(23.5, abs=0.6)


def two_cameras(folder, with_depth, frames=("back", "front"), names=("back", "front")):
    bag = Bag()
    for metres, name, depth_name, frame in zip((1, 2), ("back", "front"), names, frames, strict=True):
        bag.info(f"/camera/{name}/camera_info")
        bag.image(f"/camera/{name}/image", np.full_like(COLOR, metres), "rgb8", 1.0, frame)
        if name in with_depth:
            depth = np.full_like(MILLIMETRES, 1000 * metres)
            bag.image(f"/depth_registered/{depth_name}/image", depth, "16UC1", 1.0, frame)
    return bag.write(folder)


@pytest.mark.parametrize(
    "naming", [{}, {"frames": ("optical", "optical")}, {"names": ("1", "0")}], ids=["both", "names", "frames"]
)
def test_each_camera_gets_its_own_depth(tmp_path, naming):
    def seen(path, **topics):
        (frame,) = open_source(path, **topics)
        return frame.color[0, 0, 0], frame.depth[0, 0]

    both = two_cameras(tmp_path / "both", ("back", "front"), **naming)
    assert seen(both) == (1, 1)
    assert seen(both, color_topic="/camera/front/image") == (2, 2)
    one = two_cameras(tmp_path / "one", ("front",), **naming)
    assert seen(one) == (2, 2)
    with pytest.raises(InputError, match="different cameras"):
        seen(one, color_topic="/camera/back/image")


def test_the_realsense_sdks_depth_unit_is_used(tmp_path):
    bag, color, depth = Bag("ros1"), "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    bag.number("/device_0/sensor_0/option/Depth Units/value", 0.00025)
    bag.info(f"{color}/info/camera_info")
    bag.image(f"{depth}/image/data", MILLIMETRES * 4, "mono16", 1.0)
    bag.image(f"{color}/image/data", COLOR, "rgb8", 1.0)
    np.testing.assert_allclose(next(iter(open_source(bag.write(tmp_path)))).depth, METRES, rtol=1e-6)


@pytest.mark.parametrize(
    ("values", "encoding", "scale", "words"),
    [
        (MILLIMETRES.astype(np.float32), "32FC1", 1000, "--depth-scale 1000 would fit"),
        (MILLIMETRES // 1000, "16UC1", 1, "--depth-scale 1 would fit.*too coarse"),
    ],
)
def test_an_impossible_unit_is_refused_with_the_one_that_fits(tmp_path, values, encoding, scale, words):
    bag = Bag()
    bag.info("/color/camera_info")
    bag.image("/color/image_raw", COLOR, "rgb8", 1.0)
    bag.image("/depth/image_raw", values, encoding, 1.0)
    path = bag.write(tmp_path)
    with pytest.raises(InputError, match=words):
        list(open_source(path))
    np.testing.assert_allclose(
        next(iter(open_source(path, depth_scale=scale))).depth, values / scale, rtol=1e-6
    )
