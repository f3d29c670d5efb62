"""Small images, messages, folders and bags with known contents."""

import struct
from types import SimpleNamespace

import cv2
import numpy as np
from rosbags.rosbag1 import Writer as Writer1
from rosbags.rosbag2 import StoragePlugin
from rosbags.rosbag2 import Writer as Writer2
from rosbags.typesys import Stores, get_typestore

from scene_describer.core.camera import Camera

CAMERA = Camera(64, 48, 52.0, 52.5, 31.5, 23.5)
CAMERA_YAML = """\
image_width: 64
image_height: 48
camera_matrix:
  rows: 3
  cols: 3
  data: [52.0, 0, 31.5, 0, 52.5, 23.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0, 0, 0, 0, 0]
"""
COLOR = np.random.default_rng(0).integers(0, 256, (48, 64, 3), dtype=np.uint8)
MILLIMETRES = np.random.default_rng(1).integers(500, 5000, (48, 64), dtype=np.uint16)
MILLIMETRES[10:20, 5:30] = 0


def image_message(pixels, encoding, *, padding=0, big_endian=False):
    stored = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(stored.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=7)
    return SimpleNamespace(
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def encoded(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def rvl(pixels):
    """A plain encoder, one nibble at a time."""
    nibbles, values, previous, at = [], pixels.ravel().tolist(), 0, 0

    def put(number):
        while number > 7:
            nibbles.append(number & 7 | 8)
            number >>= 3
        nibbles.append(number)

    while at < len(values):
        for measured in (False, True):
            start = at
            while at < len(values) and bool(values[at]) == measured:
                at += 1
            put(at - start)
        for value in values[start:at]:
            put((value - previous) << 1 ^ (value - previous) >> 31)
            previous = value
    digits = "".join(f"{nibble:x}" for nibble in nibbles)
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *pixels.shape[::-1], *words)


def write_folder(folder, names=("1", "2")):
    for kind, pixels in (("rgb", COLOR[..., ::-1]), ("depth", MILLIMETRES)):
        (folder / kind).mkdir(parents=True)
        for name in names:
            (folder / kind / f"{name}.png").write_bytes(encoded(pixels))
    (folder / "camera.yaml").write_text(CAMERA_YAML)
    return folder


def write_tum(folder, count=3):
    stamps = [f"{100 + index / 10:.6f}" for index in range(count)]
    write_folder(folder, stamps)
    for kind, lag in (("rgb", 0), ("depth", 0.01)):
        lines = [f"{float(stamp) + lag:.6f} {kind}/{stamp}.png" for stamp in stamps]
        (folder / f"{kind}.txt").write_text("\n".join(["# timestamp filename", *lines, ""]))
    return folder


class Bag:
    """Collects messages, then writes them as a "ros1", "sqlite3" or "mcap" bag."""

    def __init__(self, storage="sqlite3"):
        self._storage, self._messages = storage, []
        self._types = get_typestore(Stores.ROS1_NOETIC if storage == "ros1" else Stores.ROS2_HUMBLE)

    def image(self, topic, pixels, encoding, stamp, frame="color"):
        fields = vars(image_message(pixels, encoding))
        self._add(topic, "sensor_msgs/msg/Image", header=self._header(stamp, frame), **fields)

    def compressed(self, topic, format, data, stamp, frame="color"):
        header, data = self._header(stamp, frame), np.frombuffer(data, np.uint8)
        self._add(topic, "sensor_msgs/msg/CompressedImage", header=header, format=format, data=data)

    def info(self, topic, camera=CAMERA):
        matrices = {
            "d": np.array(camera.distortion),
            "k": camera.matrix.ravel(),
            "r": np.zeros(9),
            "p": np.zeros(12),
        }
        self._add(
            topic,
            "sensor_msgs/msg/CameraInfo",
            header=self._header(0, ""),
            height=camera.height,
            width=camera.width,
            distortion_model="plumb_bob",
            binning_x=0,
            binning_y=0,
            roi=self._types.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
            **{
                name.upper() if self._storage == "ros1" else name: values for name, values in matrices.items()
            },
        )

    def static_transforms(self, links):
        """Each link is a parent, a child and the child's x in the parent."""
        stamped = self._types.types["geometry_msgs/msg/TransformStamped"]
        transforms = [stamped(self._header(0, parent), child, self._shift(x)) for parent, child, x in links]
        self._add("/tf_static", "tf2_msgs/msg/TFMessage", transforms=transforms)

    def turn(self, topic, parent, child, quaternion):
        shift = self._shift(0.0)
        shift.rotation = type(shift.rotation)(*quaternion)
        link = self._types.types["geometry_msgs/msg/TransformStamped"](self._header(0, parent), child, shift)
        self._add(topic, "tf2_msgs/msg/TFMessage", transforms=[link])

    def link(self, topic, parent, child, x, stamp=0.0, quaternion=(0.0, 0.0, 0.0, 1.0)):
        """As TF, or as odometry on a topic that is named so."""
        types, shift = self._types.types, self._shift(float(x))
        shift.rotation = type(shift.rotation)(*quaternion)
        header = self._header(stamp, parent)
        if "odom" not in topic:
            link = types["geometry_msgs/msg/TransformStamped"](header, child, shift)
            return self._add(topic, "tf2_msgs/msg/TFMessage", transforms=[link])
        pose = types["geometry_msgs/msg/Pose"](types["geometry_msgs/msg/Point"](x, 0.0, 0.0), shift.rotation)
        twist = types["geometry_msgs/msg/Twist"](shift.translation, shift.translation)
        return self._add(
            topic,
            "nav_msgs/msg/Odometry",
            header=header,
            child_frame_id=child,
            pose=types["geometry_msgs/msg/PoseWithCovariance"](pose, np.zeros(36)),
            twist=types["geometry_msgs/msg/TwistWithCovariance"](twist, np.zeros(36)),
        )

    def imu(self, topic, frame, force):
        still = self._shift(0.0)
        vector, zeros = type(still.translation), np.zeros(9)
        fields = (
            self._header(0, frame),
            still.rotation,
            zeros,
            still.translation,
            zeros,
            vector(*force),
            zeros,
        )
        self._messages.append((topic, self._types.types["sensor_msgs/msg/Imu"](*fields)))

    def transform(self, topic, x):
        self._messages.append((topic, self._shift(x)))

    def number(self, topic, value):
        self._add(topic, "std_msgs/msg/Float32", data=value)

    def write(self, folder, compression=None):
        """`compression` is the arguments of the writer's `set_compression`."""
        folder.mkdir(exist_ok=True)
        if self._storage == "ros1":
            path, serialize = folder / "recording.bag", self._types.serialize_ros1
            writer = Writer1(path)
        else:
            path, serialize = folder / "recording", self._types.serialize_cdr
            writer = Writer2(path, version=8, storage_plugin=StoragePlugin[self._storage.upper()])
        if compression:
            writer.set_compression(*compression)
        with writer:
            connections = {}
            for index, (topic, message) in enumerate(self._messages):
                if topic not in connections:
                    connections[topic] = writer.add_connection(
                        topic, message.__msgtype__, typestore=self._types
                    )
                writer.write(
                    connections[topic], 10**9 + index * 10**7, serialize(message, message.__msgtype__)
                )
        return path

    def _add(self, topic, kind, **fields):
        self._messages.append((topic, self._types.types[kind](**fields)))

    def _shift(self, x):
        kinds = [
            self._types.types[f"geometry_msgs/msg/{name}"] for name in ("Transform", "Vector3", "Quaternion")
        ]
        return kinds[0](kinds[1](x, 0.0, 0.0), kinds[2](0.0, 0.0, 0.0, 1.0))

    def _header(self, stamp, frame):
        time = self._types.types["builtin_interfaces/msg/Time"](*divmod(round(stamp * 1e9), 10**9))
        return self._types.types["std_msgs/msg/Header"](*[0] * (self._storage == "ros1"), time, frame)
