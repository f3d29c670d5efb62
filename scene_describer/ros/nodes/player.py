"""Plays a recording as a camera would publish it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

from scene_describer import msg
from scene_describer.core.frame import Frame
from scene_describer.ros.camera.frame_publisher import FramePublisher, to_camera_messages
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode
from scene_describer.ros.runtime.settings import optional_path, setting
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.sources import open_source

_REPEAT_PERIOD = 0.2  # Seconds between copies of a frame that is being held.
_MAX_GAP = 2.0  # Seconds. A longer pause would be reported as a silent camera.


@dataclass(frozen=True)
class PlayerSettings:
    source: str = setting("", "The bag or folder to play; the rendered sample if empty.", fixed=True)
    depth_scale: float = setting(
        0.0, "The recorded depth's units per metre; 0 takes the recording's own.", within=(0, 1e6), fixed=True
    )
    loop: bool = setting(False, "Play the recording again at its end, instead of holding the last frame.")
    still_time: float = setting(
        10.0, "Each image of a folder of stills is shown for this many seconds.", within=(0.2, 3600)
    )


class PlayerNode(BaseNode[PlayerSettings]):
    """It holds the first frame until perception has parsed one, so that nothing is played to no one."""

    def __init__(self, **options: Any) -> None:
        super().__init__("player", PlayerSettings(), **options)
        self.finished, settings = Event(), self.settings
        self._source = open_source(
            optional_path(settings.source) or SAMPLE, depth_scale=settings.depth_scale or None, poses="none"
        )
        self._publisher = FramePublisher(self)
        self._perceived, self._closed = Event(), Event()
        self.listen(msg.Scene, "objects", lambda _: self._perceived.set(), LATCHED)
        self._thread = Thread(target=self._play, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _play(self) -> None:
        due = time.monotonic()
        for delay, frame in self._schedule():
            due = max(due + delay, time.monotonic())
            if self._closed.wait(due - time.monotonic()):
                return
            self._publisher.publish(to_camera_messages(frame))

    def _schedule(self) -> Iterator[tuple[float, Frame]]:
        """Each frame to publish, after the seconds since the one before."""
        last: Frame | None = None
        while True:
            for frame in self._frames():
                while not self._perceived.is_set():
                    yield _REPEAT_PERIOD, frame
                if frame.stamp is None:
                    yield from [(_REPEAT_PERIOD, frame)] * round(self.settings.still_time / _REPEAT_PERIOD)
                else:
                    gap = frame.stamp - last.stamp if last and last.stamp is not None else 0.0
                    yield min(gap, _MAX_GAP) if gap > 0 else _REPEAT_PERIOD, frame
                last = frame
            self.finished.set()
            if last is None:
                self.health.error("recording", f"no frame of {self.settings.source} can be read; see the log")
                return
            while not self.settings.loop:
                yield _REPEAT_PERIOD, last

    def _frames(self) -> Iterator[Frame]:
        with self.health.guard("reading"):
            for pending in self._source.pending():
                with self.health.guard("reading"):
                    yield pending.load()
