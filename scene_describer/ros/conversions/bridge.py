"""A driver's raw images through cv_bridge, wherever it works, and through our own decoder elsewhere."""

from functools import cache
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.sensors import images

_COLOR_ENCODINGS = (
    "rgb8",
    "bgr8",
    "rgba8",
    "bgra8",
    "mono8",
    "bayer_rggb8",
    "bayer_bggr8",
    "bayer_gbrg8",
    "bayer_grbg8",
)


@cache
def cv_bridge() -> Any:
    """None where it is missing, and under NumPy 2, which crashes the builds of Humble and Jazzy."""
    if not np.__version__.startswith("1."):
        return None
    try:
        from cv_bridge import CvBridge

        bridge = CvBridge()
        bridge.encoding_to_cvtype2("rgb8")  # Its compiled part is imported only on use.
    except (ImportError, AttributeError):
        return None
    return bridge


def color_of(message: Any) -> Array:
    """(height, width, 3) uint8 RGB."""
    if _suits_cv_bridge(message, _COLOR_ENCODINGS):
        return cv_bridge().imgmsg_to_cv2(message, "rgb8")
    return images.decode_color(message)


def depth_of(message: Any) -> Array:
    """(height, width) numbers, in the unit that the driver gave them."""
    if _suits_cv_bridge(message, images.DEPTH_ENCODINGS):
        return cv_bridge().imgmsg_to_cv2(message, "passthrough")
    return images.depth_values(message)


def _suits_cv_bridge(message: Any, encodings: tuple[str, ...]) -> bool:
    """It trusts the message's sizes, which `image_array` checks, and some versions misread padded rows."""
    if getattr(message, "encoding", "") not in encodings or message.is_bigendian or cv_bridge() is None:
        return False
    return images.image_array(message).nbytes == len(message.data)
