"""Frames from a ROS 1 or ROS 2 bag."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.sensors.bag_frames import BagFrames
from scene_describer.sensors.bag_poses import BagPoses
from scene_describer.sensors.bag_reader import Bag
from scene_describer.sensors.bag_topics import (
    ImageStream,
    Topics,
    choose_images,
    choose_info,
    says_rectified,
    says_registered,
)
from scene_describer.sensors.calibration import camera_from_info, same_intrinsics
from scene_describer.sensors.depth_units import scale_of
from scene_describer.sensors.images import decode_color, depth_values, encoding_of
from scene_describer.sensors.messages import stamp_of, transform_matrix
from scene_describer.sensors.pairing import Pairer, Stream
from scene_describer.sensors.pose_files import read_trajectory
from scene_describer.sensors.registration import DRIVER_SETTINGS, DepthSensor, aligned_sensor, make_frame
from scene_describer.sensors.rigs import Calibration, read_calibration
from scene_describer.sensors.source import PendingFrame, Source, SourceOptions, recorded_depth

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_SLOP = 0.15  # Seconds. Slow recordings need this much; the pairer narrows it to suit the frame rate.
_MAX_LATENCY = 1.0  # Seconds. Stamps that lag farther behind the other stream's are on another clock.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Streams:
    path: Path
    bag: Bag
    topics: Topics
    first_info: Any
    calibration: Calibration | None
    """From a file, in place of the bag's camera_info."""
    depth_sensor: DepthSensor | None
    depth_scale: float | None
    poses: Callable[[float], Array] | None
    """At a stamp."""


def open_bag(path: Path, topics: Topics, options: SourceOptions) -> Source:
    if options.fps is not None:
        raise InputError(f"{path}: a bag has stamps of its own, and takes no --fps")
    given = read_calibration(options.camera) if options.camera else None
    with errors_prefixed_with(path):
        bag = Bag(path)
        images = _first_messages(bag, _IMAGE_TYPES)
        infos = _first_messages(bag, ("sensor_msgs/msg/CameraInfo",))
        streams = {topic: _stream(topic, image, infos) for topic, image in images.items()}
        color, depth = choose_images(streams, topics)
        info = "" if given else choose_info(color, infos, topics.info)
        if info is None:
            raise InputError(f"there is no camera_info beside {color}; give --info-topic or --camera")
        depth_size = _size(images[depth])
        if given:
            camera = given.rig(_size(images[color]), depth_size)[0]
        else:
            with errors_prefixed_with(info):
                camera = camera_from_info(infos[info], rectified=says_rectified(color))
        sensor = _depth_sensor(bag, color, depth, streams, camera, depth_size)
        scale = options.depth_scale
        if scale is None:
            scale = (given.depth_scale if given else None) or _sdk_depth_scale(bag, depth)
        poses: Callable[[float], Array] | None = None
        if options.fixed_frame:
            poses = BagPoses(bag, options.fixed_frame, streams[color].frame).at
    if isinstance(options.poses, Path):
        poses = read_trajectory(options.poses)
    _log.info("Reading %s and %s%s", color, depth, ", and registering the depth" if sensor else "")
    chosen = _Streams(path, bag, Topics(color, depth, info), infos.get(info), given, sensor, scale, poses)
    return Source(partial(_pending, chosen), min(bag.counts[color], bag.counts[depth]))


def _first_messages(bag: Bag, kinds: tuple[str, ...]) -> dict[str, Any]:
    return {topic: one for topic, kind in bag.kinds.items() if kind in kinds for _, one in bag.first(topic)}


def _stream(topic: str, image: Any, infos: dict[str, Any]) -> ImageStream:
    camera = None
    if info := choose_info(topic, infos):
        with suppress(InputError):  # It is reported if it is needed.
            camera = camera_from_info(infos[info], rectified=says_rectified(topic))
    return ImageStream(encoding_of(image), image.header.frame_id.strip("/"), camera)


def _size(image: Any) -> tuple[int, int]:
    if hasattr(image, "width"):
        return image.width, image.height
    for decode in (depth_values, decode_color):
        with suppress(InputError):
            height, width = decode(image).shape[:2]
            return width, height
    return 0, 0


