"""The subscriptions to one camera: pairs out, and the reason when there are none."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from scene_describer.ros.camera.discovery import CameraTopics
from scene_describer.ros.camera.matched_subscription import MatchedSubscription, PausableGroup, ThrottledGroup
from scene_describer.ros.camera.synchronizer import make_pairer
from scene_describer.ros.runtime.base_node import SILENCE_TIMEOUT, BaseNode
from scene_describer.sensors.bag_topics import base_topic
from scene_describer.sensors.messages import stamp_of
from scene_describer.sensors.pairing import Stream

MAX_CLOCK_SKEW = 60.0  # Seconds. Stamps farther apart are not late, but on two clocks.
_INFO_INTERVAL = 0.25  # Seconds. Drivers repeat the calibration with every image, at a cost to the executor.


@dataclass(frozen=True)
class SyncedMessages:
    """The messages that make one frame."""

    topics: CameraTopics
    color: Any
    depth: Any
    info: CameraInfo
    depth_info: CameraInfo | None
    connected_for: float
    """Seconds since the feed's first pair."""


class CameraFeed:
    def __init__(
        self,
        node: BaseNode,
        topics: CameraTopics,
        kinds: Mapping[str, type],
        on_synced: Callable[[SyncedMessages], None],
    ) -> None:
        """`kinds` has the types of the topics that the graph shows."""
        self.topics, self._health = topics, node.health
        self._on_synced = on_synced
        self._slop = node.settings.slop
        self._by_arrival = node.settings.pair_by_arrival
        self._pairer = make_pairer(self._slop)
        self._pairs = 0
        self._paired_at = time.monotonic()
        self._stamps: dict[Stream, float] = {"color": 0.0, "depth": 0.0}
        self._infos: dict[str | None, CameraInfo] = {}
        self._first_pair_at = math.inf
        self._images = PausableGroup()

        def images(topic: str, stream: Stream) -> MatchedSubscription:
            kind = kinds.get(topic, Image if topic == base_topic(topic) else CompressedImage)
            take = partial(self._on_image, stream)
            return MatchedSubscription(node, kind, topic, take, reliability, self._images)

        def infos(topic: str) -> MatchedSubscription:
            keep, group = partial(self._infos.__setitem__, topic), ThrottledGroup(_INFO_INTERVAL)
            return MatchedSubscription(node, CameraInfo, topic, keep, reliability, group)

        reliability = node.settings.reliability
        self._inputs = {
            "camera_info": infos(topics.info),
            "color": images(topics.color, "color"),
            "depth": images(topics.depth, "depth"),
        }
        # Always, because the Azure Kinect's driver sends no compressed depth without it.
        if topics.depth_info and topics.depth_info != topics.info:
            self._inputs["depth camera_info"] = infos(topics.depth_info)

    @property
    def counts(self) -> dict[str, object]:
        return {
            **{f"{name} topic": one.topic for name, one in self._inputs.items()},
            **{f"{name} messages": one.received for name, one in self._inputs.items()},
            "pairs": self._pairs,
            "skew (s)": f"{self._skew:.3f}",
        }

    @property
    def is_pairing(self) -> bool:
        return self._pairs > 0 and time.monotonic() - self._paired_at < SILENCE_TIMEOUT

    def check(self) -> str | None:
        """Follows the publishers' QoS, and says what keeps frames from being made."""
        for subscription in self._inputs.values():
            subscription.match()
        # One camera_info is enough.
        needed = ("color", "depth") if self.topics.info in self._infos else ("camera_info", "color", "depth")
        if silence := next(filter(None, (self._inputs[name].silence() for name in needed)), None):
            return silence
        if abs(self._skew) > MAX_CLOCK_SKEW and not (self._by_arrival or self.is_pairing):
            self._by_arrival = True
            apart = f"the clocks of colour and depth are {abs(self._skew):.0f} s apart"
            self._health.warning("clocks", f"{apart}, so they are paired by arrival; set pair_by_arrival")
        # The extra half second lets a camera that has stopped be called silent instead.
        if time.monotonic() - self._paired_at < SILENCE_TIMEOUT + 0.5:
            return None
        return (
            f"the stamps of {self.topics.color} and {self.topics.depth} do not pair: colour is"
            f" {abs(self._skew):.2g} s {'ahead' if self._skew > 0 else 'behind'}"
            f" and slop is {self._slop:g} s; turn on the driver's synchronisation, or set pair_by_arrival"
        )

    def pause(self) -> None:
        """Leaves the images alone until `resume`."""
        self._images.paused = True
        self._pairer.clock.skip()

    def resume(self) -> None:
        self._images.paused = False

    def close(self) -> None:
        for subscription in self._inputs.values():
            subscription.close()
        self._health.warning("clocks", None)

    @property
    def _skew(self) -> float:
        return self._stamps["color"] - self._stamps["depth"] if all(self._stamps.values()) else 0.0

    def _on_image(self, stream: Stream, message: Any) -> None:
        now = time.monotonic()
        self._stamps[stream] = stamp_of(message)
        pair = self._pairer.add(stream, message, 0.0 if self._by_arrival else self._stamps[stream], now)
        if pair:
            self._pairs += 1
            self._paired_at = now
        if pair and (info := self._infos.get(self.topics.info)):
            self._first_pair_at = min(self._first_pair_at, now)
            depth_info = self._infos.get(self.topics.depth_info)
            self._on_synced(SyncedMessages(self.topics, *pair, info, depth_info, now - self._first_pair_at))
