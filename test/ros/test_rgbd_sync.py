"""The camera's node against publishers that behave, and misbehave, as real drivers do."""

import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import rclpy
from support.drivers import DRIVERS, RED, SMALL, Driver

from scene_describer import msg
from scene_describer.ros.camera.presets import PRESETS
from scene_describer.ros.conversions.images import from_rgbd
from scene_describer.ros.nodes.rgbd_sync import SyncNode

UNREGISTERED = DRIVERS["kinect1_unregistered"]


def next_rgbd(world, frames):
    frames.clear()
    world.until(lambda: frames)
    return frames[-1]


def connect(world, behaviour, **parameters):
    driver = Driver(world, behaviour)
    world.start(SyncNode, **parameters)
    return driver, world.collect(msg.Rgbd, "rgbd")


def assert_shows_the_box(message):
    frame = from_rgbd(message)
    height, width = frame.depth.shape
    assert frame.color[height * 3 // 8, width * 3 // 8].tolist() == pytest.approx(RED, abs=4)
    assert frame.depth[height * 3 // 8, width * 3 // 8] == pytest.approx(1.5)
    assert frame.depth[height * 3 // 4, width * 3 // 4] == pytest.approx(3.0)
    assert not frame.depth[:3].any()
    return frame


@pytest.mark.parametrize("name", sorted(PRESETS.keys() - {"kinect1_unregistered"}))
def test_each_preset_takes_its_drivers_images(world, name):
    does = DRIVERS[name]
    message = next_rgbd(world, connect(world, does, camera=name)[1])
    camera = assert_shows_the_box(message).camera
    assert camera.width == min(640, does.size[0])
    assert camera.fx / camera.width == pytest.approx(does.focal / does.size[0])
    # The Kinect v2's images are rectified, though its D is not zero. The Femto calls eight numbers plumb_bob.
    assert camera.distortion == (does.lens if name in ("azure", "femto_bolt", "femto_mega") else ())
    assert message.header.frame_id == (f"{does.frame}_optical" if name == "gazebo" else does.frame)


@pytest.mark.parametrize(
    "changes",
    [
        {"reliable": False},
        {"row_padding": 7, "big_endian": True, "depth_encoding": "mono16"},
        {"size": (320, 240), "focal": 262.0, "depth_size": (160, 120)},
        {"color": f"{SMALL.color}/compressed", "depth": f"{SMALL.depth}/compressedDepth"},
        {"color": "/head/rgb/image", "depth": "/head/depth/image", "info": "/head/rgb/camera_info"},
    ],
    ids=["best effort", "padded big-endian mono16", "smaller depth", "compressed", "no preset"],
)
def test_it_finds_and_reads_any_camera_unaided(world, changes):
    assert_shows_the_box(next_rgbd(world, connect(world, replace(SMALL, **changes))[1]))


def test_parameters_change_at_run_time(world):
    _, frames = connect(world, DRIVERS["xtion"])
    assert not next_rgbd(world, frames).compressed_color.data
    assert world.set("rgbd_sync", "compress", True).successful
    assert world.set("rgbd_sync", "max_width", 320).successful
    assert world.set("rgbd_sync", "rate", 4).successful
    world.spin(0.6)
    frames.clear()
    world.until(lambda: len(frames) == 4)
    assert not frames[0].color.data
    assert assert_shows_the_box(frames[0]).camera.width == 320
    assert from_rgbd(frames[-1]).stamp - from_rgbd(frames[0]).stamp > 0.55


def test_a_still_view_slows_to_the_still_rate(world):
    def gap():
        return from_rgbd(frames[-1]).stamp - from_rgbd(frames[-2]).stamp

    _, frames = connect(world, SMALL)
    assert world.set("rgbd_sync", "still_rate", 1).successful
    world.until(lambda: len(frames) > 3 and gap() > 0.9)
    assert world.set("rgbd_sync", "still_rate", 60).successful
    world.until(lambda: gap() < 0.5)
    assert_shows_the_box(frames[-1])


def test_unregistered_depth_is_refused_with_the_drivers_setting_and_then_registered(world):
    _, frames = connect(world, UNREGISTERED)
    assert "depth_registration:=true" in world.fault("rgbd_sync", "not registered")
    assert not frames

    assert world.set("rgbd_sync", "depth_to_color", [0.025, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]).successful
    message = next_rgbd(world, frames)
    # This driver gives its colour no stamp and no frame.
    assert message.header.stamp.sec > 0
    assert message.header.frame_id
    left_edge = 319.5 + 526.6 * ((160 - 319.5) / 587.0 + 0.025 / 1.5)
    assert np.flatnonzero(from_rgbd(message).depth[200] == 1.5)[0] == pytest.approx(left_edge, abs=2)


def test_it_recovers_from_a_late_camera_a_restart_a_new_resolution_and_a_looping_bag(world):
    world.start(SyncNode)
    frames = world.collect(msg.Rgbd, "rgbd")
    assert "start the camera's driver" in world.fault("rgbd_sync", "nothing publishes images")
    driver = Driver(world, SMALL)
    next_rgbd(world, frames)
    world.healthy("rgbd_sync")

    driver.stop()
    driver = Driver(world, replace(SMALL, reliable=False, size=(200, 150), epoch=500.0))
    world.until(lambda: frames[-1].color.width == 200)

    world.until(lambda: driver.sent > 15)
    driver.behaviour = replace(driver.behaviour, epoch=100.0)
    world.until(lambda: frames[-1].header.stamp.sec < 200)


def test_a_silent_camera_is_reported(world):
    driver, frames = connect(world, SMALL)
    next_rgbd(world, frames)
    driver.timer.cancel()
    assert SMALL.color in world.fault("rgbd_sync", "gone silent")


def test_a_qos_mismatch_is_named(world):
    connect(world, replace(SMALL, reliable=False), reliability="reliable")
    assert "set reliability to auto" in world.fault("rgbd_sync", "QoS mismatch")


def test_stamps_that_never_pair_are_reported_with_counts_and_skew(world):
    _, frames = connect(world, replace(SMALL, depth_lag=40.0))
    assert "colour is 40 s behind" in world.fault("rgbd_sync", "do not pair")
    values = world.observer.values("rgbd_sync")
    assert min(int(values["color messages"]), int(values["depth messages"])) > 5
    assert values["pairs"] == "0"

    world.set("rgbd_sync", "pair_by_arrival", True)
    assert_shows_the_box(next_rgbd(world, frames))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"focal": 0.0}, "calibrate the camera"),
        ({"info_size": (160, 90)}, "the calibration is for 160x90"),
        ({"depth_size": (120, 120)}, "not registered"),
        ({"depth_encoding": "8UC2"}, "16UC1"),
    ],
)
def test_bad_frames_are_refused_with_the_cause(world, changes, words):
    driver, frames = connect(world, replace(SMALL, **changes))
    world.fault("rgbd_sync", words)
    assert not frames
    driver.behaviour = SMALL
    assert_shows_the_box(next_rgbd(world, frames))


