"""How data sets and capture tools arrange a recording's files. The first row that fits a folder is taken."""

from dataclasses import dataclass

from scene_describer.core.camera import Camera
from scene_describer.core.poses import rigid_transform
from scene_describer.sensors.registration import DepthSensor
from scene_describer.sensors.rigs import Calibration, fixed_calibration

TUM_DEPTH_SCALE = 5000.0
OWN_CALIBRATIONS = ("camera.yaml", "camera.yml", "calibration.json")
"""In any layout, one of these comes before the layout's own file."""


@dataclass(frozen=True)
class Layout:
    """In its paths, `*` stands for the frame's number."""

    name: str
    color: str
    depth: str
    calibrations: tuple[str, ...] = ()
    poses: tuple[str, ...] = ()
    usual_calibration: Calibration | None = None
    """Of the data set's camera. A layout without one fits only if one of its `calibrations` exists."""
    depth_scale: float | None = None
    fps: float = 30.0
    """Zero for stills."""


def _pinhole(width: int, height: int, focal: float) -> Camera:
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


# The depth of 7-Scenes is not registered. Its users take this calibration of another Kinect, by LIRIS.
_SEVEN_SCENES = fixed_calibration(
    Camera(640, 480, 525, 525, 320, 240),
    DepthSensor(
        Camera(640, 480, 585, 585, 320, 240),
        rigid_transform((-0.0256, 0.0001, 0.002), (0.0041, -0.0039, -0.0014, 1)),
    ),
)
_REPLICA = fixed_calibration(_pinhole(1200, 680, 600))
_REPLICA_VGA = fixed_calibration(_pinhole(640, 480, 320))
_RGBD_SCENES = fixed_calibration(Camera(640, 480, 570.3, 570.3, 319, 239))
_NYU_KINECT = fixed_calibration(Camera(640, 480, 518, 519, 325.5, 253.5))
_ANY_COLOR = "rgb|color|colour|image|images/*"
_ANY_DEPTH = "depth|depths/*"

STILLS = Layout("stills", _ANY_COLOR, _ANY_DEPTH, OWN_CALIBRATIONS, ("poses.txt", "trajectory.log"), fps=0)
LAYOUTS = (
    Layout("stills", "rgb/*", "depth/*", OWN_CALIBRATIONS, STILLS.poses, fps=0),
    Layout("Record3D", "rgb/*", "depth/*", ("metadata.json",), ("metadata.json",)),
    Layout(
        "ScanNet", "color/*", "depth/*", ("intrinsic/intrinsic_color.txt", "intrinsics_color.txt"),
        ("pose/*.txt",),
    ),
    Layout(
        "Open3D", _ANY_COLOR, "depth/*", ("camera_intrinsic.json", "intrinsic.json"),
        ("scene/trajectory.log", "trajectory.log", "odometry.log"),
    ),
    Layout("DeepVideoMVS", "images/*", "depth/*", ("K.txt",), ("poses.txt",), fps=5),
    Layout(
        "Replica", "results/frame*", "results/depth*", ("cam_params.json", "../cam_params.json"),
        ("traj.txt",), _REPLICA, depth_scale=6553.5,
    ),
    Layout("Semantic-NeRF's Replica", "rgb/rgb_*", "depth/depth_*", (), ("traj_w_c.txt",), _REPLICA_VGA),
    Layout("ScanNet", "frame-*.color", "frame-*.depth", ("_info.txt",), ("frame-*.pose.txt",)),
    Layout(
        "7-Scenes", "frame-*.color", "frame-*.depth", ("camera-intrinsics.txt", "../camera-intrinsics.txt"),
        ("frame-*.pose.txt",), _SEVEN_SCENES,
    ),
    Layout("YCB-Video", "*-color", "*-depth", ("*-meta.mat",), ("*-meta.mat",)),
    Layout("RGB-D Scenes", "*", "*_depth", usual_calibration=_RGBD_SCENES, fps=10),
    Layout("RGB-D SLAM tutorial", "rgb_png/*", "depth_png/*", usual_calibration=_NYU_KINECT),
)  # fmt: skip
TUM = Layout("TUM", "rgb.txt", "depth.txt", poses=("groundtruth.txt",), depth_scale=TUM_DEPTH_SCALE)
