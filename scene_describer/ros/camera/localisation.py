"""Where the camera is and which way is up: from TF on a robot, from odometry and an IMU on a bare camera."""

import time
from dataclasses import dataclass, field, replace
from importlib import import_module
from threading import Timer
from typing import Protocol

import numpy as np
from std_msgs.msg import Header

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.poses import up_in_camera
from scene_describer.core.scene import Scene, View
from scene_describer.geometry.upright import upright_rotation
from scene_describer.mapping.odometry import Odometry
from scene_describer.pipeline.estimator import PoseEstimate
from scene_describer.ros.camera.imu import ImuUp
from scene_describer.ros.camera.presets import odometry_frame
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.runtime.transforms import TransformReader, TransformWriter

_UPRIGHT_TO_X_FORWARD = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
_PRELOAD_DELAY_SECONDS = 1.0


@dataclass(frozen=True)
class ReceivedFrame:
    frame: Frame
    header: Header
    located: PoseEstimate = field(default_factory=PoseEstimate)
    arrived: float = field(default_factory=time.monotonic)


class Localisation(Protocol):
    fixed_frame: str

    def follow(self, received: ReceivedFrame) -> None:
        """Is shown every frame that has been placed."""

    def locate(self, received: ReceivedFrame) -> tuple[Array | None, Vector | None]:
        """The pose and the up vector, where the robot gives them. It may take a while."""

    def in_fixed_frame(self, scene: Scene) -> Scene:
        """The scene with its camera pose in `fixed_frame`."""

    def check(self, camera_frame: str) -> None: ...


class TfLocalisation:
    def __init__(self, node: BaseNode, fixed_frame: str) -> None:
        self.fixed_frame = fixed_frame
        self._health, self._transforms = node.health, TransformReader(node)

    def follow(self, received: ReceivedFrame) -> None:
        pass

    def locate(self, received: ReceivedFrame) -> tuple[Array | None, Vector | None]:
        try:
            pose = self._transforms.lookup(self.fixed_frame, received.header.frame_id, received.frame.stamp)
        except InputError as error:
            self._health.error(
                "pose",
                f"{error}, so nothing is remembered and no change is reported;"
                " publish it, or leave fixed_frame empty to use the camera's own odometry",
            )
            return None, None
        self._health.error("pose", None)
        return pose, up_in_camera(pose)

    def in_fixed_frame(self, scene: Scene) -> Scene:
        return scene

    def check(self, camera_frame: str) -> None:
        pass


class OdometryLocalisation:
    """The fixed frame lies on the floor below the first view, with x forward and z up."""

    def __init__(self, node: BaseNode, odometry: Odometry, imu_topic: str) -> None:
        self.fixed_frame = odometry_frame(node.get_namespace())
        self._health = node.health
        self._odometry, self._imu = odometry, ImuUp(node, imu_topic)
        self._transforms = TransformWriter(node)
        self._level: Array | None = None

    def follow(self, received: ReceivedFrame) -> None:
        if (pose := received.located.pose) is not None and self._level is not None:
            # The camera's frame already has a parent in the driver's tree, so ours hangs below it.
            to_camera = np.linalg.inv(self._level @ self._odometry.correction @ pose)
            self._transforms.send(received.header, self.fixed_frame, to_camera)

    def locate(self, received: ReceivedFrame) -> tuple[Array | None, Vector | None]:
        return None, self._imu.up(received.header.frame_id)

    def in_fixed_frame(self, scene: Scene) -> Scene:
        pose = scene.camera_pose
        if pose is not None and self._level is None and scene.view is View.CLEAR:
            camera = np.eye(4)
            camera[:3, :3] = _UPRIGHT_TO_X_FORWARD @ upright_rotation(scene.up)
            camera[2, 3] = scene.camera_height or 0.0
            self._level = camera @ np.linalg.inv(pose)
            # Loading takes a second, which should delay neither the first words nor the first change.
            preload = Timer(_PRELOAD_DELAY_SECONDS, import_module, ["open3d"])
            preload.daemon = True
            preload.start()
        return replace(scene, camera_pose=None if pose is None or self._level is None else self._level @ pose)

    def check(self, camera_frame: str) -> None:
        self._imu.check(camera_frame)
        lost = (
            "the camera's pose is lost, so no change is reported; move slowly, or set fixed_frame to use TF"
        )
        self._health.warning("pose", lost if self._odometry.lost else None)
