"""The subscriptions to one camera: pairs out, and the reason when there are none."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo

from scene_describer.ros.camera.discovery import CameraTopics
from scene_describer.ros.camera.matched_subscription import MatchedSubscription, ThrottledGroup
from scene_describer.ros.camera.synchronizer import make_pairer
from scene_describer.ros.runtime.base_node import SILENCE_TIMEOUT, BaseNode
from scene_describer.sensors.messages import stamp_of
from scene_describer.sensors.pairing import Stream

_INFO_INTERVAL = 0.25  # Seconds. Drivers repeat the calibration with every image, at a cost to the executor.


@dataclass(frozen=True)
class SyncedMessages:
    """The messages that make one frame."""

    topics: CameraTopics
    color: Any
    depth: Any
    info: CameraInfo


class CameraFeed:
    def __init__(
        self,
        node: BaseNode,
        topics: CameraTopics,
        kinds: Mapping[str, type],
        on_synced: Callable[[SyncedMessages], None],
    ) -> None:
        self.topics = topics
        self._on_synced = on_synced
        self._slop = node.settings.slop
        self._by_arrival = node.settings.pair_by_arrival
        self._pairer = make_pairer(self._slop)
        self._pairs = 0
        self._paired_at = time.monotonic()
        self._stamps: dict[Stream, float] = {"color": 0.0, "depth": 0.0}
        self._info: CameraInfo | None = None

        def subscribe(
            topic: str, callback: Callable[[Any], None], group: ThrottledGroup | None = None
        ) -> MatchedSubscription:
            return MatchedSubscription(node, kinds[topic], topic, callback, node.settings.reliability, group)

        self._inputs = {
            "camera_info": subscribe(topics.info, self._on_info, ThrottledGroup(_INFO_INTERVAL)),
            "color": subscribe(topics.color, partial(self._on_image, "color")),
            "depth": subscribe(topics.depth, partial(self._on_image, "depth")),
        }

    @property
    def counts(self) -> dict[str, object]:
        return {
            **{f"{name} topic": one.topic for name, one in self._inputs.items()},
            **{f"{name} messages": one.received for name, one in self._inputs.items()},
            "pairs": self._pairs,
            "skew (s)": f"{self._skew:.3f}",
        }

    def check(self) -> str | None:
        """Follows the publishers' QoS, and says what keeps frames from being made."""
        for subscription in self._inputs.values():
            subscription.match()
        # One camera_info is enough.
        needed = ("color", "depth") if self._info else self._inputs
        if silence := next(filter(None, (self._inputs[name].silence() for name in needed)), None):
            return silence
        # The extra half second lets a camera that has stopped be called silent instead.
        if time.monotonic() - self._paired_at < SILENCE_TIMEOUT + 0.5:
            return None
        return (
            f"the stamps of {self.topics.color} and {self.topics.depth} do not pair: colour is"
            f" {abs(self._skew):.2g} s {'ahead' if self._skew > 0 else 'behind'}"
            f" and slop is {self._slop:g} s; turn on the driver's synchronisation, or set pair_by_arrival"
        )

    def close(self) -> None:
        for subscription in self._inputs.values():
            subscription.close()

    @property
    def _skew(self) -> float:
        return self._stamps["color"] - self._stamps["depth"]

    def _on_info(self, message: CameraInfo) -> None:
        self._info = message

    def _on_image(self, stream: Stream, message: Any) -> None:
        now = time.monotonic()
        self._stamps[stream] = stamp_of(message)
        pair = self._pairer.add(stream, message, 0.0 if self._by_arrival else self._stamps[stream], now)
        if pair:
            self._pairs += 1
            self._paired_at = now
        if pair and self._info:
            self._on_synced(SyncedMessages(self.topics, *pair, self._info))
