"""Pairing with message_filters, behind the interface of the bag reader's `Pairer`."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from rclpy.duration import Duration
from std_msgs.msg import Header

from scene_describer.ros.conversions.geometry import to_time
from scene_describer.sensors.pairing import QUEUE_LENGTH, Pairer, PairingClock, Stream


@dataclass(frozen=True)
class _Stamped:
    header: Header
    message: Any


class FilterPairer:
    """The synchroniser alone never recovers from a looping bag, and cannot pair images stamped zero."""

    def __init__(self, slop: float) -> None:
        self.clock = PairingClock()
        self._slop = slop
        self._pairs: list[tuple[Any, Any]] = []
        self._restart()

    def add(self, stream: Stream, message: Any, stamp: float, arrival: float) -> tuple[Any, Any] | None:
        time, restarted = self.clock.tick(stream, stamp, arrival)
        if restarted:
            self._restart()
        self._synchronizer.slop = Duration(seconds=self.clock.tolerance(self._slop))
        self._inputs[stream].signalMessage(_Stamped(Header(stamp=to_time(time)), message))
        return self._pairs.pop() if self._pairs else None

    def _restart(self) -> None:
        from message_filters import ApproximateTimeSynchronizer, SimpleFilter

        self._inputs = {"color": SimpleFilter(), "depth": SimpleFilter()}
        self._synchronizer = ApproximateTimeSynchronizer([*self._inputs.values()], QUEUE_LENGTH, self._slop)
        self._synchronizer.registerCallback(
            lambda color, depth: self._pairs.append((color.message, depth.message))
        )


def make_pairer(slop: float) -> FilterPairer | Pairer:
    return FilterPairer(slop) if find_spec("message_filters") else Pairer(slop)
