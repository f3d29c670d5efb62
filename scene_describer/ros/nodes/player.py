"""Plays a recording as a camera would publish it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

from scene_describer import msg
from scene_describer.core.frame import Frame
from scene_describer.ros.camera.frame_publisher import FramePublisher, to_camera_messages
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode
from scene_describer.ros.runtime.settings import setting
from scene_describer.sensors.sample import SAMPLE
from scene_describer.sensors.sources import open_source

_RESTING_INTERVAL = 0.2
_LONGEST_GAP = 2.0


@dataclass(frozen=True)
class PlayerSettings:
    source: str = setting("", "A bag, a TUM folder or a folder of stills. Empty for the sample.", fixed=True)
    loop: bool = setting(False, "Start again at the end, instead of resting on the last frame.")
    still_time: float = setting(10.0, "Seconds for which each still is shown.", within=(0.2, 3600))


class PlayerNode(BaseNode[PlayerSettings]):
    """It rests on the first frame until perception has parsed one, so that nothing is played to no one."""

    def __init__(self, **options: Any) -> None:
        super().__init__("player", PlayerSettings(), **options)
        self.finished = Event()
        self._source = open_source(
            Path(self.settings.source).expanduser() if self.settings.source else SAMPLE
        )
        self._publisher = FramePublisher(self)
        self._heard, self._closed = Event(), Event()
        self.listen(msg.Scene, "objects", lambda _: self._heard.set(), LATCHED)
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
                while not self._heard.is_set():
                    yield _RESTING_INTERVAL, frame
                if frame.stamp is None:
                    yield from [(_RESTING_INTERVAL, frame)] * round(
                        self.settings.still_time / _RESTING_INTERVAL
                    )
                else:
                    gap = frame.stamp - last.stamp if last and last.stamp is not None else 0.0
                    yield min(gap, _LONGEST_GAP) if gap > 0 else _RESTING_INTERVAL, frame
                last = frame
            self.finished.set()
            if last is None:
                self.health.error("recording", f"no frame of {self.settings.source} can be read; see the log")
                return
            while not self.settings.loop:
                yield _RESTING_INTERVAL, last

    def _frames(self) -> Iterator[Frame]:
        with self.health.guard("reading"):
            for pending in self._source.pending():
                with self.health.guard("reading"):
                    yield pending.load()
