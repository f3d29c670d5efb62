"""Sends corrupted messages to every input of every node."""

from dataclasses import dataclass
from random import Random
from typing import Any

from sensor_msgs.msg import Imu
from std_msgs.msg import String

from scene_describer import msg, srv
from scene_describer.research.benchmarks.live.corruption import corrupted
from scene_describer.research.benchmarks.live.rig import Rig
from scene_describer.ros.camera.frame_publisher import to_camera_messages
from scene_describer.ros.conversions.geometry import to_xyz
from scene_describer.ros.conversions.images import to_rgbd
from scene_describer.ros.runtime.base_node import LATCHED

_PAUSE = 0.03
"""Seconds between messages, so that they are read and not merely dropped by a full queue."""


@dataclass(frozen=True)
class Survival:
    refused: int
    internal_errors: int
    description: str
    """Of the next good frame."""


def _describe(rig: Rig) -> msg.Description:
    client = rig.observer.create_client(srv.Describe, "describe")
    rig.wait("the describe service", client.service_is_ready)
    reply = client.call_async(srv.Describe.Request())
    rig.wait("a description", reply.done)
    return reply.result().description


def _good_messages(rig: Rig) -> list[tuple[str, Any]]:
    scene, frame = rig.scene, rig.camera.first_frame
    return [
        ("rgbd", to_rgbd(frame, scene.header)),
        ("objects", scene),
        ("description", _describe(rig)),
        ("question", String(data="What is on the table?")),
        ("rgbd", to_rgbd(frame, scene.header, compress=True)),
        ("answer", msg.Answer(objects=scene.objects[:2])),
        ("utterance", msg.Utterance(text="There is a sofa.")),
        ("imu", Imu(header=scene.header, linear_acceleration=to_xyz((0, -9.8, 0)))),
    ]


def send_malformed(rig: Rig, count: int, seed: int = 0) -> Survival:
    """Raises InputError if a node dies. A third of the messages go to the camera's topics."""
    random, good = Random(seed), _good_messages(rig)
    publishers = {topic: rig.observer.create_publisher(type(one), topic, LATCHED) for topic, one in good}
    camera = to_camera_messages(rig.camera.first_frame)
    rig.wait("the subscriptions", lambda: all(one.get_subscription_count() for one in publishers.values()))
    rig.camera.shows = None
    for number in range(count):
        if number % 3:
            topic, message = random.choice(good)
            publishers[topic].publish(corrupted(message, random))
        else:
            spoiled = random.choice(camera)
            info, color, depth = (corrupted(one, random) if one is spoiled else one for one in camera)
            rig.camera.publisher.publish((info, color, depth))
        rig.spin(_PAUSE)
    for publisher in publishers.values():
        rig.observer.destroy_publisher(publisher)
    rig.camera.shows = "still"
    for _ in range(2):  # The language node may not have had the first yet.
        rig.wait_for_new_scene()
    text = _describe(rig).text
    rig.spin(1.0)
    return Survival(rig.counted("refused"), rig.counted("internal errors"), text)