def test_it_reports_on_simulated_time_that_never_starts(world):
    world.start(SyncNode, use_sim_time=True)
    world.until(lambda: "rgbd_sync" in world.observer.statuses)
    assert world.observer.statuses["rgbd_sync"].message != "OK"


def test_stamps_on_two_clocks_are_paired_by_arrival_and_keep_ros_time(world):
    _, frames = connect(world, replace(SMALL, depth_lag=-1e9))
    assert assert_shows_the_box(next_rgbd(world, frames)).stamp > 1.5e9
    world.fault("rgbd_sync", "paired by arrival")


def test_depth_scale_gives_the_unit_and_an_impossible_one_is_named(world):
    _, frames = connect(world, SMALL, depth_scale=2000)
    assert from_rgbd(next_rgbd(world, frames)).depth.max() == pytest.approx(1.5)
    world.set("rgbd_sync", "depth_scale", 1)
    world.fault("rgbd_sync", "depth_scale:=1000")


@pytest.mark.parametrize("wanted", ["", "/camera/b/image"])
def test_depth_is_paired_with_the_colour_of_its_own_frame(world, wanted):
    """The names would pair them wrongly: the first colour with the first depth."""
    for name, number, focal in (("a", 2, 140.0), ("b", 1, 120.0)):
        color, depth = f"/camera/{name}", f"/depth_registered/d{number}"
        names = (f"{color}/image", f"{depth}/image", f"{color}/camera_info", f"{name}_fisheye")
        more = {"depth_info": f"{depth}/camera_info", "depth_focal": focal}
        Driver(world, type(SMALL)(*names, SMALL.size, focal, **more))
    world.start(SyncNode, color_topic=wanted)
    world.until(lambda: "frames" in world.observer.values("rgbd_sync"))
    values = world.observer.values("rgbd_sync")
    expected = (
        ("/camera/b/image", "/depth_registered/d1/image")
        if wanted
        else ("/camera/a/image", "/depth_registered/d2/image")
    )
    assert (values["color topic"], values["depth topic"]) == expected


