"""What is wrong with a node and what to do about it, in its log and on /diagnostics."""

import math
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from scene_describer.core.errors import InputError

STARTING = "starting: "
_FAULT_LIFETIME = 4.0  # Seconds for which a one-off fault stays on /diagnostics.
_LOG_CHANGED_AFTER, _LOG_SAME_AFTER = 3.0, 60.0  # Seconds between log lines on one subject.
_MAX_CHARACTERS = 1000


@dataclass(frozen=True)
class _Fault:
    level: bytes
    message: str
    since: float
    until: float


class Health:
    """Faults are recorded by subject, from any thread. `publish` tells of them."""

    def __init__(self, node: Node) -> None:
        self.values: dict[str, object] = {}
        """Counts and states to show beside the faults."""
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._faults: dict[str, _Fault] = {}
        self._starting: str | None = None
        self._logged: dict[str, tuple[str, float]] = {}

    def error(self, subject: str, message: str | None, lifetime: float = math.inf) -> None:
        """The node cannot do its job. No message means that the fault is over."""
        self._record(subject, DiagnosticStatus.ERROR, message, lifetime)

    def warning(self, subject: str, message: str | None, lifetime: float = math.inf) -> None:
        """The node does its job less well. No message means that the fault is over."""
        self._record(subject, DiagnosticStatus.WARN, message, lifetime)

    def await_output(self, reason: str | None) -> None:
        """Keeps the node from being OK before its first output, which None marks. It is not logged."""
        self._starting = reason

    def count(self, name: str) -> None:
        self.values[name] = int(str(self.values.get(name, 0))) + 1

    @contextmanager
    def guard(self, subject: str, *, until_success: bool = False) -> Iterator[None]:
        """Reports an exception instead of raising it, so that no message can end the node."""
        lifetime = math.inf if until_success else _FAULT_LIFETIME
        try:
            yield
        except (InputError, OSError) as error:
            self.count("refused")
            self.error(subject, f"{subject}: {error}", lifetime)
        except Exception as error:
            self.count("internal errors")
            self._node.get_logger().error(traceback.format_exc(), throttle_duration_sec=_LOG_CHANGED_AFTER)
            self.error(subject, f"{subject}: {error!r}; please report this with the node's log", lifetime)
        else:
            if until_success and (fault := self._faults.get(subject)) and fault.until == math.inf:
                self._faults[subject] = replace(fault, until=fault.since + _FAULT_LIFETIME)

    def publish(self) -> None:
        now = time.monotonic()
        faults = {subject: fault for subject, fault in self._faults.copy().items() if fault.until > now}
        self._log(faults, now)
        worst_first = sorted(faults.values(), key=lambda fault: fault.level, reverse=True)
        if self._starting and not faults:
            worst_first = [_Fault(DiagnosticStatus.WARN, f"{STARTING}{self._starting}", now, now)]
        status = DiagnosticStatus(
            level=worst_first[0].level if worst_first else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=" | ".join(fault.message for fault in worst_first) or "OK",
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=name, value=str(value)) for name, value in self.values.copy().items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _record(self, subject: str, level: bytes, message: str | None, lifetime: float) -> None:
        if message:
            # A message may quote what a stranger published.
            text = "".join(letter if letter.isprintable() else " " for letter in message[:_MAX_CHARACTERS])
            self._faults[subject] = _Fault(level, text, now := time.monotonic(), now + lifetime)
        else:
            self._faults.pop(subject, None)

    def _log(self, faults: dict[str, _Fault], now: float) -> None:
        logger = self._node.get_logger()
        for subject in self._logged.keys() - faults.keys():
            del self._logged[subject]
            logger.info(f"{subject}: no longer at fault")
        for subject, fault in faults.items():
            said, when = self._logged.get(subject, ("", -math.inf))
            if now - when < (_LOG_SAME_AFTER if said == fault.message else _LOG_CHANGED_AFTER):
                continue
            self._logged[subject] = (fault.message, now)
            if fault.level == DiagnosticStatus.ERROR:
                logger.error(fault.message)
            else:
                logger.warning(fault.message)
