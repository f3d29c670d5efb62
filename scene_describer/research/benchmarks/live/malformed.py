"""Sends corrupted messages to every input of every node."""

from dataclasses import dataclass
from random import Random
from typing import Any

from sensor_msgs.msg import Imu
from std_msgs.msg import String

from scene_describer import msg, srv
from scene_describer.research.benchmarks.live.bench import Bench
from scene_describer.research.benchmarks.live.corruption import corrupted
from scene_describer.ros.camera.frame_publisher import to_camera_messages
from scene_describer.ros.conversions.geometry import to_xyz
from scene_describer.ros.conversions.images import to_rgbd
from scene_describer.ros.runtime.base_node import LATCHED

_PAUSE = 0.03
"""Seconds between messages, so that they are read and not merely dropped by a full queue."""


@dataclass(frozen=True)
class FuzzResult:
    refused: int
    internal_errors: int
    description: str
    """Of the next good frame."""


def _describe(bench: Bench) -> msg.Description:
    client = bench.observer.create_client(srv.Describe, "describe")
    bench.wait("the describe service", client.service_is_ready)
    reply = client.call_async(srv.Describe.Request())
    bench.wait("a description", reply.done)
    return reply.result().description


def _good_messages(bench: Bench) -> list[tuple[str, Any]]:
    scene, frame = bench.scene, bench.camera.first_frame
    return [
        ("rgbd", to_rgbd(frame, scene.header)),
        ("objects", scene),
        ("description", _describe(bench)),
        ("question", String(data="What is on the table?")),
        ("rgbd", to_rgbd(frame, scene.header, compress=True)),
        ("answer", msg.Answer(objects=scene.objects[:2])),
        ("utterance", msg.Utterance(text="There is a sofa.")),
        ("imu", Imu(header=scene.header, linear_acceleration=to_xyz((0, -9.8, 0)))),
    ]


def send_malformed(bench: Bench, count: int) -> FuzzResult:
    """Raises InputError if a node dies. A third of the messages go to the camera's topics."""
    random, good = Random(0), _good_messages(bench)
    publishers = {topic: bench.observer.create_publisher(type(one), topic, LATCHED) for topic, one in good}
    camera = to_camera_messages(bench.camera.first_frame)
    bench.wait("the subscriptions", lambda: all(one.get_subscription_count() for one in publishers.values()))
    bench.camera.clip = None
    for number in range(count):
        if number % 3:
            topic, message = random.choice(good)
            publishers[topic].publish(corrupted(message, random))
        else:
            spoiled = random.choice(camera)
            info, color, depth = (corrupted(one, random) if one is spoiled else one for one in camera)
            bench.camera.publisher.publish((info, color, depth))
        bench.spin(_PAUSE)
    for publisher in publishers.values():
        bench.observer.destroy_publisher(publisher)
    bench.camera.clip = "still"
    for _ in range(2):  # The language node may not have had the first yet.
        bench.wait_for_new_scene()
    text = _describe(bench).text
    bench.spin(1.0)
    return FuzzResult(bench.counted("refused"), bench.counted("internal errors"), text)
