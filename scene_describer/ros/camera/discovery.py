"""Chooses a camera's topics from those that are being published."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from scene_describer.core.errors import InputError
from scene_describer.ros.camera.presets import PRESETS, Preset
from scene_describer.sensors.bag_topics import (
    ImageStream,
    Topics,
    base_topic,
    choose_images,
    choose_info,
    listed,
    says_registered,
)

Survey = Callable[[Collection[str]], Mapping[str, ImageStream]]
"""Gives the frame and calibration that each of some camera_info topics carries, as far as they are known."""


@dataclass(frozen=True)
class CameraTopics:
    color: str
    depth: str
    info: str
    depth_info: str | None
    preset: str | None


def find_camera(
    images: Collection[str],
    infos: Collection[str],
    wanted: Topics,
    camera: str,
    compressed: bool,
    survey: Survey = lambda _: {},
) -> CameraTopics:
    """`camera` is a preset or "auto". The InputError for a missing camera lists the likely topics."""
    if not images:
        hidden = ". A Discovery Server hides topics, so set camera, or color_topic and depth_topic"
        raise InputError(
            "nothing publishes images; start the camera's driver (or add driver:=true and camera:=NAME),"
            " and check that ROS_DOMAIN_ID is the same there"
            + (hidden if os.environ.get("ROS_DISCOVERY_SERVER") else "")
        )
    streams = sorted({base_topic(topic) for topic in images})
    for topic, parameter in ((wanted.color, "color_topic"), (wanted.depth, "depth_topic")):
        if topic and topic not in (*images, *streams):
            raise InputError(f"nothing publishes {topic}; set {parameter} to one of: {listed(streams)}")
    preset, color, depth = _choose(streams, infos, wanted, camera, survey)
    info = wanted.info or choose_info(color, infos)
    if info not in infos:
        missing = info or f"a camera_info beside {color}"
        raise InputError(f"nothing publishes {missing}; set info_topic to one of: {listed(infos)}")
    return CameraTopics(
        _transport(color, images, compressed, ("compressed",)),
        _transport(depth, images, compressed, ("compressedDepth", "compressed")),
        str(info),
        choose_info(depth, infos),
        preset,
    )


def named_camera(wanted: Topics, camera: str, compressed: bool) -> CameraTopics | None:
    """The topics that the settings alone give, for a graph that does not show them."""
    color, depth, preset = wanted.color, wanted.depth, PRESETS.get(camera)
    if preset:
        color = color or (preset.color if not depth else "")
        depth = depth or next((pair[1] for pair in _pairs_of(preset, [base_topic(color)])), "")
    if not (color and depth):
        return None
    color_info, depth_info = (f"{base_topic(one).rpartition('/')[0]}/camera_info" for one in (color, depth))
    if compressed:
        color += "/compressed" if color == base_topic(color) else ""
        depth += "/compressedDepth" if depth == base_topic(depth) else ""
    return CameraTopics(color, depth, wanted.info or color_info, depth_info, camera if preset else None)


def _choose(
    streams: list[str], infos: Collection[str], wanted: Topics, camera: str, survey: Survey
) -> tuple[str | None, str, str]:
    named = None if camera == "auto" else camera
    matches = [
        (name, color, depth)
        for name in ([named] if named else PRESETS)
        for color, depth in _pairs_of(PRESETS[name], streams)
        if depth in streams
        and base_topic(wanted.color) in ("", color)
        and base_topic(wanted.depth) in ("", depth)
    ]
    if matches:
        name, color, depth = min(matches, key=_preference)
        return name, wanted.color or color, wanted.depth or depth
    if wanted.color and wanted.depth:
        return named, wanted.color, wanted.depth
    if named and not (wanted.color or wanted.depth):
        preset = PRESETS[named]
        raise InputError(
            f"nothing publishes both {preset.color} and {preset.depth}; start the {named} driver"
            f" ({preset.registration}), or set color_topic and depth_topic from: {listed(streams)}"
        )
    known = survey(infos) if len(infos) > 1 else {}
    guessed = {
        topic: replace(known.get(choose_info(topic, infos) or "", ImageStream("")), encoding=_encoding(topic))
        for topic in filter(None, (*streams, wanted.color, wanted.depth))
    }
    try:
        return named, *choose_images(guessed, wanted)
    except InputError as error:
        raise InputError(f"{error}. Set color_topic and depth_topic") from None


def _pairs_of(preset: Preset, streams: list[str]) -> Iterator[tuple[str, str]]:
    """Each colour topic like the preset's, under any namespace and camera name, and its depth topic."""
    for usual in (preset.color, *preset.other_colors):
        color_end, depth_end = (topic.removeprefix(preset.namespace) for topic in (usual, preset.depth))
        for color in streams:
            if color.endswith(color_end):
                yield color, color.removesuffix(color_end) + depth_end


def _preference(match: tuple[str, str, str]) -> int:
    """A driver's own names tell it apart from those whose topics only end alike."""
    name, _, depth = match
    return 0 if depth.endswith(PRESETS[name].depth) else 1 if says_registered(depth) else 2


def _encoding(topic: str) -> str:
    """It is unknown until the topic is subscribed to, so the name has to tell."""
    name = base_topic(topic).lower()
    return "16UC1" if "depth" in name else "mono8" if "mono" in name or "gray" in name else "rgb8"


def _transport(stream: str, images: Collection[str], compressed: bool, suffixes: tuple[str, ...]) -> str:
    packed = [f"{stream}/{suffix}" for suffix in suffixes]
    for topic in [*packed, stream] if compressed else [stream, *packed]:
        if topic in images:
            return topic
    raise InputError(f"{stream} is published neither raw nor as {suffixes[0]}; enable one in the driver")
