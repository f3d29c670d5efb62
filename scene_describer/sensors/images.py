"""Decodes `sensor_msgs` Image and CompressedImage as cv_bridge and image_transport do.

Messages are read by their field names, so those of rclpy and those of a bag both work.
"""

import re
import struct
from typing import Any

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.sensors.depth_units import MILLIMETRES, to_metres
from scene_describer.sensors.image_files import color_pixels, depth_pixels
from scene_describer.sensors.limits import MAX_IMAGE_BYTES, check_image_size
from scene_describer.sensors.rvl import decode_rvl

DEPTH_ENCODINGS = ("16UC1", "mono16", "32FC1", "64FC1")

# Channels, and OpenCV's conversion to RGB. OpenCV names a Bayer pattern by its second row.
_FAMILIES = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    **{f"{name}8": ("u1", *family) for name, family in _FAMILIES.items()},
    **{f"{name}16": ("u2", *family) for name, family in _FAMILIES.items()},
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    # A bare OpenCV matrix has OpenCV's order of channels.
    **{f"8UC{_FAMILIES[name][0]}": ("u1", *_FAMILIES[name]) for name in ("mono", "bgr", "bgra")},
    "64FC1": ("f8", 1, None),
    "16UC1": ("u2", 1, None),
    "32FC1": ("f4", 1, None),
}
_DEPTH_HEADER = struct.Struct("<iff")


def decode_color(message: Any) -> Array:
    """(height, width, 3) uint8 RGB."""
    encoding = encoding_of(message)
    if encoding in DEPTH_ENCODINGS:
        raise InputError(f"the colour image is {encoding}, which is depth; are the topics swapped?")
    if _is_compressed(message):
        pixels = color_pixels(_payload(message))
        if encoding.startswith("bayer") and encoding in _ENCODINGS:
            return _to_rgb(pixels[..., 0], encoding)
        # The codec took the channels for BGR, so a publisher that gave it RGB stored them swapped.
        return pixels[..., ::-1].copy() if re.search(r"compressed rgb", message.format) else pixels
    return _to_rgb(image_array(message), encoding)


def decode_depth(message: Any, depth_scale: float | None = None) -> Array:
    """(height, width) float32 metres, with 0 where nothing was measured. The encoding gives the unit."""
    return to_metres(depth_values(message), depth_scale)


def depth_values(message: Any) -> Array:
    """(height, width) numbers, in the unit that the driver gave them."""
    if not _is_compressed(message):
        if message.encoding not in DEPTH_ENCODINGS:
            raise InputError(f"the depth image is {message.encoding!r}; use {', '.join(DEPTH_ENCODINGS)}")
        return image_array(message)
    payload = _payload(message)
    if "compressedDepth" not in message.format:
        return depth_pixels(payload)
    if len(payload) <= _DEPTH_HEADER.size:
        raise InputError("the compressedDepth image is empty")
    body = payload[_DEPTH_HEADER.size :]
    values = decode_rvl(body) if "rvl" in message.format else depth_pixels(body)
    if encoding_of(message) == "32FC1":
        _, scale, offset = _DEPTH_HEADER.unpack_from(payload)
        with np.errstate(all="ignore"):
            values = np.where(values > 0, scale / (values.astype(np.float32) - offset), 0)
    return values


def image_array(message: Any) -> Array:
    """The pixels of an uncompressed image in native byte order: cv_bridge's "passthrough"."""
    if message.encoding not in _ENCODINGS:
        raise InputError(f"the image encoding {message.encoding!r} is not supported; use rgb8 or 16UC1")
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_image_size(width, height)
    kind, channels, _ = _ENCODINGS[message.encoding]
    stored = np.dtype((">" if message.is_bigendian else "<") + kind)
    row = width * channels * stored.itemsize
    if step < row:
        raise InputError(f"the image's step is {step}, but {width} {message.encoding} pixels need {row}")
    if len(message.data) != step * height:
        raise InputError(f"the image has {len(message.data)} bytes, but {height} rows of {step} are declared")
    rows = np.frombuffer(message.data, np.uint8).reshape(height, step)[:, :row]
    pixels = np.ascontiguousarray(rows).view(stored).astype(kind, copy=False)
    return pixels.reshape((height, width, channels) if channels > 1 else (height, width))


def encoding_of(message: Any) -> str:
    """Of the pixels before any compression. A bare `jpeg` or `png` format gives that word."""
    return str(message.format.partition(";")[0].strip() if _is_compressed(message) else message.encoding)


def to_millimetres(depth: Array) -> Array:
    """Depth in metres as a 16UC1 image."""
    return cv2.multiply(depth, np.array([MILLIMETRES]), dtype=cv2.CV_16U)


def compress_color(color: Array, quality: int = 90) -> tuple[str, bytes]:
    """The `format` and `data` of a CompressedImage."""
    bgr = cv2.cvtColor(color, cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return "rgb8; jpeg compressed bgr8", jpeg.tobytes()


def compress_depth(depth: Array) -> tuple[str, bytes]:
    """The `format` and `data` of a `compressedDepth` image, exact to the millimetre."""
    _, png = cv2.imencode(".png", to_millimetres(depth))
    return "16UC1; compressedDepth png", _DEPTH_HEADER.pack(0, 0, 0) + png.tobytes()


def _is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _payload(message: Any) -> bytes:
    if len(message.data) > MAX_IMAGE_BYTES:
        raise InputError(f"the compressed image is over the limit of {MAX_IMAGE_BYTES:,} bytes")
    return bytes(message.data)


def _to_rgb(pixels: Array, encoding: str) -> Array:
    _, channels, conversion = _ENCODINGS[encoding]
    if channels == 2 and pixels.shape[1] % 2:
        raise InputError(f"a {encoding} image needs an even width, not {pixels.shape[1]}")
    color = pixels.copy() if conversion is None else cv2.cvtColor(pixels, conversion)
    return color if color.dtype == np.uint8 else cv2.convertScaleAbs(color, alpha=255 / 65535)
