"""The wiring of the perception node, with a stand-in parser. test_system.py runs the real one."""

import time
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import Imu
from std_srvs.srv import Trigger
from support.drivers import SMALL, Driver
from support.rooms import scene_of, thing

from scene_describer import msg, srv
from scene_describer.core.errors import InputError
from scene_describer.core.scene import View
from scene_describer.mapping.tracker import Tracker
from scene_describer.ros import memory_file
from scene_describer.ros.camera.presets import odometry_frame
from scene_describer.ros.conversions.geometry import from_pose, from_xyz, to_pose, to_seconds, to_xyz
from scene_describer.ros.nodes import perception
from scene_describer.ros.nodes.perception import PerceptionNode
from scene_describer.ros.nodes.rgbd_sync import SyncNode
from scene_describer.ros.runtime import health

BOX = thing(0, "box", -0.23, 1.6, (0.46, 0.2, 0.34), bottom=1.3, box2d=(40, 30, 40, 30))
OPTICAL_IN_MAP = np.array([[0, 0, 1, 4], [-1, 0, 0, 5], [0, -1, 0, 1.2], [0, 0, 0, 1]], dtype=float)


class Parser:
    def __init__(self):
        self.frames, self.seconds, self.view = [], 0.0, View.CLEAR

    def __call__(self, frame):
        self.frames.append(frame)
        time.sleep(self.seconds)
        return scene_of(BOX, image_size=SMALL.size, stamp=frame.stamp, view=self.view)


@pytest.fixture
def parser():
    return Parser()


@pytest.fixture
def scenes(world):
    Driver(world, SMALL)
    world.start(SyncNode)
    return world.collect(msg.Scene, "objects")


def next_scene(world, scenes):
    scenes.clear()
    world.until(lambda: len(scenes) >= 2)  # The first may have been under way.
    return scenes[-1]


def broadcast(world, parent, child, pose):
    tf2_ros = pytest.importorskip("tf2_ros", reason="tf2_ros comes only with a stock ROS")
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id = parent
    link.transform.translation, link.transform.rotation = to_xyz(pose[:3, 3]), to_pose(pose).orientation
    tf2_ros.StaticTransformBroadcaster(world.observer).sendTransform(link)


def test_a_bare_camera_gets_a_level_fixed_frame_on_the_floor(world, scenes, parser):
    world.start(PerceptionNode, lambda _: parser)
    scene = next_scene(world, scenes)
    assert (scene.header.frame_id, scene.fixed_frame) == (SMALL.frame, odometry_frame(world.namespace))
    assert [one.name for one in scene.objects] == ["box"]
    pose = from_pose(scene.camera_pose[0])
    assert pose[:3, :3] @ from_xyz(scene.up) == pytest.approx((0, 0, 1), abs=1e-6)
    assert pose[:3, 2] == pytest.approx((1, 0, 0), abs=1e-6)
    assert pose[:3, 3] == pytest.approx((0, 0, scene.camera_height), abs=1e-6)


def test_a_slow_parser_skips_to_the_newest_frame(world, scenes, parser):
    parser.seconds = 0.5
    world.start(PerceptionNode, lambda _: parser, skip_still_frames=False, every_frame=True)
    world.until(lambda: len(scenes) >= 4)
    assert np.diff([to_seconds(scene.header.stamp) for scene in scenes]).mean() > 0.3


def test_scenes_go_on_while_a_keyframe_is_parsed_and_stamps_never_run_backwards(world, scenes, parser):
    parsing, finish = Event(), Event()

    def parse(frame):
        if parser.frames:
            parsing.set()
            finish.wait(60)
        return parser(frame)

    extras = world.collect(msg.Surroundings, "surroundings")
    world.start(PerceptionNode, lambda _: parse, skip_still_frames=False)
    world.until(lambda: parsing.is_set() and extras)
    before = len(scenes)
    world.until(lambda: len(scenes) > before + 3)
    assert (len(parser.frames), [one.name for one in scenes[-1].objects]) == (1, ["box"])
    finish.set()
    world.until(lambda: len(extras) > 1)
    assert to_seconds(extras[1].header.stamp) > parser.frames[1].stamp
    assert np.diff([to_seconds(scene.header.stamp) for scene in scenes]).min() >= 0


