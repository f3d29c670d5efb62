"""Publishes frames on the player's topics, as a camera driver would."""

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from scene_describer.core.frame import Frame
from scene_describer.ros.camera.presets import PLAYER_TOPICS
from scene_describer.ros.conversions.images import to_image, to_info
from scene_describer.sensors.images import to_millimetres

CameraMessages = tuple[CameraInfo, Image, Image]


def to_camera_messages(frame: Frame) -> CameraMessages:
    header = Header(frame_id="player_optical_frame")
    return (
        to_info(frame.camera, header),
        to_image(frame.color, "rgb8", header),
        to_image(to_millimetres(frame.depth), "16UC1", header),
    )


class FramePublisher:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._publishers = [
            node.create_publisher(kind, PLAYER_TOPICS[name], 2)
            for kind, name in ((CameraInfo, "info_topic"), (Image, "color_topic"), (Image, "depth_topic"))
        ]

    def publish(self, messages: CameraMessages) -> None:
        """Stamps them with the present."""
        now = self._clock.now().to_msg()
        for publisher, message in zip(self._publishers, messages, strict=True):
            message.header.stamp = now
            publisher.publish(message)
