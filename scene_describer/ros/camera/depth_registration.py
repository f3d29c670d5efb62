"""Tells whether a camera's depth is registered, and finds what it takes to register it."""

import time

from sensor_msgs.msg import CameraInfo

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform
from scene_describer.ros.camera.feed import SyncedMessages
from scene_describer.ros.camera.matched_subscription import MatchedSubscription
from scene_describer.ros.camera.presets import PRESETS
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.runtime.transforms import TransformReader
from scene_describer.sensors.bag_topics import says_rectified, says_registered
from scene_describer.sensors.calibration import camera_from_info, same_intrinsics
from scene_describer.sensors.registration import DRIVER_SETTINGS, DepthSensor

_CALIBRATION_WAIT = 1.5  # Seconds that new subscriptions get to deliver the depth's calibration and TF.


class CalibrationPending(Exception):
    """What registers the depth may still arrive, so the frame is dropped without complaint."""


class DepthRegistration:
    """It subscribes to the depth's camera_info and to TF only once unregistered depth has come."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._transforms: TransformReader | None = None
        self._subscription: MatchedSubscription | None = None
        self._info: CameraInfo | None = None
        self._since = 0.0

    def find(self, synced: SyncedMessages, camera: Camera) -> DepthSensor | None:
        """None if the depth is registered already."""
        frames = [image.header.frame_id.strip("/") for image in (synced.color, synced.depth)]
        if frames[0] == frames[1] or says_registered(synced.topics.depth):
            return None
        self._watch(synced.topics.depth_info)
        try:
            if self._info is None:
                raise InputError("no camera_info comes with the depth")
            own = camera_from_info(self._info, rectified=says_rectified(synced.topics.depth))
            if same_intrinsics(own, camera):
                return None
            return DepthSensor(own, self._to_color(*frames))
        except InputError as error:
            if time.monotonic() - self._since < _CALIBRATION_WAIT:
                raise CalibrationPending from None
            preset = synced.topics.preset
            raise InputError(
                f"the depth is not registered (its frame is '{frames[1]}', the colour's is '{frames[0]}') and"
                f" cannot be registered here: {error}."
                f" To fix it, {PRESETS[preset].registration if preset else f'see {DRIVER_SETTINGS}'}"
            ) from None

    def _to_color(self, color_frame: str, depth_frame: str) -> Array:
        if given := self._node.settings.depth_to_color:
            if len(given) != 7:
                raise InputError(f"depth_to_color has {len(given)} numbers, not x, y, z, qx, qy, qz, qw")
            return rigid_transform(given[:3], given[3:])
        self._transforms = self._transforms or TransformReader(self._node)
        return self._transforms.lookup(color_frame, depth_frame)

    def _watch(self, topic: str | None) -> None:
        if self._subscription and self._subscription.topic != topic:
            self._subscription.close()
            self._subscription = self._info = None
        if self._subscription:
            self._subscription.match()
        elif topic:
            self._subscription = MatchedSubscription(self._node, CameraInfo, topic, self._on_info)
            self._since = time.monotonic()

    def _on_info(self, message: CameraInfo) -> None:
        self._info = message
