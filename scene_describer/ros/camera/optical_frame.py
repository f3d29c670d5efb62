"""A frame with optical axes, also where a simulator labels its images with one whose x is forward."""

import re

from std_msgs.msg import Header

from scene_describer.core.poses import OPTICAL_TO_X_FORWARD
from scene_describer.ros.camera.discovery import CameraTopics
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.runtime.transforms import TransformWriter

FRAME_AXES = ("auto", "optical", "x_forward")
_GAZEBO_NODE = re.compile(r"(^|_)(gz|ign|gazebo)(_|$)|^parameter_bridge|^image_bridge")
_GAZEBO_FRAME = re.compile(r".+(/|::).+(/|::).+")  # Model, link and sensor.


class OpticalFrame:
    def __init__(self, node: BaseNode) -> None:
        self._node, self._transforms = node, TransformWriter(node, static=True)
        self._decided: tuple[object, ...] = ()
        self._x_forward = False

    def of(self, image: Header, topics: CameraTopics) -> Header:
        frame, axes = image.frame_id or "camera_optical_frame", self._node.settings.frame_axes
        if self._decided != (frame, axes, topics):
            self._decided = (frame, axes, topics)
            guessed = axes == "auto" and "optical" not in frame and self._is_gazebo(frame, topics)
            self._x_forward = guessed or axes == "x_forward"
            if self._x_forward:
                self._node.get_logger().info(f"Taking {frame} to have x forward; frame_axes overrides that")
                parent = Header(stamp=image.stamp, frame_id=frame)
                self._transforms.send(parent, f"{frame}_optical", OPTICAL_TO_X_FORWARD)
        return Header(stamp=image.stamp, frame_id=f"{frame}_optical" if self._x_forward else frame)

    def _is_gazebo(self, frame: str, topics: CameraTopics) -> bool:
        publishers = self._node.get_publishers_info_by_topic(topics.color)
        bridged = any(_GAZEBO_NODE.search(publisher.node_name) for publisher in publishers)
        return bridged or topics.preset == "gazebo" or bool(_GAZEBO_FRAME.fullmatch(frame))