def _on_two_clocks(bag: Bag, topics: Topics) -> bool:
    color, depth = (
        [stamp_of(image) - arrival for arrival, image in bag.first(topic, 5) if stamp_of(image)]
        for topic in (topics.color, topics.depth)
    )
    skew = abs(median(color) - median(depth)) if color and depth else 0.0
    if skew > _MAX_LATENCY:
        _log.warning("The stamps of colour and depth are %.0f s apart, so they are paired by arrival", skew)
    return skew > _MAX_LATENCY


def _pending(streams: _Streams) -> Iterator[PendingFrame]:
    topics, info, pairer, paired = streams.topics, streams.first_info, Pairer(_SLOP), False
    by_arrival = _on_two_clocks(streams.bag, topics)
    frames = BagFrames(streams.bag)
    for topic, arrival, message in streams.bag.messages([*astuple(topics), *frames.topics]):
        stream: Stream = "color" if topic == topics.color else "depth"
        if topic == topics.info:
            info = message
        elif topic in frames.topics:
            frames.add(message, arrival)
        elif pair := pairer.add(stream, message, 0.0 if by_arrival else stamp_of(message), arrival):
            paired = True
            stamp = stamp_of(pair[0]) or stamp_of(pair[1]) or arrival
            name, up = f"{stamp:.6f}", frames.up(pair[0].header.frame_id.strip("/"), arrival)
            yield PendingFrame(name, stamp, partial(_load, streams, *pair, info, name, stamp, up))
    if not paired:
        raise InputError(
            f"{streams.path}: the stamps of {topics.color} and {topics.depth} are never close enough to pair"
        )


def _load(
    streams: _Streams, color: Any, depth: Any, info: Any, name: str, stamp: float, up: Vector | None
) -> Frame:
    with errors_prefixed_with(f"{streams.path} at {name}"):
        pixels, values = decode_color(color), depth_values(depth)
        scale = scale_of(values, streams.depth_scale)
        if streams.calibration:
            camera = streams.calibration.rig(pixels.shape[1::-1], values.shape[1::-1])[0]
        else:
            camera = camera_from_info(info, rectified=says_rectified(streams.topics.color))
        return make_frame(
            pixels,
            recorded_depth(values, scale),
            camera,
            depth_sensor=streams.depth_sensor,
            name=name,
            stamp=stamp,
            up_hint=up,
            pose=streams.poses(stamp) if streams.poses else None,
            depth_scale=scale,
        )


def _depth_sensor(
    bag: Bag,
    color: str,
    depth: str,
    streams: dict[str, ImageStream],
    camera: Camera,
    depth_size: tuple[int, int],
) -> DepthSensor | None:
    """None if the depth is registered already."""
    color_frame, depth_frame, own = streams[color].frame, streams[depth].frame, streams[depth].camera
    to_color = _sdk_transform(bag, color, depth)
    if says_registered(depth) or (to_color is None and color_frame == depth_frame):
        return aligned_sensor(own, depth_size, camera)
    if own is not None:
        if same_intrinsics(own, camera):
            return None
        to_color = BagFrames(bag).transform(color_frame, depth_frame) if to_color is None else to_color
        if to_color is not None:
            return DepthSensor(own, to_color)
    raise InputError(
        f"{depth} is not registered to {color}, and the bag lacks "
        f"{'a usable camera_info for it' if own is None else 'the transform between them'}. {DRIVER_SETTINGS}"
    )


def _sdk_depth_scale(bag: Bag, depth: str) -> float | None:
    """The RealSense SDK records the metres per unit among its sensor's options."""
    option = re.escape("/".join(depth.split("/")[:3])) + "/option/Depth[ _]Units/value"
    units = [one.data for topic in bag.kinds if re.fullmatch(option, topic) for _, one in bag.first(topic)]
    return round(1 / units[0], 2) if units and units[0] > 0 else None


def _sdk_transform(bag: Bag, color: str, depth: str) -> Array | None:
    """The RealSense SDK records, for each stream, the transform into it from a common frame."""
    topics = [topic.removesuffix("/image/data") + "/tf/0" for topic in (color, depth)]
    found = {topic: transform_matrix(message) for topic, _, message in bag.messages(topics)}
    return found[topics[0]] @ np.linalg.inv(found[topics[1]]) if len(found) == 2 else None
