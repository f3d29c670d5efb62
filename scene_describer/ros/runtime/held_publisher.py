"""A publisher whose first messages wait until their subscriber has been discovered."""

import time
from collections import deque
from typing import Any

from scene_describer.ros.runtime.base_node import SILENCE_TIMEOUT, BaseNode

_QUEUE_LENGTH = 10
_POLL_PERIOD = 0.05  # Seconds, which is all that the first words are delayed by.


class HeldPublisher:
    """A node that starts again has a latched scene to speak of sooner than it has found its listener."""

    def __init__(self, node: BaseNode, kind: type, topic: str, listener: str) -> None:
        """`listener` is the name of the node that is waited for."""
        self._node, self._listener = node, listener
        self._publisher = node.create_publisher(kind, topic, _QUEUE_LENGTH)
        self._held: deque[Any] = deque(maxlen=_QUEUE_LENGTH)
        self._timer = node.every(_POLL_PERIOD, self._release)

    def publish(self, message: Any) -> None:
        self._held.append(message)
        self._release()

    def _release(self) -> None:
        if (
            self._timer.is_canceled()
            or time.monotonic() - self._node.started > SILENCE_TIMEOUT
            or self._is_heard()
        ):
            self._timer.cancel()
            while self._held:
                self._publisher.publish(self._held.popleft())

    def _is_heard(self) -> bool:
        known = self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)
        matched = self._publisher.get_subscription_count() >= len(known)
        return matched and any(one.node_name == self._listener for one in known)
