"""The node that owns the camera."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.mapping.stillness import Stillness
from scene_describer.ros.camera.depth_registration import CalibrationPending, DepthRegistration
from scene_describer.ros.camera.discovery import CameraTopics, find_camera, named_camera
from scene_describer.ros.camera.feed import MAX_CLOCK_SKEW, CameraFeed, SyncedMessages
from scene_describer.ros.camera.info_survey import InfoSurvey
from scene_describer.ros.camera.matched_subscription import RELIABILITIES, published_topics
from scene_describer.ros.camera.optical_frame import FRAME_AXES, OpticalFrame
from scene_describer.ros.camera.presets import PRESETS
from scene_describer.ros.conversions.bridge import color_of, cv_bridge, depth_of
from scene_describer.ros.conversions.geometry import to_seconds
from scene_describer.ros.conversions.images import to_rgbd
from scene_describer.ros.runtime.base_node import NEWEST, SILENCE_TIMEOUT, BaseNode
from scene_describer.ros.runtime.settings import setting
from scene_describer.sensors.bag_topics import Topics, says_rectified
from scene_describer.sensors.calibration import camera_from_info, fit_camera
from scene_describer.sensors.depth_units import checked_metres
from scene_describer.sensors.limits import MIN_SIDE
from scene_describer.sensors.registration import make_frame

_REDISCOVER_AFTER = 1.0  # Seconds without a frame before the topics are chosen again.
_IDLE_RATE = 2.0  # Frames a second that are still checked for faults while nobody subscribes.
_WATCH_RATE = 4.0  # Frames a second that are compared while the view does not change.


@dataclass(frozen=True)
class SyncSettings:
    camera: str = setting(
        "auto",
        "The camera preset that names the driver's topics, or auto to find them.",
        choices=("auto", *PRESETS),
    )
    color_topic: str = setting("", "The topic of the colour images, raw or compressed; found if empty.")
    depth_topic: str = setting("", "The topic of the depth images, raw or compressed; found if empty.")
    info_topic: str = setting("", "The topic of the colour camera's calibration; found if empty.")
    prefer_compressed: bool = setting(False, "Subscribe to compressed images even where raw ones exist.")
    reliability: str = setting(
        "auto",
        "The QoS reliability of the camera subscriptions; auto matches the driver's.",
        choices=RELIABILITIES,
    )
    slop: float = setting(
        0.1, "The most seconds between the stamps of paired colour and depth.", within=(0.001, 2)
    )
    pair_by_arrival: bool = setting(
        False, "Pair colour and depth by their time of arrival, ignoring their stamps."
    )
    depth_is_registered: bool = setting(
        False, "Treat the depth as registered even if its frame_id differs from the colour's."
    )
    depth_scale: float = setting(
        0.0,
        "The depth images' units per metre; 0 takes integers as millimetres and floats as metres.",
        within=(0, 1e6),
    )
    frame_axes: str = setting(
        "auto", "The axes of the images' frame_id; auto takes Gazebo's to have x forward.", choices=FRAME_AXES
    )
    depth_to_color: tuple[float, ...] = setting(
        (),
        "The depth sensor's pose in the colour frame (x, y, z, qx, qy, qz, qw); read from TF if empty.",
        items=float,
    )
    rate: float = setting(20.0, "The most rgbd messages that are published a second.", within=(0.1, 60))
    still_rate: float = setting(
        2.0, "The most rgbd messages a second while the view does not change.", within=(1, 60)
    )
    max_width: int = setting(
        640, "Images wider than this many pixels are scaled down to it.", within=(160, 1920)
    )
    compress: bool = setting(False, "Publish rgbd as JPEG and PNG, to save network bandwidth.")


class SyncNode(BaseNode[SyncSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("rgbd_sync", SyncSettings(), **options)
        self._publisher = self.create_publisher(msg.Rgbd, "rgbd", NEWEST)
        self._registration = DepthRegistration(self)
        self._feed: CameraFeed | None = None
        self._feed_settings = self.settings
        self._survey, self._optical_frame = InfoSurvey(self), OpticalFrame(self)
        self.health.values["raw image decoder"] = "cv_bridge" if cv_bridge() else "built in"
        self.health.await_output("no frame has come yet")
        self._stillness = Stillness()
        self._due = 0.0
        self._last_frame_at = self._published_at = -np.inf
        self.every(1 / _WATCH_RATE, self._resume)

    def check(self) -> None:
        now, problem = time.monotonic(), None
        # A camera that works is kept, whatever else appears.
        if self.settings != self._feed_settings or now - self._last_frame_at > _REDISCOVER_AFTER:
            try:
                self._connect()
            except CalibrationPending:
                return
            except InputError as error:
                problem = None if self._feed and self._feed.is_pairing else str(error)
        else:
            self._survey.close()
        if self._feed:
            problem = problem or self._feed.check()
            self.health.values.update(self._feed.counts)
        self.health.error("camera", problem if now - self.started > SILENCE_TIMEOUT else None)

    def _connect(self) -> None:
        settings = self.settings
        if self._feed and settings != self._feed_settings:
            self._feed.close()
            self._feed = None
        self._feed_settings = settings
        images, infos = published_topics(self, Image, CompressedImage), published_topics(self, CameraInfo)
        wanted = Topics(
            *map(self._absolute, (settings.color_topic, settings.depth_topic, settings.info_topic))
        )
        try:
            found = find_camera(
                images, infos, wanted, settings.camera, settings.prefer_compressed, self._survey
            )
        except InputError:
            if not self._feed and (
                named := named_camera(wanted, settings.camera, settings.prefer_compressed)
            ):
                self._subscribe(named, images)
            raise
        self._subscribe(found, images)

    def _subscribe(self, topics: CameraTopics, kinds: dict[str, type]) -> None:
        if self._feed and self._feed.topics == topics:
            return
        if self._feed:
            self._feed.close()
        self._feed = CameraFeed(self, topics, kinds, self._on_synced)
        self.get_logger().info(
            f"Taking {topics.color}, {topics.depth} and {topics.info} ({topics.preset or 'no'} preset)"
        )

    def _absolute(self, topic: str) -> str:
        topic = topic.strip().rstrip("/")
        if not re.fullmatch(r"(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", topic, re.ASCII):
            raise InputError(f"{topic!r} is not a topic's name")
        return topic if topic[:1] in ("", "/") else f"{self.get_namespace().rstrip('/')}/{topic}"

    def _on_synced(self, synced: SyncedMessages) -> None:
        now, subscribed = time.monotonic(), self._publisher.get_subscription_count()
        if now < self._due:
            return
        # Half a period of slack keeps a camera at exactly this rate from losing frames to jitter.
        period = 1 / (self.settings.rate if subscribed else _IDLE_RATE)
        self._due = max(self._due + period, now + period / 2)
        with self.health.guard("frame", until_success=True), suppress(CalibrationPending):
            frame = self._frame(synced)
            self._last_frame_at = now
            moving = self._stillness.passes(frame, now, np.inf)
            if moving or now - self._published_at >= 1 / self.settings.still_rate - period / 2:
                self._published_at = now
                self._publisher.publish(to_rgbd(frame, self._header(synced), self.settings.compress))
                self.health.count("frames")
                self.health.await_output(None)
            if self._feed and not moving and self.settings.still_rate <= _WATCH_RATE:
                self._feed.pause()

    def _resume(self) -> None:
        if self._feed:
            self._feed.resume()

    def _frame(self, synced: SyncedMessages) -> Frame:
        topics = synced.topics
        with errors_prefixed_with(topics.color):
            color = color_of(synced.color)
        with errors_prefixed_with(topics.depth):
            depth = checked_metres(depth_of(synced.depth), self.settings.depth_scale or None)
        height, width = color.shape[:2]
        with errors_prefixed_with(topics.info):
            camera = camera_from_info(synced.info, rectified=says_rectified(topics.color))
            camera = fit_camera(camera, width, height)
        depth_size = (depth.shape[1], depth.shape[0])
        sensor = (
            None if self.settings.depth_is_registered else self._registration.find(synced, camera, depth_size)
        )
        if (shrink := width / self.settings.max_width) > 1:
            size = (self.settings.max_width, max(MIN_SIDE, round(height / shrink)))
            color = cv2.resize(color, size, interpolation=cv2.INTER_AREA if shrink > 2 else cv2.INTER_LINEAR)
        return make_frame(color, depth, camera, depth_sensor=sensor)

    def _header(self, synced: SyncedMessages) -> Header:
        now = self.get_clock().now().to_msg()
        stamps = [image.header.stamp for image in (synced.color, synced.depth)]
        stamps = [stamp for stamp in stamps if to_seconds(stamp) > 0] or [now]
        if abs(to_seconds(stamps[0]) - to_seconds(stamps[-1])) > MAX_CLOCK_SKEW:  # TF knows only ROS's clock.
            stamps.sort(key=lambda stamp: abs(to_seconds(stamp) - to_seconds(now)))
        header = Header(stamp=stamps[0], frame_id=synced.color.header.frame_id)
        return self._optical_frame.of(header, synced.topics)
