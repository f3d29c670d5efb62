"""How much time has passed between two frames, whatever their stamps claim."""

import time

_MAX_RECORDED_GAP = 86400.0  # Seconds. No recording pauses for longer than a day.
_MAX_LIVE_LEAD = 60.0  # Seconds by which a live camera's stamps may outrun the machine's own clock.
_MAX_SIMULATION_SPEED = 10  # Times real time.
_FIRST_DATE = 1e9  # Seconds, in 2001. An earlier stamp counts from a boot or a simulation's start.


class StampGaps:
    """A clock that is set, as by NTP after a boot, makes no object older."""

    def __init__(self, live: bool) -> None:
        self._live = live
        self._asked_at: float | None = None

    def restart(self) -> None:
        """The next gap is that to a memory which was saved, maybe long ago."""
        self._asked_at = None

    def seconds(self, earlier: float | None, stamp: float) -> float:
        asked_at, self._asked_at = self._asked_at, time.clock_gettime(time.CLOCK_BOOTTIME)
        if earlier is None or stamp < earlier:
            return 0.0
        if asked_at is None:
            return 0.0 if earlier < _FIRST_DATE <= stamp else stamp - earlier
        if not self._live:
            return stamp - earlier if stamp - earlier <= _MAX_RECORDED_GAP else 0.0
        waited = self._asked_at - asked_at
        return (
            stamp - earlier if stamp - earlier <= _MAX_LIVE_LEAD + _MAX_SIMULATION_SPEED * waited else waited
        )
