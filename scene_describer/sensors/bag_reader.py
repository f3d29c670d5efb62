"""The messages of a ROS 1 or ROS 2 bag, without ROS, and whatever state its files are in."""

import logging
import shutil
import weakref
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from scene_describer.core.errors import InputError
from scene_describer.sensors.bag_files import bag_files
from scene_describer.sensors.bag_scanning import (
    decompress,
    has_write_ahead_log,
    scan_mcap,
    scan_ros1,
    scan_sqlite,
    zstd,
)

_SCANNERS = {".mcap": scan_mcap, ".db3": scan_sqlite, ".bag": scan_ros1, ".active": scan_ros1}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_log = logging.getLogger(__name__)


class Bag:
    """It decodes the standard message types only, so a recording's own definitions cannot get in the way."""

    def __init__(self, path: Path) -> None:
        self._files: list[_File] = []
        faults = []
        for file in bag_files(path):
            try:
                self._files.append(_File(file))
            except InputError as error:
                faults.append((file, error))
        if not self._files:
            raise InputError(f"the bag cannot be read: {faults[0][1]}")
        for file, fault in faults:
            _log.warning("%s is lost: %s", file, fault)
        self.kinds = {topic: kind for file in self._files for topic, kind in file.kinds.items()}
        """The message type of each topic."""
        self.counts: Counter[str] = sum((file.counts for file in self._files), Counter())

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        """Each with its topic and the second at which it was recorded. One that is damaged is left out."""
        for file in self._files:
            for topic, nanoseconds, raw in file.records(topics):
                try:
                    message = _deserialize(raw, file.kinds[topic], file.is_ros1)
                except Exception:  # The generated decoders raise whatever bad bytes lead to.
                    file.warn(f"a message of {topic} is damaged")
                else:
                    yield topic, nanoseconds * 1e-9, message

    def first(self, topic: str, count: int = 1) -> list[tuple[float, Any]]:
        """The earliest messages of a topic, each after the second at which it was recorded."""
        return [one[1:] for one in islice(self.messages([topic]), min(count, self.counts[topic]))]


class _File:
    """Read through its index if that is whole, and else from its start."""

    def __init__(self, path: Path) -> None:
        self._name, self._warned = path, set[str]()
        self._path = self._unpacked(path) if path.suffix.lower() == ".zstd" else path
        self._scanner = _SCANNERS[self._path.suffix.lower()]
        self.is_ros1 = self._scanner is scan_ros1
        self.kinds: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self._indexed = False
        with suppress(Exception), self._reader() as reader:  # Each storage format has errors of its own.
            for connection in reader.connections:
                self.kinds[connection.topic] = connection.msgtype
                self.counts[connection.topic] += connection.msgcount
            self._indexed = not has_write_ahead_log(self._path)
        if not self._indexed:
            self._survey()

    def records(self, topics: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
        done: Counter[str] = Counter()
        if not any(self.counts[topic] for topic in topics):
            return
        if self._indexed:
            try:
                with self._reader() as reader:
                    for link, time, raw in reader.messages(
                        [c for c in reader.connections if c.topic in topics]
                    ):
                        done[link.topic] += 1
                        yield link.topic, time, raw
                return
            except Exception:
                self.warn("it is damaged, so only its whole messages are read")
        for topic, _, time, raw in self._scan():
            done[topic] -= 1
            if topic in topics and topic in self.kinds and done[topic] < 0:
                yield topic, time, raw

    def warn(self, loss: str) -> None:
        if loss not in self._warned:
            self._warned.add(loss)
            _log.warning("%s: %s", self._name, loss)

    def _reader(self) -> Any:
        return (rosbag1 if self.is_ros1 else rosbag2).Reader(self._path)

    def _scan(self) -> Iterator[tuple[str, str, int, bytes]]:
        try:
            yield from self._scanner(self._path, self.warn)
        except Exception as error:  # SQLite's, or the file system's.
            self.warn(" ".join(str(error).split())[:200])

    def _survey(self) -> None:
        self.counts.clear()
        first, last = 2**64, 0
        for topic, kind, time, _ in self._scan():
            self.kinds[topic] = kind
            self.counts[topic] += 1
            first, last = min(first, time), max(last, time)
        if not self.counts:
            raise InputError("it holds no whole message")
        self.warn(
            f"it was cut short or never closed. {self.counts.total()} whole messages over"
            f" {(last - first) / 1e9:.1f} s are read; whatever came after {last / 1e9:.3f} is lost"
        )

    def _unpacked(self, path: Path) -> Path:
        folder = mkdtemp(prefix="scene_describer_")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        target = Path(folder, path.stem)
        with zstd.open(path) as packed, target.open("wb") as plain:
            try:
                while block := packed.read1(1 << 20):
                    plain.write(block)
            except (EOFError, zstd.ZstdError):
                self.warn("its compressed data is cut short or damaged")
        return target


@cache
def _types(ros1: bool) -> Any:
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for name in ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage") if ros1 else ():
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return store


def _deserialize(raw: bytes, kind: str, ros1: bool) -> Any:
    if not ros1:
        return _types(False).deserialize_cdr(
            decompress(b"zstd", raw) if raw[:4] == _ZSTD_MAGIC else raw, kind
        )
    try:
        return _types(True).deserialize_ros1(raw, kind)
    except SerdeError:  # Newer versions of the RealSense SDK put the depth's unit after an image.
        return _types(True).deserialize_ros1(raw[:-4], kind)
