import pytest
from support.recordings import COLOR, MILLIMETRES, Bag

from scene_describer.sensors.sources import open_source

LEVEL, ON_ITS_SIDE, UNTURNED = (-0.5, 0.5, -0.5, 0.5), (0.0, 0.5**0.5, 0.0, 0.5**0.5), (0.0, 0.0, 0.0, 1.0)
"""The optical frame in one whose z is up: with its y pointing down, and with its x pointing down."""


def hints(tmp_path, *steps):
    """Each step adds messages, and is followed by a frame."""
    bag = Bag()
    bag.info("/camera/color/camera_info")
    for stamp, step in enumerate(steps, start=1):
        step(bag)
        bag.image("/camera/color/image_raw", COLOR, "rgb8", stamp)
        bag.image("/camera/depth/image_raw", MILLIMETRES, "16UC1", stamp)
    return [frame.up_hint for frame in open_source(bag.write(tmp_path))]


@pytest.mark.parametrize("root", ["base_link", "robot1/odom", "/map"])
def test_tf_says_how_the_camera_is_mounted(tmp_path, root):
    (up,) = hints(tmp_path, lambda bag: bag.turn("/tf_static", root, "color", ON_ITS_SIDE))
    assert up == pytest.approx((-1, 0, 0))


def test_a_moving_link_is_followed(tmp_path):
    first, second = hints(
        tmp_path,
        lambda bag: bag.turn("/tf", "odom", "color", LEVEL),
        lambda bag: bag.turn("/tf", "odom", "color", ON_ITS_SIDE),
    )
    assert (*first, *second) == pytest.approx((0, -1, 0, -1, 0, 0))


def test_a_drivers_own_root_says_nothing_of_up(tmp_path):
    assert hints(tmp_path, lambda bag: bag.turn("/tf_static", "camera_link", "color", LEVEL)) == [None]


def test_an_imu_at_rest_is_turned_into_the_optical_frame_and_outranks_the_base(tmp_path):
    def record(bag):
        bag.turn("/tf_static", "base_link", "color", LEVEL)
        bag.turn("/tf_static", "base_link", "imu", UNTURNED)
        bag.imu("/imu", "imu", (0.0, 9.8, 0.0))
        bag.imu("/imu", "imu", (15.0, 0.0, 0.0))

    def fall_silent(bag):
        for _ in range(60):
            bag.info("/camera/color/camera_info")

    fresh, stale = hints(tmp_path, record, fall_silent)
    assert (*fresh, *stale) == pytest.approx((-1, 0, 0, 0, -1, 0))


def test_an_imu_that_tf_does_not_join_to_the_camera_is_left_out(tmp_path):
    assert hints(tmp_path, lambda bag: bag.imu("/imu", "imu", (0.0, 9.8, 0.0))) == [None]
