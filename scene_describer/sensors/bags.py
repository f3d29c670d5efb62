"""Frames from a ROS 1 or ROS 2 bag, without ROS."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.sensors.bag_topics import (
    Topics,
    choose_images,
    choose_info,
    says_rectified,
    says_registered,
)
from scene_describer.sensors.calibration import camera_from_info, read_camera, same_intrinsics
from scene_describer.sensors.images import decode_color, decode_depth, encoding_of
from scene_describer.sensors.messages import stamp_of, transform_matrix
from scene_describer.sensors.pairing import Pairer
from scene_describer.sensors.registration import DRIVER_SETTINGS, DepthSensor, make_frame
from scene_describer.sensors.source import PendingFrame, Source, require_depth

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_SLOP = 0.15  # Seconds. Slow recordings need this much; the pairer narrows it to suit the frame rate.
_TRANSFORMS_READ = 200  # Messages. A camera's own links are among a bag's first.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Streams:
    path: Path
    topics: Topics
    first_info: Any
    camera: Camera | None
    """From a file, in place of the bag's camera_info."""
    depth_sensor: DepthSensor | None
    depth_scale: float | None


def open_bag(path: Path, topics: Topics, camera: Path | None, depth_scale: float | None) -> Source:
    given = read_camera(camera) if camera else None
    with _reading(path) as bag:
        images = _first_messages(bag, _IMAGE_TYPES)
        infos = _first_messages(bag, ["sensor_msgs/msg/CameraInfo"])
        color, depth = choose_images({topic: encoding_of(image) for topic, image in images.items()}, topics)
        info = "" if given else choose_info(color, infos, topics.info)
        if info is None:
            raise InputError(f"there is no camera_info beside {color}; give --info-topic or --camera")
        with errors_prefixed_with(info):
            color_camera = given or camera_from_info(infos[info], rectified=says_rectified(color))
        sensor = _depth_sensor(
            bag, color, depth, images, color_camera, infos.get(choose_info(depth, infos) or "")
        )
        count = min(bag.topics[color].msgcount, bag.topics[depth].msgcount)
    _log.info("Reading %s and %s%s", color, depth, ", and registering the depth" if sensor else "")
    streams = _Streams(path, Topics(color, depth, info), infos.get(info), given, sensor, depth_scale)
    return Source(partial(_pending, streams), count)


@contextmanager
def _reading(path: Path) -> Iterator[AnyReader]:
    with errors_prefixed_with(path):
        try:
            # Bags from before Iron hold no message definitions.
            with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
                yield bag
        except InputError:
            raise
        except Exception as error:  # Each storage format and decompressor has errors of its own.
            raise InputError(f"the bag cannot be read: {' '.join(str(error).split())[:200]}") from None


def _messages(bag: AnyReader, topics: Sequence[str]) -> Iterator[tuple[str, float, Any]]:
    if connections := [connection for connection in bag.connections if connection.topic in topics]:
        for connection, nanoseconds, raw in bag.messages(connections):
            yield connection.topic, nanoseconds * 1e-9, bag.deserialize(raw, connection.msgtype)


def _first_messages(bag: AnyReader, types: Sequence[str]) -> dict[str, Any]:
    topics = [name for name, topic in bag.topics.items() if topic.msgtype in types]
    return {topic: message for topic in topics for _, _, message in islice(_messages(bag, [topic]), 1)}


def _pending(streams: _Streams) -> Iterator[PendingFrame]:
    topics, info, pairer, paired = streams.topics, streams.first_info, Pairer(_SLOP), False
    with _reading(streams.path) as bag:
        for topic, arrival, message in _messages(bag, astuple(topics)):
            if topic == topics.info:
                info = message
            elif pair := pairer.add(
                "color" if topic == topics.color else "depth", message, stamp_of(message), arrival
            ):
                paired = True
                stamp = stamp_of(pair[0]) or stamp_of(pair[1]) or arrival
                name = f"{stamp:.6f}"
                yield PendingFrame(name, stamp, partial(_load, streams, *pair, info, name, stamp))
        if not paired:
            raise InputError(
                f"the stamps of {topics.color} and {topics.depth} are never close enough to pair"
            )


def _load(streams: _Streams, color: Any, depth: Any, info: Any, name: str, stamp: float) -> Frame:
    with errors_prefixed_with(f"{streams.path} at {name}"):
        return make_frame(
            decode_color(color),
            require_depth(decode_depth(depth, streams.depth_scale)),
            streams.camera or camera_from_info(info, rectified=says_rectified(streams.topics.color)),
            depth_sensor=streams.depth_sensor,
            name=name,
            stamp=stamp,
        )


def _depth_sensor(
    bag: AnyReader, color: str, depth: str, images: dict[str, Any], color_camera: Camera, depth_info: Any
) -> DepthSensor | None:
    """None if the depth is registered already."""
    color_frame, depth_frame = (images[topic].header.frame_id.strip("/") for topic in (color, depth))
    to_color = _sdk_transform(bag, color, depth)
    if says_registered(depth) or (to_color is None and color_frame == depth_frame):
        return None
    if depth_info is not None:
        camera = camera_from_info(depth_info, rectified=says_rectified(depth))
        if same_intrinsics(camera, color_camera):
            return None
        to_color = _tf_transform(bag, color_frame, depth_frame) if to_color is None else to_color
        if to_color is not None:
            return DepthSensor(camera, to_color)
    raise InputError(
        f"{depth} is not registered to {color}, and the bag lacks "
        f"{'its camera_info' if depth_info is None else 'the transform between them'}. {DRIVER_SETTINGS}"
    )


def _sdk_transform(bag: AnyReader, color: str, depth: str) -> Array | None:
    """The RealSense SDK records, for each stream, the transform into it from a common frame."""
    topics = [topic.removesuffix("/image/data") + "/tf/0" for topic in (color, depth)]
    found = {topic: transform_matrix(message) for topic, _, message in _messages(bag, topics)}
    return found[topics[0]] @ np.linalg.inv(found[topics[1]]) if len(found) == 2 else None


def _tf_transform(bag: AnyReader, color_frame: str, depth_frame: str) -> Array | None:
    parents = {}
    for topic in ("/tf", "/tf_static"):
        for _, _, message in islice(_messages(bag, [topic]), _TRANSFORMS_READ):
            for link in message.transforms:
                with suppress(InputError):  # A broken link matters only if it lies between the two.
                    parents[link.child_frame_id.strip("/")] = (
                        link.header.frame_id.strip("/"),
                        transform_matrix(link.transform),
                    )
    from_color, from_depth = _ancestors(parents, color_frame), _ancestors(parents, depth_frame)
    shared = next((frame for frame in from_color if frame in from_depth), None)
    return None if shared is None else np.linalg.inv(from_color[shared]) @ from_depth[shared]


def _ancestors(parents: dict[str, tuple[str, Array]], frame: str) -> dict[str, Array]:
    """The transform from a frame to itself and to each frame above it."""
    chain: dict[str, Array] = {frame: np.eye(4)}
    while frame in parents and parents[frame][0] not in chain:
        parent, step = parents[frame]
        chain[parent] = step @ chain[frame]
        frame = parent
    return chain
