import numpy as np
import pytest
from support.recordings import COLOR, MILLIMETRES, Bag, write_folder

from scene_describer.core.errors import InputError
from scene_describer.core.poses import OPTICAL_TO_X_FORWARD, rigid_transform
from scene_describer.sensors.sources import open_source

LEVEL, QUARTER_TURN = (-0.5, 0.5, -0.5, 0.5), (0.0, 0.0, 0.5**0.5, 0.5**0.5)


def drive(tmp_path, *links, topic="/tf", mount=LEVEL, stamps=(10.25, 10.5)):
    """The base goes from x = 0 at 10 s to x = 2 at 11 s, which is recorded after the images."""
    bag = Bag()
    bag.info("/camera/color/camera_info")
    bag.link("/tf_static", "base_link", "color", 0.1, quaternion=mount)
    for link in links:
        bag.link(*link)
    bag.link(topic, "odom", "base_link", 0, 10)
    for stamp in stamps:
        bag.image("/camera/color/image_raw", COLOR, "rgb8", stamp)
        bag.image("/camera/depth/image_raw", MILLIMETRES, "16UC1", stamp)
    bag.link(topic, "odom", "base_link", 2, 11)
    return bag.write(tmp_path)


def places(path, **options):
    return [frame.pose[0, 3] for frame in open_source(path, **options)]


@pytest.mark.parametrize("topic", ["/tf", "/robot1/tf", "/odom"])
def test_poses_are_interpolated_at_the_images_stamps(tmp_path, topic):
    path = drive(tmp_path, topic=topic)
    assert places(path, fixed_frame="/odom") == pytest.approx([0.6, 1.1])
    assert [frame.pose for frame in open_source(path)] == [None, None]


def test_a_localiser_and_a_frame_beside_the_chain_are_followed(tmp_path):
    path = drive(
        tmp_path,
        ("/tf", "map", "odom", 5, 9.5),
        ("/tf", "map", "odom", 6, 10.5),
        ("/tf_static", "map", "dock", 1),
    )
    assert places(path, fixed_frame="map") == pytest.approx([6.35, 7.1])
    assert places(path, fixed_frame="dock") == pytest.approx([5.35, 6.1])


def test_tf_outranks_odometry_and_odometry_reaches_a_base_that_has_a_parent(tmp_path):
    both = drive(
        tmp_path / "a", ("/odom", "odom", "base_link", 50, 10), ("/odom", "odom", "base_link", 60, 11)
    )
    assert places(both, fixed_frame="odom") == pytest.approx([0.6, 1.1])
    hung = drive(tmp_path / "b", ("/tf_static", "base_footprint", "base_link", 3), topic="/odom")
    assert places(hung, fixed_frame="odom") == pytest.approx([0.6, 1.1])


@pytest.mark.parametrize("mount", [LEVEL, (0.0, 0.0, 0.0, 1.0)], ids=["optical", "x forward"])
def test_a_pose_has_optical_axes(tmp_path, mount):
    frame, _ = open_source(drive(tmp_path, mount=mount), fixed_frame="odom")
    assert frame.pose[:3, :3] == pytest.approx(OPTICAL_TO_X_FORWARD[:3, :3])


def test_a_frame_beyond_the_transforms_has_no_pose_and_a_warning_says_why(tmp_path, caplog):
    found = places(drive(tmp_path, stamps=(11.05, 12, 13)), fixed_frame="odom")
    assert found == pytest.approx([2.1, np.nan, np.nan], nan_ok=True)
    assert caplog.text.count("'base_link' to 'odom' is known from 10.000 to 11.000") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed_frame": "mpa"}, "no frame 'mpa'; its frames are: base_link, color, map, odom, other"),
        ({"fixed_frame": "map"}, "from the images' frame 'color' to 'map', only as far as 'odom'"),
        ({"fixed_frame": "odom", "poses": "none"}, "not both"),
    ],
)
def test_a_frame_that_cannot_be_used_is_refused_at_once(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        open_source(drive(tmp_path, ("/tf_static", "map", "other", 0)), **options)


def test_a_folder_has_no_fixed_frame(tmp_path):
    with pytest.raises(InputError, match="only a bag"):
        open_source(write_folder(tmp_path), fixed_frame="odom")


@pytest.mark.parametrize("numbers", [None, 12, 16])
def test_a_bag_takes_a_file_of_stamped_poses(tmp_path, numbers):
    states = [(10.2, (0, 0, 0), (0, 0, 0, 1)), (10.6, (4, 0, 0), QUARTER_TURN)]
    rows = [
        [stamp, *(rigid_transform(*pose).ravel()[:numbers] if numbers else (*pose[0], *pose[1]))]
        for stamp, *pose in states
    ]
    np.savetxt(file := tmp_path / "poses.txt", rows)
    path = drive(tmp_path)
    _, frame = open_source(path, poses=file)
    three_quarters = rigid_transform((3, 0, 0), (0, 0, np.sin(3 * np.pi / 16), np.cos(3 * np.pi / 16)))
    assert frame.pose == pytest.approx(three_quarters, abs=1e-6)
    np.savetxt(file, np.array(rows)[:, 1:])
    with pytest.raises(InputError, match="need stamps"):
        open_source(path, poses=file)


@pytest.mark.parametrize(
    "row", ["{} -1,5 0 0 0 0 0 1,0", "{};-1,5;0;0;0;0;0;1", "{},\N{MINUS SIGN}1.5,0,0,0,0,0,1"]
)
def test_poses_are_read_as_other_locales_write_them(tmp_path, row):
    (file := tmp_path / "poses.csv").write_text(row.format(10))
    assert places(drive(tmp_path, stamps=(10,)), poses=file) == [-1.5]


@pytest.mark.parametrize(
    ("row", "message"),
    [("10,(1.5),0,0,0,0,0,1", "line 1 is not a row"), ("10 1 2 3 0 0 0", "in a row of 7 numbers")],
)
def test_poses_that_could_be_misread_are_refused(tmp_path, row, message):
    (file := tmp_path / "poses.csv").write_text(row)
    with pytest.raises(InputError, match=message):
        open_source(drive(tmp_path), poses=file)
