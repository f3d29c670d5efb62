"""Frames to and from their messages."""

from array import array

from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.ros.conversions.geometry import to_seconds
from scene_describer.sensors.calibration import camera_from_info
from scene_describer.sensors.images import (
    compress_color,
    compress_depth,
    decode_color,
    decode_depth,
    to_millimetres,
)
from scene_describer.sensors.registration import make_frame


def to_image(pixels: Array, encoding: str, header: Header) -> Image:
    height, width = pixels.shape[:2]
    # Given anything but an array.array, rclpy checks every byte in Python.
    data = array("B", pixels.tobytes())
    return Image(
        header=header, width=width, height=height, encoding=encoding, step=len(data) // height, data=data
    )


def to_compressed(packed: tuple[str, bytes], header: Header) -> CompressedImage:
    return CompressedImage(header=header, format=packed[0], data=array("B", packed[1]))


def to_info(camera: Camera, header: Header) -> CameraInfo:
    k = camera.matrix
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="rational_polynomial" if len(camera.distortion) > 5 else "plumb_bob",
        d=list(camera.distortion),
        k=k.ravel().tolist(),
        r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p=[value for row in k.tolist() for value in (*row, 0.0)],
    )


def to_rgbd(frame: Frame, header: Header, compress: bool = False) -> msg.Rgbd:
    message = msg.Rgbd(header=header, camera_info=to_info(frame.camera, header))
    if compress:
        message.compressed_color = to_compressed(compress_color(frame.color), header)
        message.compressed_depth = to_compressed(compress_depth(frame.depth), header)
    else:
        message.color = to_image(frame.color, "rgb8", header)
        message.depth = to_image(to_millimetres(frame.depth), "16UC1", header)
    return message


def from_rgbd(message: msg.Rgbd) -> Frame:
    stamp = max(0.0, to_seconds(message.header.stamp))
    return make_frame(
        decode_color(message.compressed_color if message.compressed_color.format else message.color),
        decode_depth(message.compressed_depth if message.compressed_depth.format else message.depth),
        camera_from_info(message.camera_info),
        name=f"{stamp:.6f}",
        stamp=stamp,
    )
