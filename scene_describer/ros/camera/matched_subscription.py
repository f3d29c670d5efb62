"""A subscription whose QoS follows the publisher's, even one that starts late or starts again."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import CallbackGroup, MutuallyExclusiveCallbackGroup
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from scene_describer.ros.runtime.base_node import SILENCE_TIMEOUT, BaseNode

RELIABILITIES = ("auto", "reliable", "best_effort")


def published_topics(node: BaseNode, *kinds: type) -> dict[str, type]:
    """The topics of these sensor_msgs types that have a publisher."""
    by_name = {f"sensor_msgs/msg/{kind.__name__}": kind for kind in kinds}
    return {
        topic: by_name[name]
        for topic, names in node.get_topic_names_and_types()
        for name in names
        if name in by_name and node.count_publishers(topic)
    }


class ThrottledGroup(MutuallyExclusiveCallbackGroup):
    """Leaves a fast topic's messages with the middleware between samples, where they cost Python nothing."""

    def __init__(self, interval: float) -> None:
        super().__init__()
        self._interval, self._due = interval, 0.0

    def can_execute(self, entity: Any) -> bool:
        return time.monotonic() >= self._due and super().can_execute(entity)

    def ending_execution(self, entity: Any) -> None:
        self._due = time.monotonic() + self._interval
        super().ending_execution(entity)


class PausableGroup(MutuallyExclusiveCallbackGroup):
    """While paused, the middleware keeps only the newest message of each topic, at no cost to Python."""

    paused = False

    def can_execute(self, entity: Any) -> bool:
        return not self.paused and super().can_execute(entity)


class MatchedSubscription:
    """Reliable wherever that is offered, because best effort loses most large images."""

    def __init__(
        self,
        node: BaseNode,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        reliability: str = "auto",
        group: CallbackGroup | None = None,
    ) -> None:
        self.topic = topic
        self.received = 0
        self._node, self._kind, self._callback, self._group = node, kind, callback, group
        self._reliability = reliability
        self._offered_reliably = True
        self._qos: QoSProfile | None = None
        self._subscription: Subscription | None = None
        self._received_at = time.monotonic()
        self.match()

    def match(self) -> None:
        offers = [found.qos_profile for found in self._node.get_publishers_info_by_topic(self.topic)]
        if self._subscription and not offers:
            return
        # A Discovery Server shows a publisher only to its subscribers. Best effort matches any.
        self._offered_reliably = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        reliable = self._reliability == "reliable"
        reliable |= self._reliability == "auto" and bool(offers) and self._offered_reliably
        latched = bool(offers) and all(
            offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
        )
        qos = QoSProfile(
            depth=1 if self._group else 5,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        if qos != self._qos:
            self.close()
            self._qos = qos
            self._subscription = self._node.listen(self._kind, self.topic, self._on_message, qos, self._group)

    def silence(self) -> str | None:
        """Why nothing arrives, if nothing does."""
        if time.monotonic() - self._received_at < SILENCE_TIMEOUT:
            return None
        if self._reliability == "reliable" and not self._offered_reliably:
            return f"QoS mismatch: {self.topic} is published best effort; set reliability to auto"
        advice = "check the camera's cable and its driver's log"
        if self._qos and self._qos.reliability == ReliabilityPolicy.BEST_EFFORT:
            advice += ", or make the driver reliable, since best effort can lose every large image"
        return f"{self.topic} has gone silent after {self.received} messages; {advice}"

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._qos = None

    def _on_message(self, message: Any) -> None:
        self.received += 1
        self._received_at = time.monotonic()
        self._callback(message)
