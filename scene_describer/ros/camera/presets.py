"""What each camera driver publishes, and how it is started. The launch file imports this without pip."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from posixpath import commonpath


@dataclass(frozen=True)
class Driver:
    package: str
    entry: str
    """A launch file of the package, or an executable."""
    arguments: Mapping[str, bool | int | str] = field(default_factory=dict)
    namespace: str = ""

    @property
    def is_launch_file(self) -> bool:
        return self.entry.endswith((".py", ".yaml"))


@dataclass(frozen=True)
class Preset:
    color: str
    depth: str
    registration: str
    """How to make the driver register its depth."""
    driver: Driver | None
    other_colors: tuple[str, ...] = ()
    """What other versions or settings of the driver call the colour topic."""

    @property
    def namespace(self) -> str:
        """The part of its topics' names that users change."""
        return commonpath([self.color, self.depth]).rstrip("/")


_KINECT1_DRIVER = Driver("kinect_ros2", "kinect_ros2_node", {"depth_registration": True}, "kinect")
_KINECT1_ADVICE = "use the matlabbe/kinect_ros2 driver with depth_registration:=true"

PRESETS = {
    "kinect1": Preset(
        "/kinect/rgb/image_raw", "/kinect/depth_registered/image_raw", _KINECT1_ADVICE, _KINECT1_DRIVER
    ),
    "kinect1_unregistered": Preset(
        "/kinect/image_raw",
        "/kinect/depth/image_raw",
        _KINECT1_ADVICE,
        Driver("kinect_ros2", "kinect_ros2_node", namespace="kinect"),
    ),
    "kinect2": Preset(
        "/kinect2/qhd/image_color_rect",
        "/kinect2/qhd/image_depth_rect",
        "take colour and depth from the same size, such as /kinect2/qhd",
        Driver("kinect2_bridge", "kinect2_bridge_launch.yaml"),
    ),
    "azure": Preset(
        "/rgb/image_raw",
        "/depth_to_rgb/image_raw",
        "take the depth from /depth_to_rgb/image_raw",
        # Its launch file writes into its install directory and replaces the robot's description.
        Driver(
            "azure_kinect_ros_driver",
            "node",
            {"color_enabled": True, "color_resolution": "720P", "fps": 15},
        ),
    ),
    "femto_bolt": Preset(
        "/camera/color/image_raw",
        "/camera/depth/image_raw",
        "start the driver with depth_registration:=true",
        Driver("orbbec_camera", "femto_bolt.launch.py", {"depth_registration": True}),
    ),
    "femto_mega": Preset(
        "/camera/color/image_raw",
        "/camera/depth/image_raw",
        "start the driver with depth_registration:=true",
        Driver("orbbec_camera", "femto_mega.launch.py", {"depth_registration": True}),
    ),
    "realsense": Preset(
        "/camera/camera/color/image_raw",
        "/camera/camera/aligned_depth_to_color/image_raw",
        "start the driver with align_depth.enable:=true",
        Driver("realsense2_camera", "rs_launch.py", {"align_depth.enable": True, "enable_sync": True}),
    ),
    "xtion": Preset(
        "/camera/rgb/image_raw",
        "/camera/depth/image_raw",
        "set the driver's depth_registration parameter to true",
        Driver("openni2_camera", "camera_only.launch.py"),
    ),
    "zed": Preset(
        "/zed/zed_node/rgb/color/rect/image",
        "/zed/zed_node/depth/depth_registered",
        "take the colour from rgb/ or left/, to which the depth is registered",
        None,  # Its launch file has to be told the camera's model.
        ("/zed/zed_node/rgb/image_rect_color",),
    ),
    "oak": Preset(
        "/oak/rgb/image_raw",
        "/oak/stereo/image_raw",
        "set the driver's stereo.i_align_depth parameter to true",
        Driver("depthai_ros_driver", "camera.launch.py"),
        ("/oak/rgb/preview/image_raw",),
    ),
    "gazebo": Preset(
        "/rgbd_camera/image",
        "/rgbd_camera/depth_image",
        "use one rgbd_camera sensor, not a camera and a depth_camera",
        None,
    ),
}

PLAYER_TOPICS = {
    "color_topic": "player/color/image_raw",
    "depth_topic": "player/depth_registered/image_raw",
    "info_topic": "player/color/camera_info",
}
"""What the player publishes, by the parameter of rgbd_sync that takes it."""


def odometry_frame(namespace: str) -> str:
    """The fixed frame of a bare camera. Each namespace has its own, so two cameras do not clash."""
    return "_".join([*filter(None, namespace.split("/")), "odom"])
