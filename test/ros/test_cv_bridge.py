"""Our decoding gives cv_bridge's bytes. That runs on the system's Python, whose NumPy it was built for."""

import json
import os
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

from scene_describer.sensors.images import decode_color, image_array

SYSTEM_PYTHON = "/usr/bin/python3"
DECODE = """
import json, sys
from cv_bridge import CvBridge
from sensor_msgs.msg import Image

def decode(fields, wanted):
    return CvBridge().imgmsg_to_cv2(Image(**{**fields, "data": bytes(fields["data"])}), wanted).tolist()

json.dump([decode(*case) for case in json.load(sys.stdin)], sys.stdout)
"""
PIXEL_BYTES = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1, "bayer_grbg8": 1, "bayer_rggb8": 1}
DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}


def image(encoding, data, big_endian=False):
    return {
        "width": 20,
        "height": 16,
        "encoding": encoding,
        "is_bigendian": int(big_endian),
        "step": len(data) // 16,
        "data": list(data),
    }


def test_images_decode_to_the_same_values():
    if not os.access(SYSTEM_PYTHON, os.X_OK) or subprocess.call([SYSTEM_PYTHON, "-c", "import cv_bridge"]):
        pytest.skip("cv_bridge is not installed for the system's Python")
    random = np.random.default_rng(0)
    colors = [image(encoding, random.bytes(20 * 16 * size)) for encoding, size in PIXEL_BYTES.items()]
    depths = [
        image(encoding, random.uniform(0, 9000, 20 * 16).astype(order + kind).tobytes(), order == ">")
        for encoding, kind in DEPTH_TYPES.items()
        for order in "<>"
    ]
    cases = json.dumps([(one, "rgb8") for one in colors] + [(one, "passthrough") for one in depths])
    theirs = json.loads(subprocess.check_output([SYSTEM_PYTHON, "-c", DECODE], input=cases.encode()))
    messages = [SimpleNamespace(**{**one, "data": bytes(one["data"])}) for one in colors + depths]
    ours = [*map(decode_color, messages[: len(colors)]), *map(image_array, messages[len(colors) :])]
    assert [pixels.tolist() for pixels in ours] == theirs
