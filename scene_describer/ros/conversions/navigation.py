"""The map of space, and goals, as navigation stacks take them."""

from array import array

import cv2
import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped
from nav_msgs.msg import MapMetaData, OccupancyGrid
from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.arrays import Array
from scene_describer.core.poses import transform
from scene_describer.core.space import CELL_SIZE, Grid
from scene_describer.geometry.goals import Goal
from scene_describer.ros.conversions.geometry import from_pose, to_pose, to_xyz

_OCCUPANCY = np.array([-1, -1, 0, 100], np.int8)
"""For each `Cell`. What was only looked over is unknown."""


def to_occupancy(grid: Grid, camera_pose: Array, header: Header) -> OccupancyGrid:
    """Turned to the axes of the fixed frame, whose z is up, since Nav2 ignores an origin's rotation."""
    pose, (rows, columns) = camera_pose @ grid.pose, grid.cells.shape
    corners = np.array([(0, 0, 0), (columns, 0, 0), (0, rows, 0), (columns, rows, 0)]) * CELL_SIZE
    corners = transform(pose, corners)[:, :2] / CELL_SIZE
    low = np.floor(corners.min(axis=0))
    width, height = np.ceil(corners.max(axis=0) - low).astype(int).tolist()
    turn = pose[:2, :2]
    warp = np.column_stack([turn, corners[0] + turn @ (0.5, 0.5) - low - 0.5])
    cells = cv2.warpAffine(grid.cells, warp, (width, height), flags=cv2.INTER_NEAREST)
    floor = transform(pose, grid.camera * (1, 1, 0))[2]
    origin = Pose(position=to_xyz((*(low * CELL_SIZE), floor), Point))
    info = MapMetaData(
        map_load_time=header.stamp, resolution=CELL_SIZE, width=width, height=height, origin=origin
    )
    return OccupancyGrid(
        header=header, info=info, data=array("b", _OCCUPANCY[cells.astype(np.uint8)].tobytes())
    )


def to_goal(goal: Goal, scene: msg.Scene) -> PoseStamped:
    """In the fixed frame while the camera's pose is known, and else in the scene's own.

    The former has no stamp, which TF takes for "now": a drive may outlast TF's record of the scene's time.
    """
    if not scene.camera_pose:
        return PoseStamped(header=scene.header, pose=to_pose(goal.pose))
    pose = from_pose(scene.camera_pose[0]) @ goal.pose
    yaw = np.arctan2(pose[1, 0], pose[0, 0])
    pose[:3, :3] = cv2.Rodrigues(np.array([0, 0, yaw]))[0]  # Nav2's goals turn about z alone.
    return PoseStamped(header=Header(frame_id=scene.fixed_frame), pose=to_pose(pose))
