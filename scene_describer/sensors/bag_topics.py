"""Which image topics, of a bag or of a running system, belong to one camera."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.sensors.calibration import same_intrinsics
from scene_describer.sensors.images import DEPTH_ENCODINGS

_MAX_LISTED = 12  # Topics in one error message.
_REGISTERED = re.compile(r"registered|aligned_depth_to_color|depth_to_rgb")
_NOT_A_VIEW = re.compile(
    r"(^|[/_])(ir|infra(red)?_?\d?|confidence|disparity|overlay|rgb_to_depth)([/_]|$)", re.IGNORECASE
)
_STREAM_WORDS = {
    "aligned", "camera", "color", "colour", "compressed", "compresseddepth", "data", "depth", "image",
    "preview", "raw", "rect", "rectified", "registered", "rgb", "stereo", "to",
}  # fmt: skip
"""They say what a topic carries. Its other words say whose it is."""


@dataclass(frozen=True)
class ImageStream:
    """What is known of an image topic."""

    encoding: str
    frame: str = ""
    camera: Camera | None = None


@dataclass(frozen=True)
class Topics:
    """Those left empty are found."""

    color: str = ""
    depth: str = ""
    info: str = ""


def base_topic(topic: str) -> str:
    """Without the suffix of an image_transport plugin."""
    return re.sub(r"/(compressed|compressedDepth|theora|zstd|ffmpeg)$", "", topic)


def says_registered(depth_topic: str) -> bool:
    return bool(_REGISTERED.search(depth_topic))


def says_rectified(topic: str) -> bool:
    return bool(re.search(r"(^|[/_])rect(ified)?([/_]|$)", topic))


def choose_images(streams: Mapping[str, ImageStream], wanted: Topics) -> tuple[str, str]:
    """The colour and depth topics that fit each other best: by frame, then calibration, then name."""
    views = [topic for topic in streams if not _NOT_A_VIEW.search(topic)]
    depths = [topic for topic in views if _is_depth(topic, streams[topic].encoding)]
    colors = [topic for topic in views if topic not in depths and not topic.endswith("/compressedDepth")]
    pairs = [
        (color, depth)
        for color in _candidates(wanted.color, colors, "colour", streams)
        for depth in _candidates(wanted.depth, depths, "depth", streams)
    ]
    fitting = [pair for pair in pairs if not _belongs_to_another(*pair, colors, streams)]
    if not fitting and not (wanted.color and wanted.depth):
        raise InputError(
            f"{pairs[0][0]} and {pairs[0][1]} are of different cameras, and no other pair fits;"
            f" name both topics, from: {listed(streams)}"
        )
    return min(fitting or pairs, key=lambda pair: _misfit(pair[0], pair[1], streams))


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


def _candidates(wanted: str, found: list[str], kind: str, topics: Collection[str]) -> list[str]:
    if not (wanted or found):
        raise InputError(f"there is no {kind} image topic; the image topics are: {listed(topics)}")
    return [_named(wanted, topics)] if wanted else sorted(found)


def _is_depth(topic: str, encoding: str) -> bool:
    return encoding in DEPTH_ENCODINGS or ("depth" in base_topic(topic).lower() and "8" not in encoding)


def listed(topics: Collection[str]) -> str:
    return ", ".join(sorted(topics)[:_MAX_LISTED]) or "(there are none)"


def _camera_words(topic: str) -> set[str]:
    return set(re.findall(r"[a-z]+\d*|\d+", topic.lower())) - _STREAM_WORDS


def _name_distance(first: str, second: str) -> int:
    return len(_camera_words(first) ^ _camera_words(second))


def _mismatch(color: str, depth: str, streams: Mapping[str, ImageStream]) -> tuple[bool, bool, int]:
    """Identical cameras may share a frame's name, and simulated ones a calibration too."""
    first, second = streams[color], streams[depth]
    same_frame = first.frame and first.frame == second.frame
    same_view = first.camera and second.camera and same_intrinsics(first.camera, second.camera)
    return not same_frame, not same_view, _name_distance(color, depth)


def _belongs_to_another(
    color: str, depth: str, colors: list[str], streams: Mapping[str, ImageStream]
) -> bool:
    """Whether the depth has the frame, or else the name, of another colour topic and not of this one."""
    frame, words = streams[depth].frame, _camera_words(depth)
    for other in (topic for topic in colors if "mono" not in streams[topic].encoding):
        ours, theirs = (bool(frame) and streams[topic].frame == frame for topic in (color, other))
        if theirs and not ours and _name_distance(other, depth) <= _name_distance(color, depth):
            return True
        if theirs >= ours and _camera_words(other) & words > _camera_words(color) & words:
            return True
    return False


def _misfit(color: str, depth: str, streams: Mapping[str, ImageStream]) -> tuple[object, ...]:
    other_frame, other_view, distance = _mismatch(color, depth, streams)
    return (
        "mono" in streams[color].encoding or "gray" in color,
        other_frame,
        distance,
        other_view and not says_registered(depth),
        "compressed" in color,
        not says_rectified(color),
        color,
        not says_registered(depth),
        depth.endswith("/compressed"),  # Its usual codec, JPEG, keeps 8 bits of the depth.
        "compressed" in depth,
        depth,
    )
