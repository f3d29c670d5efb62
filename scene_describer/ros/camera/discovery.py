"""Chooses a camera's topics from those that are being published."""

from collections.abc import Collection
from dataclasses import dataclass

from scene_describer.core.errors import InputError
from scene_describer.ros.camera.presets import PRESETS, Preset
from scene_describer.sensors.bag_topics import (
    ImageStream,
    Topics,
    base_topic,
    choose_images,
    choose_info,
    listed,
)


@dataclass(frozen=True)
class CameraTopics:
    color: str
    depth: str
    info: str
    depth_info: str | None
    preset: str | None


def find_camera(
    images: Collection[str], infos: Collection[str], wanted: Topics, camera: str, compressed: bool
) -> CameraTopics:
    """`camera` is a preset or "auto". The InputError for a missing camera lists the likely topics."""
    if not images:
        raise InputError(
            "nothing publishes images; start the camera's driver (or add driver:=true and camera:=NAME),"
            " and check that ROS_DOMAIN_ID is the same there"
        )
    streams = sorted({base_topic(topic) for topic in images})
    for topic, parameter in ((wanted.color, "color_topic"), (wanted.depth, "depth_topic")):
        if topic and topic not in (*images, *streams):
            raise InputError(f"nothing publishes {topic}; set {parameter} to one of: {listed(streams)}")
    preset, color, depth = _choose(streams, wanted, camera)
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


def _choose(streams: list[str], wanted: Topics, camera: str) -> tuple[str | None, str, str]:
    named = None if camera == "auto" else camera
    for name in [named] if named else PRESETS:
        if pair := _pair_of(PRESETS[name], streams, base_topic(wanted.color)):
            return name, wanted.color or pair[0], wanted.depth or pair[1]
    if named and not (wanted.color or wanted.depth):
        preset = PRESETS[named]
        raise InputError(
            f"nothing publishes both {preset.color} and {preset.depth}; start the {named} driver"
            f" ({preset.registration}), or set color_topic and depth_topic from: {listed(streams)}"
        )
    # A topic's encoding is unknown until it is subscribed to, so its name has to tell.
    topics = filter(None, (*streams, wanted.color, wanted.depth))
    guessed = {topic: ImageStream("16UC1" if "depth" in topic.lower() else "rgb8") for topic in topics}
    try:
        return named, *choose_images(guessed, wanted)
    except InputError as error:
        raise InputError(f"{error}. Set color_topic and depth_topic") from None


def _pair_of(preset: Preset, streams: list[str], wanted_color: str) -> tuple[str, str] | None:
    """The preset's two topics, in whichever namespace the driver was started."""
    for color in [wanted_color] if wanted_color else streams:
        depth = color.removesuffix(preset.color) + preset.depth
        if color.endswith(preset.color) and depth in streams:
            return color, depth
    return None


def _transport(stream: str, images: Collection[str], compressed: bool, suffixes: tuple[str, ...]) -> str:
    packed = [f"{stream}/{suffix}" for suffix in suffixes]
    for topic in [*packed, stream] if compressed else [stream, *packed]:
        if topic in images:
            return topic
    raise InputError(f"{stream} is published neither raw nor as {suffixes[0]}; enable one in the driver")
