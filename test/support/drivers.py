"""Publishers that behave as the camera drivers do. Each sees a red box 1.5 m away before a wall at 3 m."""

from array import array
from dataclasses import dataclass, replace

import cv2
import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from scene_describer.ros.conversions.geometry import to_time
from scene_describer.ros.conversions.images import to_compressed, to_image
from scene_describer.sensors.images import compress_color, compress_depth

RED, GREY = (200, 30, 20), (120, 120, 120)
_RATIONAL = (0.48, -2.6, 0.0007, -0.0003, 1.5, 0.36, -2.43, 1.43)


@dataclass(frozen=True)
class Behaviour:
    color: str
    depth: str
    info: str
    frame: str
    size: tuple = (640, 480)
    focal: float = 525.0
    encoding: str = "rgb8"
    depth_encoding: str = "16UC1"
    lens_model: str = "plumb_bob"
    lens: tuple = (0.0,) * 5
    queue: int = 1
    reliable: bool = True
    depth_lag: float = 0.0
    epoch: float | None = None
    """The first stamp, for a driver that does not use the system's clock."""
    color_unstamped: bool = False
    depth_frame: str | None = None
    depth_size: tuple | None = None
    depth_info: str = ""
    depth_focal: float = 0.0
    info_size: tuple | None = None
    row_padding: int = 0
    big_endian: bool = False


DRIVERS = {
    "azure": Behaviour(
        "/rgb/image_raw",
        "/depth_to_rgb/image_raw",
        "/rgb/camera_info",
        "rgb_camera_link",
        (1280, 720),
        607.0,
        "bgra8",
        lens_model="rational_polynomial",
        lens=_RATIONAL,
        depth_lag=0.004,
    ),
    "kinect2": Behaviour(
        "/kinect2/qhd/image_color_rect",
        "/kinect2/qhd/image_depth_rect",
        "/kinect2/qhd/camera_info",
        "kinect2_rgb_optical_frame",
        (960, 540),
        540.0,
        "bgr8",
        lens=(0.05, -0.06, 0.0, 0.0, 0.01),
        queue=5,
    ),
    "kinect1": Behaviour(
        "/kinect/rgb/image_raw",
        "/kinect/depth_registered/image_raw",
        "/kinect/rgb/camera_info",
        "kinect_rgb",
        queue=10,
        depth_lag=0.013,
    ),
    "kinect1_unregistered": Behaviour(
        "/kinect/image_raw",
        "/kinect/depth/image_raw",
        "/kinect/camera_info",
        "",
        focal=526.6,
        queue=10,
        color_unstamped=True,
        depth_frame="kinect_depth",
        depth_info="/kinect/depth/camera_info",
        depth_focal=587.0,
    ),
    "xtion": Behaviour(
        "/camera/rgb/image_raw",
        "/camera/depth/image_raw",
        "/camera/rgb/camera_info",
        "camera_rgb_optical_frame",
        depth_lag=0.016,
    ),
    "femto_bolt": Behaviour(
        "/camera/color/image_raw",
        "/camera/depth/image_raw",
        "/camera/color/camera_info",
        "camera_color_optical_frame",
        (1280, 720),
        750.0,
        lens=_RATIONAL,
        queue=10,
    ),
    "realsense": Behaviour(
        "/camera/camera/color/image_raw",
        "/camera/camera/aligned_depth_to_color/image_raw",
        "/camera/camera/color/camera_info",
        "camera_color_optical_frame",
        (848, 480),
        615.0,
        depth_lag=0.008,
    ),
    "zed": Behaviour(
        "/zed/zed_node/rgb/color/rect/image",
        "/zed/zed_node/depth/depth_registered",
        "/zed/zed_node/rgb/color/rect/camera_info",
        "zed_left_camera_frame_optical",
        (640, 360),
        265.0,
        "bgra8",
        "32FC1",
        queue=10,
    ),
    "oak": Behaviour(
        "/oak/rgb/image_raw",
        "/oak/stereo/image_raw",
        "/oak/rgb/camera_info",
        "oak_rgb_camera_optical_frame",
        (1280, 720),
        1030.0,
        "bgr8",
        queue=10,
        depth_info="/oak/stereo/camera_info",
        depth_focal=1030.0,
    ),
    "gazebo": Behaviour(
        "/rgbd_camera/image",
        "/rgbd_camera/depth_image",
        "/rgbd_camera/camera_info",
        "robot/link/rgbd_camera",
        (320, 240),
        277.0,
        depth_encoding="32FC1",
        queue=10,
        epoch=0.1,
    ),
}
DRIVERS["femto_mega"] = DRIVERS["femto_bolt"]
SMALL = replace(DRIVERS["kinect1"], size=(160, 120), focal=131.0)