def test_scenes_go_on_while_the_map_takes_a_keyframe_in(world, scenes, parser, monkeypatch):
    busy, finish, update = Event(), Event(), Tracker.update

    def slow_update(*arguments):
        if len(scenes) > 2:
            busy.set()
            finish.wait(60)
        return update(*arguments)

    monkeypatch.setattr(Tracker, "update", slow_update)
    world.start(PerceptionNode, lambda _: parser, skip_still_frames=False)
    world.until(busy.is_set)
    before = scenes[-1]
    after = next_scene(world, scenes)
    finish.set()
    assert to_seconds(after.header.stamp) > to_seconds(before.header.stamp)
    assert [one.id for one in after.objects] == [one.id for one in before.objects] != []


def test_the_map_is_not_published_as_fresh_while_the_parser_fails(world, scenes, parser):
    world.start(
        PerceptionNode, lambda _: lambda frame: 1 / 0 if scenes else parser(frame), skip_still_frames=False
    )
    world.fault("perception", "ZeroDivisionError")
    failed_at = time.time()
    world.spin(0.6)
    assert to_seconds(scenes[-1].header.stamp) < failed_at


def test_a_still_view_is_parsed_only_now_and_then(world, scenes, parser):
    world.start(PerceptionNode, lambda _: parser)
    world.until(lambda: scenes and time.time() - to_seconds(scenes[-1].header.stamp) > 1.0)
    assert not world.observer.fault("rgbd_sync")


def test_memory_is_saved_cleared_loaded_and_kept_across_a_restart(world, scenes, parser, tmp_path):
    file = tmp_path / "memory.npz"
    node = world.start(
        PerceptionNode, lambda _: parser, memory_file=str(file), skip_still_frames=False, rate=10
    )
    world.until(lambda: len(scenes) > 5)
    first = scenes[-1].objects[0].id
    assert world.call(srv.MemoryFile, "save_memory", path=str(tmp_path / "copy")).success

    assert world.call(Trigger, "clear_memory").success
    second = next_scene(world, scenes).objects[0].id
    assert second != first
    assert world.call(srv.MemoryFile, "load_memory", path=str(tmp_path / "copy")).success
    assert next_scene(world, scenes).objects[0].id == first
    refusal = world.call(srv.MemoryFile, "load_memory", path=str(tmp_path / "absent"))
    assert not refusal.success
    assert "absent" in refusal.message

    world.call(Trigger, "clear_memory")
    scenes.clear()
    world.until(lambda: len(scenes) > 5)
    third = scenes[-1].objects[0].id
    world.stop(node)
    world.start(PerceptionNode, lambda _: parser, memory_file=str(file))
    assert next_scene(world, scenes).objects[0].id == third != first


def test_a_broken_memory_file_is_reported_and_not_overwritten(world, parser, tmp_path):
    file = tmp_path / "memory.npz"
    file.write_text("precious")
    node = world.start(PerceptionNode, lambda _: parser, memory_file=str(file))
    world.fault("perception", "left as it is")
    with pytest.raises(InputError, match="the memory was not saved"):
        world.stop(node)
    assert file.read_text() == "precious"


def test_the_memory_is_saved_without_frames_and_by_one_node_only(world, parser, tmp_path, monkeypatch):
    monkeypatch.setattr(memory_file, "_SAVE_PERIOD_SECONDS", 0.1)
    file = tmp_path / "shared.memory"
    first = world.start(PerceptionNode, lambda _: parser, namespace="first", memory_file=str(file))
    second = world.start(PerceptionNode, lambda _: parser, memory_file=str(file))
    world.until(file.exists)
    world.fault("perception", "in use by another node")
    assert "in use" in world.call(srv.MemoryFile, "save_memory", path=str(file)).message
    world.stop(first)
    with pytest.raises(InputError, match=r"not saved.*in use"):
        world.stop(second)
    assert list(tmp_path.iterdir()) == [file]


