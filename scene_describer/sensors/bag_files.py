"""Which files make up a bag. Its metadata.yaml is only a hint, since a power cut loses it."""

import logging
import re
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.sensors.frame_files import child, natural_order

_STORAGE = re.compile(r"(?P<series>[^.].*?)(_\d+)?\.(mcap|db3|bag)(\.zstd|\.active)?", re.IGNORECASE)
_MAX_METADATA_BYTES = 4 << 20
_log = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return bool(child(path, "metadata.yaml") or _storage_files(path))
    return bool(_STORAGE.fullmatch(path.name))


def bag_files(path: Path) -> list[Path]:
    """In the order of recording. It warns of those that are listed but lost."""
    if not path.is_dir():
        return [path]
    files = _storage_files(path)
    named = _named_files(child(path, "metadata.yaml"))
    if lost := sorted(named - {_plain_name(file.name) for file in files}, key=natural_order):
        _log.warning("%s: metadata.yaml lists %s, whose messages are lost", path, ", ".join(lost[:10]))
    if not files:
        raise InputError("the bag has no .mcap or .db3 file")
    files = [file for file in files if _series(file.name) in set(map(_series, named))] or files
    if len({_series(file.name) for file in files}) > 1 and not named:
        raise InputError(f"it holds several bags, such as {files[0].name} and {files[-1].name}; name one")
    if not named and files[0].suffix.lower() not in (".bag", ".active"):
        _log.warning("%s: metadata.yaml is missing or damaged, so the files are read without it", path)
    return files


def _storage_files(folder: Path) -> list[Path]:
    """A file that the recorder was still compressing is there twice, and the plain one is whole."""
    found = [file for file in folder.iterdir() if _STORAGE.fullmatch(file.name) and file.is_file()]
    plain = [file for file in found if file.suffix != ".zstd" or file.with_suffix("") not in found]
    return sorted(plain, key=lambda file: natural_order(file.name))


def _named_files(metadata: Path | None) -> set[str]:
    if metadata is None:
        return set()
    with metadata.open(encoding="utf-8", errors="replace") as file:
        items = re.findall(r"^ *- +(.{1,300})$", file.read(_MAX_METADATA_BYTES), re.MULTILINE)
    names = (Path(item.removeprefix("path:").strip(" '\"")).name for item in items)
    return {_plain_name(name) for name in names if _STORAGE.fullmatch(name)}


def _plain_name(name: str) -> str:
    return name.removesuffix(".zstd")


def _series(name: str) -> str:
    """What the splits of one recording share. ROS 1 also puts each split's time into its name."""
    found = _STORAGE.fullmatch(name)
    return re.sub(r"_?\d{4}(-\d\d){5}$", "", found["series"]) if found and found[2] else name