def _box(size):
    return slice(size[1] // 4, size[1] // 2), slice(size[0] // 4, size[0] // 2)


class Driver:
    """Publishes at 10 Hz on the observer's node. `behaviour` may be replaced while it runs."""

    def __init__(self, world, behaviour):
        self.behaviour, self.sent = behaviour, 0
        self._node = node = world.observer
        reliability = ReliabilityPolicy.RELIABLE if behaviour.reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=behaviour.queue, reliability=reliability)
        self._publishers = {
            topic: node.create_publisher(CompressedImage if "compressed" in topic else kind, topic, qos)
            for topic, kind in [
                (behaviour.color, Image),
                (behaviour.depth, Image),
                (behaviour.info, CameraInfo),
                (behaviour.depth_info, CameraInfo),
            ]
            if topic
        }
        self.timer = node.create_timer(0.1, self._publish)

    def stop(self):
        self._node.destroy_timer(self.timer)
        for publisher in self._publishers.values():
            self._node.destroy_publisher(publisher)

    def _publish(self):
        does = self.behaviour
        now = (
            self._node.get_clock().now().nanoseconds / 1e9
            if does.epoch is None
            else does.epoch + self.sent / 10
        )
        self.sent += 1
        color = Header(stamp=to_time(0 if does.color_unstamped else now), frame_id=does.frame)
        depth = Header(stamp=to_time(now + does.depth_lag), frame_id=does.depth_frame or does.frame)
        self._publishers[does.info].publish(self._info(color, does.info_size or does.size, does.focal))
        if does.depth_info:
            info = self._info(depth, does.depth_size or does.size, does.depth_focal)
            self._publishers[does.depth_info].publish(info)
        self._publishers[does.color].publish(self._color(color))
        self._publishers[does.depth].publish(self._depth(depth))

    def _info(self, header, size, focal):
        cx, cy = (size[0] - 1) / 2, (size[1] - 1) / 2
        return CameraInfo(
            header=header,
            width=size[0],
            height=size[1],
            distortion_model=self.behaviour.lens_model,
            d=list(self.behaviour.lens),
            k=[focal, 0.0, cx, 0.0, focal, cy, 0.0, 0.0, 1.0],
            p=[focal, 0.0, cx, 0.0, 0.0, focal, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
        )

    def _color(self, header):
        does = self.behaviour
        pixels = np.full((*does.size[::-1], 3), GREY[0], np.uint8)
        pixels[_box(does.size)] = RED
        if "compressed" in does.color:
            return to_compressed(compress_color(pixels), header)
        conversion = {"bgr8": cv2.COLOR_RGB2BGR, "bgra8": cv2.COLOR_RGB2BGRA}.get(does.encoding)
        return self._image(cv2.cvtColor(pixels, conversion) if conversion else pixels, does.encoding, header)

    def _depth(self, header):
        does = self.behaviour
        size = does.depth_size or does.size
        metres = np.full(size[::-1], 3.0, np.float32)
        metres[_box(size)] = 1.5
        if does.depth_encoding == "32FC1":
            metres[:4], metres[4:8], metres[8:12] = np.inf, -np.inf, np.nan
            return self._image(metres, "32FC1", header)
        metres[:12] = 0
        if "compressed" in does.depth:
            return to_compressed(compress_depth(metres), header)
        return self._image((metres * 1000).astype(np.uint16), does.depth_encoding, header)

    def _image(self, pixels, encoding, header):
        does = self.behaviour
        image = to_image(pixels.byteswap() if does.big_endian else pixels, encoding, header)
        if does.row_padding:
            rows = np.frombuffer(image.data, np.uint8).reshape(image.height, -1)
            image.data = array(
                "B", np.pad(rows, [(0, 0), (0, does.row_padding)], constant_values=255).tobytes()
            )
        image.step, image.is_bigendian = image.step + does.row_padding, int(does.big_endian)
        return image
