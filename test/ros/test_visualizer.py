from dataclasses import replace

import numpy as np
import pytest
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from support.rooms import bedroom
from visualization_msgs.msg import Marker, MarkerArray

from scene_describer import msg
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.ros.conversions.geometry import from_xyz
from scene_describer.ros.conversions.images import to_rgbd
from scene_describer.ros.conversions.scenes import to_object, to_scene
from scene_describer.ros.nodes.visualizer import VisualizerNode
from scene_describer.ros.runtime.base_node import LATCHED, NEWEST
from scene_describer.sensors.images import decode_color

HEADER = Header(frame_id="camera")


def named(array, namespace):
    return [marker for marker in array.markers if marker.ns == namespace]


def test_markers_show_cuboids_names_spoken_relations_and_answers(world):
    world.start(VisualizerNode, highlight_time=0.3)
    arrays = world.collect(MarkerArray, "markers", LATCHED)
    objects = world.publisher(msg.Scene, "objects")
    pose, room = np.eye(4), bedroom()
    pose[0, 3] = 7
    objects.publish(to_scene(replace(room, camera_pose=pose), HEADER, "map"))
    relation = msg.Relation(source=5, relation="on-top-of", target=4)
    world.publisher(msg.Description, "description").publish(msg.Description(relations=[relation]))
    world.until(lambda: arrays and named(arrays[-1], "relations"))
    assert [marker.text for marker in named(arrays[-1], "names")] == [one.name for one in room.objects]
    assert [marker.text for marker in named(arrays[-1], "relation_names")] == ["on-top-of"]
    edges = np.array([from_xyz(point) for point in named(arrays[-1], "cuboids")[0].points])
    assert len(edges) == 24
    assert edges.mean(axis=0) == pytest.approx(np.add(room.objects[0].cuboid.center, (7, 0, 0)))

    world.publisher(msg.Answer, "answer").publish(msg.Answer(objects=[to_object(room.objects[4])]))
    world.until(lambda: named(arrays[-1], "highlight"))
    assert from_xyz(named(arrays[-1], "highlight")[0].scale) == pytest.approx(room.objects[4].cuboid.size)
    world.until(lambda: not named(arrays[-1], "highlight"))

    # The lamp goes while the pose is lost.
    objects.publish(to_scene(replace(room, objects=room.objects[:4]), HEADER, "map"))
    world.until(lambda: len(named(arrays[-1], "cuboids")) == 4)
    assert not named(arrays[-1], "relations")
    assert arrays[-1].markers[0].action == Marker.DELETEALL
    assert {(one.header.frame_id, one.lifetime.sec, one.lifetime.nanosec) for one in arrays[-1].markers} == {
        ("map", 0, 0)
    }


def test_frames_are_taken_only_while_someone_watches_the_overlay(world):
    world.start(VisualizerNode)
    rgbd = world.observer.create_publisher(msg.Rgbd, "rgbd", NEWEST)
    world.healthy("visualizer")
    assert not rgbd.get_subscription_count()

    overlays = world.collect(Image, "overlay", LATCHED)
    world.until(rgbd.get_subscription_count)
    black = Frame(
        np.zeros((480, 640, 3), np.uint8),
        np.ones((480, 640), np.float32),
        Camera(640, 480, 520, 520, 320, 240),
    )
    rgbd.publish(to_rgbd(black, HEADER))
    world.publisher(msg.Scene, "objects").publish(to_scene(bedroom(), HEADER))
    world.until(lambda: overlays)
    assert 0.005 < decode_color(overlays[0]).any(axis=-1).mean() < 0.2
