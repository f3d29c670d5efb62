"""cv_bridge gives the same pixels as our own decoder. `make test-oldest` runs this with a real one."""

import os

import numpy as np
import pytest
from std_msgs.msg import Header
from support.drivers import RED, SMALL, Driver

from scene_describer import msg
from scene_describer.core.errors import InputError
from scene_describer.ros.conversions.bridge import color_of, cv_bridge, depth_of
from scene_describer.ros.conversions.images import from_rgbd, to_image
from scene_describer.ros.nodes.rgbd_sync import SyncNode
from scene_describer.sensors.images import decode_color, depth_values

pytestmark = pytest.mark.skipif(
    cv_bridge() is None and "EXPECT_CV_BRIDGE" not in os.environ, reason="cv_bridge needs NumPy 1"
)
CHANNELS = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1, "bayer_grbg8": 1, "bayer_rggb8": 1}


@pytest.mark.parametrize("encoding", CHANNELS)
def test_colour_is_the_same(encoding):
    pixels = np.random.default_rng(0).integers(0, 256, (16, 20, CHANNELS[encoding]), np.uint8)
    image = to_image(pixels, encoding, Header())
    np.testing.assert_array_equal(cv_bridge().imgmsg_to_cv2(image, "rgb8"), decode_color(image))
    np.testing.assert_array_equal(color_of(image), decode_color(image))


@pytest.mark.parametrize(("encoding", "kind"), [("16UC1", "u2"), ("mono16", "u2"), ("32FC1", "f4")])
def test_depth_is_the_same_and_a_short_message_is_refused(encoding, kind):
    image = to_image(np.random.default_rng(0).uniform(0, 9000, (16, 20)).astype(kind), encoding, Header())
    np.testing.assert_array_equal(cv_bridge().imgmsg_to_cv2(image), depth_values(image))
    np.testing.assert_array_equal(depth_of(image), depth_values(image))
    image.height += 1
    with pytest.raises(InputError, match="bytes"):
        depth_of(image)


def test_the_node_uses_it(world):
    Driver(world, SMALL)
    world.start(SyncNode)
    frames = world.collect(msg.Rgbd, "rgbd")
    world.until(lambda: frames and world.observer.values("rgbd_sync"))
    assert world.observer.values("rgbd_sync")["raw image decoder"] == "cv_bridge"
    assert tuple(from_rgbd(frames[-1]).color[45, 60]) == RED
