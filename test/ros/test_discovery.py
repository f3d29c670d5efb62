import pytest
from support.drivers import DRIVERS

from scene_describer.core.errors import InputError
from scene_describer.ros.camera.discovery import find_camera, named_camera
from scene_describer.ros.camera.presets import PRESETS
from scene_describer.sensors.bag_topics import Topics

AZURE_EXTRAS = ["/depth/image_raw", "/rgb_to_depth/image_raw", "/ir/image_raw", "/scene_describer/overlay"]


def find(images, infos, camera="auto", compressed=False, **wanted):
    return find_camera(images, infos, Topics(**wanted), camera, compressed)


@pytest.mark.parametrize("name", sorted(DRIVERS.keys() - {"femto_mega"}))
@pytest.mark.parametrize("namespace", ["", "/robot/head"])
def test_each_driver_is_recognised_in_any_namespace(name, namespace):
    color, depth, info = (namespace + getattr(DRIVERS[name], part) for part in ("color", "depth", "info"))
    found = find([color, f"{color}/compressed", depth, *AZURE_EXTRAS], [info])
    assert (found.preset, found.color, found.depth, found.info) == (name, color, depth, info)


@pytest.mark.parametrize("name", DRIVERS)
def test_a_preset_holds_under_any_camera_name(name):
    topics = [getattr(DRIVERS[name], part) for part in ("color", "depth", "info")]
    color, depth, info = ("/r1/head" + topic.removeprefix(PRESETS[name].namespace) for topic in topics)
    for camera in (name, "auto"):
        found = find([color, depth], [info], camera)
        assert (found.color, found.depth, found.info) == (color, depth, info)


@pytest.mark.parametrize(
    ("color", "depth"),
    [
        ("/zed2/rgb/image_rect_color", "/zed2/depth/depth_registered"),
        ("/d/rgb/preview/image_raw", "/d/stereo/image_raw"),
    ],
)
def test_older_zeds_and_an_oaks_preview(color, depth):
    found = find([color, depth], [color.rpartition("/")[0] + "/camera_info"])
    assert (found.color, found.depth) == (color, depth)


def test_settings_alone_name_the_topics():
    does = DRIVERS["realsense"]
    for wanted, camera in ((Topics(), "realsense"), (Topics(does.color, does.depth), "auto")):
        found = named_camera(wanted, camera, False)
        assert (found.color, found.depth, found.info) == (does.color, does.depth, does.info)
    assert named_camera(Topics(does.color), "auto", False) is None


def test_a_named_colour_topic_chooses_between_two_cameras():
    does = DRIVERS["realsense"]
    images = [side + topic for side in ("/left", "/right") for topic in (does.color, does.depth)]
    found = find(images, ["/left" + does.info, "/right" + does.info], color="/right" + does.color)
    assert (found.depth, found.info) == ("/right" + does.depth, "/right" + does.info)
    found = find(images, ["/left" + does.info, "/right" + does.info], depth="/right" + does.depth)
    assert found.color == "/right" + does.color


@pytest.mark.parametrize(("name", "suffix"), [("kinect1", "/compressedDepth"), ("kinect2", "/compressed")])
def test_compressed_topics_are_taken_on_request(name, suffix):
    does = DRIVERS[name]
    images = [
        does.color,
        does.depth,
        f"{does.color}/compressed",
        f"{does.depth}/compressed",
        does.depth + suffix,
    ]
    found = find(images, [does.info], compressed=True)
    assert (found.color, found.depth) == (f"{does.color}/compressed", does.depth + suffix)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"camera": "realsense"}, "align_depth.enable:=true.*/depth_to_rgb/image_raw, /rgb/image_raw"),
        ({"color": "/rgb/image"}, "nothing publishes /rgb/image; set color_topic .*/rgb/image_raw"),
        ({"info": "/camera_info"}, "set info_topic to one of: /rgb/camera_info"),
    ],
)
def test_a_missing_topic_lists_the_likely_ones(options, words):
    does = DRIVERS["azure"]
    with pytest.raises(InputError, match=words):
        find([does.color, does.depth], [does.info], **options)


def test_a_webcam_is_not_enough():
    with pytest.raises(InputError, match=r"no depth image topic.*/image_raw"):
        find(["/image_raw"], ["/camera_info"])