def test_depth_is_cut_to_a_square_preview(world):
    preview = {
        "color": "/oak/rgb/preview/image_raw",
        "info": "/oak/rgb/preview/camera_info",
        "size": (120, 120),
    }
    does = replace(DRIVERS["oak"], **preview, focal=131.0, depth_size=(160, 120), depth_focal=131.0)
    depth = from_rgbd(next_rgbd(world, connect(world, does)[1])).depth
    assert np.flatnonzero(depth[45] == 1.5)[[0, -1]] == pytest.approx((40 - 20, 79 - 20), abs=1)


@pytest.mark.parametrize(
    ("frame", "node", "axes", "expected"),
    [
        ("robot/link/camera", "driver", "auto", "robot/link/camera_optical"),
        ("camera_link", "ros_gz_bridge", "auto", "camera_link_optical"),
        ("camera_link", "driver", "x_forward", "camera_link_optical"),
        ("camera_link", "ros_gz_bridge", "optical", "camera_link"),
        ("camera_optical", "ros_gz_bridge", "auto", "camera_optical"),
    ],
)
def test_gazebos_axes_are_corrected_under_any_topic_names(world, frame, node, axes, expected):
    publisher = rclpy.create_node(node)
    world.observer.node_executor.add_node(publisher)
    Driver(SimpleNamespace(observer=publisher), replace(SMALL, frame=frame))
    world.start(SyncNode, frame_axes=axes)
    assert next_rgbd(world, world.collect(msg.Rgbd, "rgbd")).header.frame_id == expected


def test_the_depths_camera_info_is_subscribed_to_as_the_azure_driver_needs(world):
    does = replace(SMALL, depth=f"{SMALL.depth}/compressedDepth", depth_focal=SMALL.focal)
    does = replace(does, depth_info="/kinect/depth_registered/camera_info")
    next_rgbd(world, connect(world, does)[1])
    world.spin(0.6)
    assert world.observer.count_subscribers(does.depth_info) == 1


def test_a_destroyed_subscription_takes_no_message_that_was_queued(world):
    node = world.start(SyncNode)
    subscription = node.listen(msg.Rgbd, "anything", print, 1)
    assert node.destroy_subscription(subscription)
    assert not subscription.callback_group.beginning_execution(subscription)


# Fast DDS keeps the server's address for the life of a process, so the client is a process of its own.
DISCOVERY_CLIENT = """
from support.drivers import SMALL, Driver
from support.ros_world import World
from scene_describer import msg
from scene_describer.ros.tools.observer import observing
from scene_describer.ros.tools.processes import NodeProcesses

with observing("test") as observer, NodeProcesses(observer.get_namespace()) as nodes:
    world = World(observer)
    Driver(world, SMALL)
    frames = world.collect(msg.Rgbd, "rgbd")
    nodes.start("rgbd_sync")
    world.fault("rgbd_sync", "A Discovery Server hides topics")
    world.set("rgbd_sync", "camera", "kinect1")
    world.until(lambda: frames)
"""


@pytest.mark.skipif(not shutil.which("fast-discovery-server"), reason="Fast DDS's tools are not installed")
def test_named_topics_are_found_through_a_discovery_server(monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen(["fast-discovery-server", "-i", "0", "-l", "127.0.0.1", "-p", str(port)]) as server:
        monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"127.0.0.1:{port}")
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")
        try:
            assert subprocess.run([sys.executable, "-c", DISCOVERY_CLIENT], check=False).returncode == 0
        finally:
            server.kill()