def test_a_node_that_publishes_nothing_is_never_ok(world, scenes, parser, monkeypatch):
    monkeypatch.setattr(health, "_FAULT_LIFETIME", 0.0)
    loaded, reports = Event(), world.collect(DiagnosticArray, "/diagnostics")

    def levels():
        return [one.level for report in reports for one in report.status if one.name.endswith("perception")]

    world.start(PerceptionNode, lambda _: loaded.wait() and (lambda frame: 1 / 0))
    world.until(levels)
    loaded.set()
    world.fault("perception", "ZeroDivisionError")
    world.spin(1.2)
    assert DiagnosticStatus.OK not in levels()


def test_models_that_fail_to_load_are_reported_and_tried_again(world, scenes, parser, monkeypatch):
    monkeypatch.setattr(perception, "_RETRY_SECONDS", 0.1)
    obstacles = [InputError("cannot download")]

    def load(_):
        if obstacles:
            raise obstacles[0]
        return parser

    world.start(PerceptionNode, load)
    world.fault("perception", "cannot download")
    obstacles.clear()
    next_scene(world, scenes)


def test_a_dark_view_is_reported(world, scenes, parser):
    parser.view = View.DARK
    world.start(PerceptionNode, lambda _: parser)
    world.fault("perception", "turn on a light")


def test_a_missing_transform_is_reported_and_objects_go_on(world, scenes, parser):
    world.start(PerceptionNode, lambda _: parser, fixed_frame="map")
    assert "leave fixed_frame empty" in world.fault("perception", "no transform from 'kinect_rgb' to 'map'")
    scene = next_scene(world, scenes)
    assert scene.objects
    assert not scene.camera_pose


def test_tf_gives_the_pose_and_up_once_it_is_free_of_nan(world, scenes, parser):
    broken = OPTICAL_IN_MAP.copy()
    broken[0, 3] = np.nan
    broadcast(world, "map", SMALL.frame, broken)
    world.start(PerceptionNode, lambda _: parser, fixed_frame="map", skip_still_frames=False)
    assert not next_scene(world, scenes).camera_pose
    broadcast(world, "map", SMALL.frame, OPTICAL_IN_MAP)
    world.until(lambda: scenes[-1].camera_pose)
    assert from_pose(scenes[-1].camera_pose[0]) == pytest.approx(OPTICAL_IN_MAP)
    assert parser.frames[-1].up_hint == pytest.approx((0, -1, 0))


def test_odometry_is_published_below_the_cameras_frame(world, scenes, parser):
    tf2_ros = pytest.importorskip("tf2_ros", reason="tf2_ros comes only with a stock ROS")
    from scene_describer.ros.runtime.transforms import TransformReader

    reader = TransformReader(world.observer)
    links = world.collect(tf2_ros.TFMessage, "/tf")
    world.start(PerceptionNode, lambda _: parser)
    scene = next_scene(world, scenes)
    world.until(lambda: len(links) > 1)
    assert links[0].transforms[0].header.frame_id == SMALL.frame
    assert reader.lookup(scene.fixed_frame, SMALL.frame) == pytest.approx(from_pose(scene.camera_pose[0]))


@pytest.mark.parametrize("frame", [SMALL.frame, "imu_link"])
def test_an_imu_at_rest_gives_the_up_hint(world, scenes, parser, frame):
    turn = np.eye(4) if frame == SMALL.frame else np.linalg.inv(OPTICAL_IN_MAP)
    if frame != SMALL.frame:
        broadcast(world, SMALL.frame, frame, turn)
    reading = Imu(linear_acceleration=to_xyz(turn[:3, :3].T @ (0, -9.8 * 0.8, -9.8 * 0.6)))
    reading.header.frame_id = frame
    imu = world.observer.create_publisher(Imu, "/kinect/imu", 1)
    world.observer.create_timer(0.02, lambda: imu.publish(reading))
    world.start(PerceptionNode, lambda _: parser, skip_still_frames=False)
    world.until(lambda: parser.frames and parser.frames[-1].up_hint)
    assert parser.frames[-1].up_hint == pytest.approx((0, -0.8, -0.6))

    reading.linear_acceleration.x = 9.0
    world.until(lambda: parser.frames[-1].up_hint != pytest.approx((0, -0.8, -0.6)))


