"""Finds a folder's images, and which of them belong together."""

import glob
import logging
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import printable_name
from scene_describer.sensors.image_files import DEPTH_SUFFIXES, SUFFIXES

_MAX_NUMBER_DIGITS = 8  # Longer numbers in file names are stamps.
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FrameFiles:
    key: str
    """What the patterns' `*` stands for."""
    name: str
    colors: list[Path]
    depths: list[Path]
    """A whole frame has one of each."""
    stamp: float | None = None


def child(folder: Path, *names: str) -> Path | None:
    """The first of these relative paths that exists, in any letter case."""
    for name in names:
        path = folder
        for part in name.split("/"):
            if not (path / part).exists() and path.is_dir():
                part = next((one for one in sorted(os.listdir(path)) if one.lower() == part.lower()), part)  # noqa: PTH208
            path = path / part if part != ".." else path.resolve().parent
        if path.exists():
            return path
    return None


def natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def frame_numbers(frames: list[FrameFiles]) -> list[int]:
    """Those in the file names, which leave gaps where frames were dropped; or else 0, 1, 2 and so on."""
    found = [re.search(rf"(?<![\d.])\d{{1,{_MAX_NUMBER_DIGITS}}}$", frame.key) for frame in frames]
    numbers = [int(digits[0]) for digits in found if digits]
    return (
        numbers if len(numbers) == len(frames) and numbers == sorted(set(numbers)) else [*range(len(frames))]
    )


def layout_frames(folder: Path, color: str, depth: str) -> list[FrameFiles]:
    """Patterns are like `rgb|color/frame*`: the folder's possible names, and the stem. Empty if none fit."""
    colors, depths = _by_stem(folder, color, SUFFIXES), _by_stem(folder, depth, DEPTH_SUFFIXES)
    return _paired(_without(colors, depths), depths) if depths else []


def pattern_frames(color: Path, depth: Path) -> list[FrameFiles]:
    """Of two files, or of two shell patterns or folders."""
    if not any(_is_pattern(path) or path.is_dir() for path in (color, depth)):
        return [FrameFiles(color.stem, printable_name(color.stem), [color], [depth])]
    depths = _by_wildcards(depth, DEPTH_SUFFIXES)
    colors = _without(_by_wildcards(color, SUFFIXES), depths)
    if not colors:
        raise InputError(f"{color} matches no file that {depth} does not match too")
    if colors.keys().isdisjoint(depths):
        if len(colors) != len(depths):
            raise InputError(
                f"the {len(colors)} files of {color} and the {len(depths)} of {depth} do not pair: "
                "* must stand for the same text in both, or they must be equally many"
            )
        _log.warning("The names of the colour and depth files differ, so they are paired in order")
        keys = (sorted(files, key=natural_order) for files in (colors, depths))
        depths = {ours: depths[theirs] for ours, theirs in zip(*keys, strict=True)}
    return _paired(colors, depths)


def _paired(colors: dict[str, list[Path]], depths: dict[str, list[Path]]) -> list[FrameFiles]:
    distinct = len({paths[0].stem for paths in colors.values()}) == len(colors)
    return [
        FrameFiles(
            key,
            printable_name(colors[key][0].stem if distinct else key.replace("/", "-")),
            colors[key],
            depths.get(key, []),
        )
        for key in sorted(colors, key=natural_order)
    ]


def _without(colors: dict[str, list[Path]], depths: dict[str, list[Path]]) -> dict[str, list[Path]]:
    taken = {path for paths in depths.values() for path in paths}
    return {key: paths for key, paths in colors.items() if taken.isdisjoint(paths)}


def _by_stem(folder: Path, pattern: str, suffixes: Collection[str]) -> dict[str, list[Path]]:
    places, _, stem = pattern.rpartition("/")
    place = child(folder, *places.split("|")) if places else folder
    expression = re.compile(re.escape(stem).replace(r"\*", "(.+)"), re.IGNORECASE | re.DOTALL)
    files: dict[str, list[Path]] = {}
    for path in sorted(place.iterdir()) if place and place.is_dir() else ():
        if (
            path.suffix.lower() in suffixes
            and path.name[0] != "."
            and (found := expression.fullmatch(path.stem))
        ):
            files.setdefault(found[1], []).append(path)
    return files


def _is_pattern(path: Path) -> bool:
    return bool(re.search(r"[*?\[]", str(path))) and not path.exists()


def _by_wildcards(pattern: Path, suffixes: Collection[str]) -> dict[str, list[Path]]:
    text = f"{glob.escape(str(pattern))}/*" if pattern.is_dir() else str(pattern)
    pieces = [str(pattern) + "/", ""] if pattern.is_dir() else re.split(r"[*?]|\[.*?\]", text)
    files: dict[str, list[Path]] = {}
    for name in sorted(glob.glob(text)):  # noqa: PTH207
        if (path := Path(name)).suffix.lower() in suffixes:
            key = name.removeprefix(pieces[0]).removesuffix(pieces[-1]).removesuffix(path.suffix)
            files.setdefault(key, []).append(path)
    if not files:
        raise InputError(f"{pattern}: no image matches ({', '.join(suffixes)})")
    return files
