"""What all the nodes share: settings, health and guarded callbacks."""

import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Generic

from rclpy.callback_groups import CallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from rclpy.timer import Timer

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.cores import keep_to_cores
from scene_describer.ros.runtime.health import Health
from scene_describer.ros.runtime.settings import LiveSettings, Settings, declare, setting

NAMESPACE = "scene_describer"
NEWEST = QoSProfile(depth=1)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A node that starts late, or starts again, gets the last message."""
SILENCE_TIMEOUT = 3.0  # Seconds of silence that count as a fault.
_STARTUP_TIMEOUT = 4.0  # Seconds that the other nodes get to start.


@dataclass(frozen=True)
class SharedSettings:
    cores: int = setting(
        0, "The node keeps to this many of the processor's cores; 0 means all.", within=(0, 1024), fixed=True
    )


class _ClosedGroup(CallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False


class BaseNode(Node, Generic[Settings]):
    def __init__(self, name: str, defaults: Settings, **options: Any) -> None:
        super().__init__(name, **{"namespace": NAMESPACE, **options})
        shared = SharedSettings(*(declare(self, entry) for entry in fields(SharedSettings)))
        if shared.cores:
            keep_to_cores(shared.cores)
        self._settings: LiveSettings[Settings] = LiveSettings(self, defaults)
        self.health = Health(self)
        self.started = time.monotonic()
        self._publishers_due: dict[str, float] = {}
        self.every(0.5, self._report)

    @property
    def settings(self) -> Settings:
        return self._settings.current

    def check(self) -> None:
        """Looks for faults and for new publishers, twice a second."""

    def close(self) -> None:
        """Ends the node's threads and children."""

    def unknown_parameters(self) -> list[str]:
        """Those that it was given, and does not have."""
        given = (name for name in self._parameter_overrides if not name.startswith("qos_overrides."))
        return [name for name in given if not self.has_parameter(name)]

    def destroy_subscription(self, subscription: Any) -> bool:
        # Humble's executor raises InvalidHandle on a queued message, unless the group refuses it.
        for entity in (subscription, *subscription.event_handlers):
            entity.callback_group = _ClosedGroup()
        return super().destroy_subscription(subscription)

    def destroy_node(self) -> None:
        self._settings.close()
        super().destroy_node()

    def every(self, seconds: float, callback: Callable[[], None]) -> Timer:
        # The steady clock ticks even when use_sim_time is set and nothing publishes /clock.
        return self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def listen(
        self,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        qos: QoSProfile | int,
        group: CallbackGroup | None = None,
    ) -> Subscription:
        def guarded(message: Any) -> None:
            with self.health.guard(topic):
                callback(message)

        return self.create_subscription(kind, topic, guarded, qos, callback_group=group)

    def serve(self, kind: Any, name: str, handle: Callable[[Any, Any], None]) -> None:
        """`handle(request, response)` fills the response. What it raises becomes the reason for failure."""

        def guarded(request: Any, response: Any) -> Any:
            with self.health.guard(name):
                try:
                    handle(request, response)
                    response.success = True
                except (InputError, OSError) as error:
                    response.message = str(error)
            if not (response.success or response.message):
                response.message = "an internal error; see the node's log"
            return response

        self.create_service(kind, name, guarded)

    def expect_publisher(self, topic: str, node: str) -> None:
        now, name = time.monotonic(), self.resolve_topic_name(topic)
        if self.count_publishers(name):
            self._publishers_due[topic] = now + SILENCE_TIMEOUT
        missing = now > self._publishers_due.get(topic, self.started + _STARTUP_TIMEOUT)
        advice = f"nothing publishes {name}; start the {node} node in this namespace"
        self.health.error(f"publisher of {topic}", advice if missing else None)

    def _report(self) -> None:
        with self.health.guard("self-check"):
            self.check()
        self.health.publish()
