"""Tells whether a camera's depth is registered, and finds what it takes to register it."""

from contextlib import suppress

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.poses import rigid_transform
from scene_describer.ros.camera.feed import SyncedMessages
from scene_describer.ros.camera.presets import PRESETS
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.runtime.transforms import TransformReader
from scene_describer.sensors.bag_topics import says_rectified, says_registered
from scene_describer.sensors.calibration import camera_from_info, same_intrinsics, same_shape
from scene_describer.sensors.registration import DRIVER_SETTINGS, DepthSensor, aligned_sensor

CALIBRATION_WAIT = 1.5  # Seconds that new subscriptions get to deliver a calibration or a transform.


class CalibrationPending(Exception):
    """What is needed may still arrive, so there is nothing to complain of yet."""


class DepthRegistration:
    """It subscribes to TF only once unregistered depth has come."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._transforms: TransformReader | None = None

    def find(self, synced: SyncedMessages, camera: Camera, depth_size: tuple[int, int]) -> DepthSensor | None:
        """None if the depth is registered already."""
        frames = [image.header.frame_id.strip("/") for image in (synced.color, synced.depth)]
        early = synced.connected_for < CALIBRATION_WAIT
        if frames[0] == frames[1] or says_registered(synced.topics.depth):
            with suppress(InputError):
                return aligned_sensor(_depth_camera(synced), depth_size, camera)
            if (
                early
                and synced.topics.depth_info
                and not same_shape(depth_size, (camera.width, camera.height))
            ):
                raise CalibrationPending
            return None
        try:
            own = _depth_camera(synced)
            return None if same_intrinsics(own, camera) else DepthSensor(own, self._to_color(*frames))
        except InputError as error:
            if early:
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


def _depth_camera(synced: SyncedMessages) -> Camera:
    if synced.depth_info is None:
        raise InputError("no camera_info comes with the depth")
    return camera_from_info(synced.depth_info, rectified=says_rectified(synced.topics.depth))