def test_detections_are_published_as_vision_msgs(world, scenes, parser):
    messages = pytest.importorskip("vision_msgs.msg", reason="vision_msgs comes only with a stock ROS")
    world.start(PerceptionNode, lambda _: parser)
    detections = world.collect(messages.Detection3DArray, "detections")
    world.until(lambda: detections and scenes)
    (found,) = detections[-1].detections
    assert (found.id, found.results[0].hypothesis.class_id) == (str(scenes[-1].objects[0].id), "box")
    assert from_xyz(found.bbox.size) == pytest.approx(BOX.cuboid.size, abs=0.05)
    assert found.header.frame_id == SMALL.frame


def test_the_map_is_published_in_the_fixed_frame(world, scenes, parser):
    grids, extras = world.collect(OccupancyGrid, "occupancy"), world.collect(msg.Surroundings, "surroundings")
    world.start(PerceptionNode, lambda _: parser)
    world.until(lambda: grids and scenes and extras)
    assert extras[-1].header.frame_id == scenes[-1].fixed_frame
    assert (grids[-1].header.frame_id, len(extras[-1].space)) == (scenes[-1].fixed_frame, 1)
    assert set(grids[-1].data) == {-1, 100}  # It faces a wall, and sees no floor.


def test_remembered_objects_are_published_in_the_fixed_frame(world, scenes, parser):
    messages = pytest.importorskip("vision_msgs.msg", reason="vision_msgs comes only with a stock ROS")
    mapped = world.collect(messages.Detection3DArray, "map_objects")
    world.start(PerceptionNode, lambda _: parser)
    world.until(lambda: mapped and mapped[-1].detections and scenes)
    (found,) = mapped[-1].detections
    assert (found.header.frame_id, found.id) == (scenes[-1].fixed_frame, str(scenes[-1].objects[0].id))
    assert from_xyz(found.bbox.center.position) == pytest.approx((1.6, 0.23, 1.47), abs=0.05)


def test_each_object_can_have_a_tf_frame(world, scenes, parser):
    tf2_ros = pytest.importorskip("tf2_ros", reason="tf2_ros comes only with a stock ROS")
    messages = world.collect(tf2_ros.TFMessage, "/tf")
    world.start(PerceptionNode, lambda _: parser, object_frames=True)

    def links():
        return [link for one in messages for link in one.transforms if "_object_" in link.child_frame_id]

    world.until(lambda: links() and scenes)
    assert links()[-1].header.frame_id == scenes[-1].fixed_frame
    assert from_xyz(links()[-1].transform.translation) == pytest.approx((1.6, 0.23, 1.47), abs=0.05)


def test_depth_is_registered_through_tf(world):
    beside = np.eye(4)
    beside[0, 3] = 0.1
    broadcast(world, SMALL.frame, "depth", beside)
    Driver(
        world,
        replace(
            SMALL,
            depth="/kinect/depth/raw",
            depth_frame="depth",
            depth_focal=150.0,
            depth_info="/kinect/depth/camera_info",
        ),
    )
    world.start(SyncNode)
    frames = world.collect(msg.Rgbd, "rgbd")
    world.until(lambda: frames)
    row = np.frombuffer(frames[0].depth.data, np.uint16).reshape(120, 160)[50]
    assert np.flatnonzero(row == 1500)[0] == pytest.approx(79.5 + 131 * (-39.5 / 150 + 0.1 / 1.5), abs=2)


def test_two_cameras_run_in_two_namespaces(world):
    sizes, scenes = {"left": (160, 120), "right": (200, 150)}, {}
    for side, size in sizes.items():
        topics = {part: f"/{side}{getattr(SMALL, part)}" for part in ("color", "depth", "info")}
        Driver(world, replace(SMALL, size=size, frame=f"{side}_optical", **topics))
        world.start(SyncNode, namespace=side, color_topic=topics["color"])
        world.start(PerceptionNode, lambda _: Parser(), namespace=side)
        scenes[side] = world.collect(msg.Scene, f"/{side}/objects")
    world.until(lambda: all(len(received) > 1 for received in scenes.values()))
    for side, received in scenes.items():
        frames = {(scene.header.frame_id, scene.fixed_frame) for scene in received}
        assert frames == {(f"{side}_optical", f"{side}_odom")}
