"""Which topics of a recording belong to the camera."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import takewhile

from scene_describer.core.errors import InputError
from scene_describer.sensors.images import DEPTH_ENCODINGS

_MAX_LISTED = 12  # Topics in one error message.
_REGISTERED = re.compile(r"registered|aligned_depth_to_color|depth_to_rgb")
_NOT_A_VIEW = re.compile(
    r"(^|[/_])(ir|infra(red)?_?\d?|confidence|overlay|rgb_to_depth)([/_]|$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Topics:
    """Those left empty are found in the bag."""

    color: str = ""
    depth: str = ""
    info: str = ""


def base_topic(topic: str) -> str:
    """Without the suffix of an image_transport plugin."""
    return re.sub(r"/(compressed|compressedDepth|theora|zstd|ffmpeg)$", "", topic)


def says_registered(depth_topic: str) -> bool:
    return bool(_REGISTERED.search(depth_topic))


def says_rectified(topic: str) -> bool:
    return bool(re.search(r"(^|[/_])rect([/_]|$)", topic))


def choose_images(encodings: Mapping[str, str], wanted: Topics) -> tuple[str, str]:
    """The colour and depth topics, given the encoding of every image topic."""
    views = [topic for topic in encodings if not _NOT_A_VIEW.search(topic)]
    depths = [
        topic
        for topic in views
        if encodings[topic] in DEPTH_ENCODINGS or ("depth" in topic.lower() and "8" not in encodings[topic])
    ]
    colors = [topic for topic in views if topic not in depths]
    color = _named(wanted.color, encodings) or min(
        _some(colors, "colour", encodings),
        key=lambda topic: (
            "mono" in encodings[topic],
            "compressed" in topic,
            not says_rectified(topic),
            topic,
        ),
    )
    depth = _named(wanted.depth, encodings) or min(
        _some(depths, "depth", encodings),
        key=lambda topic: (
            -_shared_namespaces(topic, color),
            not says_registered(topic),
            "compressed" in topic,
            topic,
        ),
    )
    return color, depth


def choose_info(image_topic: str, infos: Collection[str], wanted: str = "") -> str | None:
    """The camera_info beside an image topic, or beside its parent for a transport such as `compressed`."""
    if wanted:
        return _named(wanted, infos)
    base = base_topic(image_topic).rpartition("/")[0]
    sdk_base = base.removesuffix("/image") + "/info"  # The RealSense SDK's own recordings.
    return next((name for folder in (base, sdk_base) if (name := f"{folder}/camera_info") in infos), None)


def _named(topic: str, topics: Collection[str]) -> str:
    spellings = [name for name in topics if name.strip("/") == topic.strip("/")]
    if topic and not spellings:
        raise InputError(f"there is no topic {topic} of the right type; there are: {listed(topics)}")
    return spellings[0] if topic else ""


def _some(candidates: list[str], kind: str, topics: Collection[str]) -> list[str]:
    if not candidates:
        raise InputError(f"there is no {kind} image topic; the image topics are: {listed(topics)}")
    return candidates


def listed(topics: Collection[str]) -> str:
    return ", ".join(sorted(topics)[:_MAX_LISTED]) or "(there are none)"


def _shared_namespaces(first: str, second: str) -> int:
    pairs = zip(first.split("/")[:-1], second.split("/")[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
