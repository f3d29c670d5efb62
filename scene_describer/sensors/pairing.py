"""Pairs colour with depth by time, through looping bags and drivers that stamp zero."""

from collections import deque
from statistics import median
from typing import Any, Literal

Stream = Literal["color", "depth"]
QUEUE_LENGTH = 10  # Images of one stream that may wait: a third of a second at 30 Hz.
_PERIOD_SHARE = 0.6  # Of the frame period. Just over half, so that every image has a partner in reach.


class PairingClock:
    """Chooses the time by which a message is paired, and notices when time starts over."""

    def __init__(self) -> None:
        self._unstamped: set[Stream] = set()
        self._skipping: set[Stream] = set()
        self._latest: dict[Stream, float] = {}
        self._periods: dict[Stream, deque[float]] = {}

    @property
    def by_arrival(self) -> bool:
        """True while either stream is stamped zero: both then go by the time at which they arrive."""
        return bool(self._unstamped)

    def tick(self, stream: Stream, stamp: float, arrival: float) -> tuple[float, bool]:
        """The message's time, and whether all that waits must be dropped first."""
        was_by_arrival = self.by_arrival
        self._unstamped = self._unstamped - {stream} if stamp else self._unstamped | {stream}
        time = arrival if self.by_arrival else stamp
        restarted = was_by_arrival != self.by_arrival or time < self._latest.get(stream, time)
        if restarted:
            self._latest.clear()
        if time > self._latest.get(stream, time) and stream not in self._skipping:
            self._periods.setdefault(stream, deque(maxlen=9)).append(time - self._latest[stream])
        self._skipping.discard(stream)
        self._latest[stream] = time
        return time, restarted

    def skip(self) -> None:
        """Says that messages are being left out, so that the gap is not taken for the camera's period."""
        self._skipping = set(self._latest)

    def tolerance(self, slop: float) -> float:
        """`slop`, narrowed so that an image is not paired with its partner's predecessor."""
        return min([slop, *(_PERIOD_SHARE * median(periods) for periods in self._periods.values())])


class Pairer:
    """Gives each pair as soon as its second half arrives. No message is used twice."""

    def __init__(self, slop: float = 0.05) -> None:
        self.clock = PairingClock()
        self._slop = slop
        self._waiting: dict[Stream, deque[tuple[float, Any]]] = {
            "color": deque(maxlen=QUEUE_LENGTH),
            "depth": deque(maxlen=QUEUE_LENGTH),
        }

    def add(self, stream: Stream, message: Any, stamp: float, arrival: float) -> tuple[Any, Any] | None:
        """The colour and depth messages, if this one completes a pair. Times are seconds."""
        time, restarted = self.clock.tick(stream, stamp, arrival)
        own, others = self._waiting[stream], self._waiting["depth" if stream == "color" else "color"]
        if restarted:
            own.clear()
            others.clear()
        gaps = [abs(time - other) for other, _ in others]
        if not gaps or min(gaps) > self.clock.tolerance(self._slop):
            own.append((time, message))
            return None
        for _ in range(gaps.index(min(gaps))):
            others.popleft()
        own.clear()
        _, partner = others.popleft()
        return (message, partner) if stream == "color" else (partner, message)
