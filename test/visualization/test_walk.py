from dataclasses import replace

import numpy as np
from support.walked import around, walked
from support.worlds import Block, looking, view

from scene_describer.core.scene import View
from scene_describer.visualization.walk import Walk

CHAIR = Block("chair", 0, 3)


def walk_through(poses, told=lambda pose: pose):
    walk = None
    for stamp, pose in enumerate(poses):
        frame, scene = view([CHAIR], looking() if pose is None else pose, float(stamp))
        scene = replace(scene, stamp=frame.stamp, camera_pose=None if pose is None else told(pose))
        walk = walk or Walk(scene)
        walk.add(frame, scene)
    return walk


def test_a_corrected_keyframe_takes_the_path_and_the_points_along():
    poses = [looking(x=0.3 * step) for step in range(4)]
    walk = walk_through(poses, told=lambda pose: pose + np.outer((0, 0, 0.4, 0), (0, 0, 0, pose[0, 3] > 0.5)))
    assert walk.finished([]).path[0][-1][1][2, 3] > 1.6
    mapped = walk.finished([(0.0, poses[0]), (2.0, poses[2])])
    np.testing.assert_allclose([pose for _, pose in mapped.path[0]], poses, atol=1e-9)
    open_floor = mapped.points[(np.abs(mapped.points[:, :2] - (1.5, 3)) < 0.5).all(axis=1)]
    assert len(open_floor) > 100 and np.abs(open_floor[:, 2]).max() < 0.01


def test_the_path_breaks_where_the_pose_was_lost_or_jumped():
    walk = walk_through([looking(), looking(x=0.2), None, looking(x=0.4), looking(x=2.5), None])
    assert [[stamp for stamp, _ in stretch] for stretch in walk.finished([]).path] == [[0, 1], [3], [4]]


def test_the_map_is_that_of_the_last_frame_that_was_placed_and_lit():
    walk = walk_through([looking(), looking(x=0.2), None])
    frame, scene = view([], looking(), 3.0)
    walk.add(frame, replace(scene, stamp=3.0, view=View.DARK, camera_pose=looking()))
    assert walk.finished([]).scene.stamp == 1


def test_a_small_map_that_a_lost_camera_starts_does_not_replace_a_large_one():
    large, small = replace(walked([CHAIR], *around()), stamp=1.0), replace(walked([CHAIR]), stamp=3.0)
    walk, frame = Walk(large), view([CHAIR], looking())[0]
    for scene in (large, small, replace(small, stamp=4.0, keyframe=False)):
        walk.add(frame, scene)
    assert (walk.finished([]).scene, walk.finished([]).seconds_left) == (large, 3)
    walk.add(frame, replace(large, stamp=5.0))
    assert walk.finished([]).seconds_left == 0


def test_a_walk_that_never_had_a_pose_keeps_its_last_view():
    mapped = walk_through([None, None]).finished([])
    assert (mapped.scene.stamp, mapped.path, len(mapped.points)) == (1, [], 0)
