"""Names and detections between the nodes, with stand-ins for the parser and for SigLIP."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future
from std_msgs.msg import Header
from support.drivers import SMALL, Driver
from support.painted_things import PaintSiglip
from support.rooms import scene_of, thing

from scene_describer import msg, srv
from scene_describer.perception.naming import embedder
from scene_describer.ros.nodes.language import LanguageNode
from scene_describer.ros.nodes.perception import PerceptionNode
from scene_describer.ros.nodes.rgbd_sync import SyncNode

THING = thing(0, "object", -0.23, 1.53, (0.12, 0.1, 0.1), bottom=1.3, box2d=(40, 30, 40, 30))


class SeesTheremins(PaintSiglip):
    def encode_image(self, image):
        image[:] = (150, 20, 220)
        return super().encode_image(image)


@pytest.fixture
def frames():
    return []


@pytest.fixture
def start(world, frames):
    def start(item=THING, **parameters):
        def parse(frame):
            frames.append(frame)
            return scene_of(item, image_size=SMALL.size, stamp=frame.stamp)

        Driver(world, SMALL)
        world.start(SyncNode)
        start.node = world.start(PerceptionNode, lambda _: parse, skip_still_frames=False, **parameters)
        return world.collect(msg.Scene, "objects")

    return start


def until_named(world, scenes, name):
    scenes.clear()
    world.until(lambda: scenes and [one.name for one in scenes[-1].objects] == [name])
    return scenes[-1].objects[0]


def test_names_are_listed_taught_and_forgotten_while_the_nodes_run(world, start, monkeypatch):
    monkeypatch.setattr(embedder, "Siglip", SeesTheremins().load)
    scenes = start(replace(THING, name="stool", label="stool"))
    world.start(LanguageNode, mode="on_request")
    until_named(world, scenes, "stool")
    assert not world.set("perception", "own_names", ["x" * 99]).successful
    assert world.set("perception", "own_names", ["theremin"]).successful
    item = until_named(world, scenes, "theremin")
    assert "no object 99" in world.call(srv.Teach, "teach", name="Wobbly", object_id=99).message
    assert world.call(srv.Teach, "teach", name="wobbly", object_id=item.id).success
    until_named(world, scenes, "wobbly")
    until_named(world, scenes, "wobbly")
    assert [one.id for one in world.call(srv.Ask, "ask", question="is there a stool?").answer.objects] == [
        item.id
    ]
    assert world.call(srv.Forget, "forget", name="wobbly").success
    until_named(world, scenes, "theremin")


def test_the_language_node_has_a_new_word_looked_up(world, start, monkeypatch):
    monkeypatch.setattr(embedder, "Siglip", SeesTheremins().load)
    scenes = start()
    world.start(LanguageNode, mode="on_request")
    world.until(lambda: scenes and world.call(srv.LookUp, "look_up", phrase="theremin").objects)
    assert list(world.call(srv.LookUp, "look_up", phrase="theremin").objects) == [scenes[-1].objects[0].id]
    # The language node waits for the reply, so here, as on a robot, the two cannot share an executor.
    world.observer.node_executor.remove_node(start.node)
    (executor := SingleThreadedExecutor()).add_node(start.node)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(executor.spin_until_future_complete, asked := Future())
        try:
            answer = world.call(srv.Ask, "ask", question="where is the theremin?").answer
        finally:
            asked.set_result(None)
    executor.remove_node(start.node)
    assert [one.id for one in answer.objects] == [scenes[-1].objects[0].id]


def test_without_the_model_objects_go_on_and_the_diagnostics_say_why(world, start, tmp_path):
    scenes = start(own_names_model=str(tmp_path))
    assert "has no config.json" in world.fault("perception", "small things get no names")
    until_named(world, scenes, "object")


def test_detections_join_the_frame_whose_stamp_they_bear(world, start, frames):
    vision = pytest.importorskip("vision_msgs.msg", reason="vision_msgs comes only with a stock ROS")
    start(detector_topic="/found", detector_classes=["person", "pallet"], detector_image_width=320)
    world.fault("perception", "start the detector")
    found = vision.Detection2D(results=[vision.ObjectHypothesisWithPose()])
    found.results[0].hypothesis.class_id, found.results[0].hypothesis.score = "1", 0.9
    found.bbox.center.position.x, found.bbox.center.position.y = 60.0, 45.0
    found.bbox.size_x, found.bbox.size_y = 40.0, 30.0
    publisher, images = world.publisher(vision.Detection2DArray, "/found"), world.collect(msg.Rgbd, "rgbd")
    world.until(lambda: len(images) > 2)
    stamp = images[-2].header.stamp
    publisher.publish(vision.Detection2DArray(header=Header(stamp=stamp), detections=[found]))
    world.until(lambda: any(frame.detections for frame in frames))
    frame = next(frame for frame in frames if frame.detections)
    assert frame.stamp == pytest.approx(stamp.sec + stamp.nanosec / 1e9, abs=0.05)
    assert (frame.detections[0].name, frame.detections[0].box2d) == ("pallet", (20, 15, 20, 15))
