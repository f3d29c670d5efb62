"""What the pictures of a whole sequence need, gathered a frame at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.poses import separation, transform
from scene_describer.core.scene import Room, Scene, SceneObject, View
from scene_describer.core.space import Cell
from scene_describer.visualization.album import Album
from scene_describer.visualization.plan_page import fixed_pose
from scene_describer.visualization.point_cloud import colored_points

Trajectory = Sequence[tuple[float, Array]]
"""Stamps, each with the camera's pose in the fixed frame."""

_SAME_STAMP = 1e-3  # Seconds.
_JUMP = 1.5  # Metres between two frames. The camera did not go that way: the recording was cut, or looped.
_CLOUD_COLUMNS, _MAX_CLOUDS = 160, 200  # At most 80 MB.
_CLOUD_RANGE = 5.0  # Metres. Farther depth is too noisy to add to the picture.
_NEW_VIEW = 0.15  # Metres of `separation` from the last cloud.
_SAME_MAP = 0.7  # The least share of its cells that a map keeps when it is redrawn.
_VOXEL = 0.015  # Metres.
_ABOVE_FLOOR = 0.15  # Metres.


@dataclass(frozen=True, eq=False)
class WalkMap:
    scene: Scene
    """The last one that had a place in the map, if any had."""
    seconds_left: float
    """Of the sequence, after that scene."""
    path: list[Trajectory]
    """Its unbroken stretches."""
    points: Array
    """(n, 3) in the fixed frame."""
    colors: Array
    album: Album

    @property
    def rooms(self) -> list[tuple[Room, tuple[SceneObject, ...]]]:
        """Each with its objects, the camera's own first."""
        scene = self.scene
        return [(scene.room, scene.objects), *((one.room, one.objects) for one in scene.other_rooms)]


class Walk:
    def __init__(self, first: Scene) -> None:
        self._scene, self._album, self._in_map = first, Album(), True
        self._stamps: list[float] = []
        self._poses: list[Array | None] = []
        self._clouds: list[tuple[int, Array, Array]] = []
        """A frame's number, its points in the optical frame, and their colours."""
        self._spacing = _NEW_VIEW

    def add(self, frame: Frame, scene: Scene) -> None:
        pose = scene.camera_pose
        self._stamps.append(scene.stamp or 0.0)
        self._poses.append(pose)
        if scene.keyframe:
            self._album.add(scene, frame.color)
            self._in_map = self._continues_map(scene)
        if self._in_map:
            self._scene = scene
        if self._in_map and scene.keyframe:
            self._add_cloud(frame, pose)

    def finished(self, keyframes: Trajectory) -> WalkMap:
        """`keyframes` are as now best known. Each takes the frames after it along to its corrected place."""
        poses = self._corrected(keyframes)
        path = []
        for _, stretch in groupby(enumerate(poses), key=lambda pair: pair[1] is None):
            placed = [(self._stamps[number], pose) for number, pose in stretch if pose is not None]
            places = np.reshape([pose[:3, 3] for _, pose in placed], (-1, 3))
            cuts = [0, *np.flatnonzero(np.linalg.norm(np.diff(places, axis=0), axis=1) > _JUMP) + 1, None]
            path += [placed[start:end] for start, end in pairwise(cuts) if placed]
        clouds = [(np.zeros((0, 3), np.float32), np.zeros((0, 3), np.uint8))]
        for number, points, colors in reversed(self._clouds):
            if (pose := poses[number]) is not None:
                clouds.append(self._still_there(transform(pose.astype(np.float32), points), colors))
        points, colors = map(np.concatenate, zip(*clouds, strict=True))
        kept = _one_to_a_voxel(points)
        seconds_left = self._stamps[-1] - (self._scene.stamp or 0.0)
        return WalkMap(self._scene, seconds_left, [*path], points[kept], colors[kept], self._album)

    def _continues_map(self, scene: Scene) -> bool:
        """A lost camera starts a new map, which must not replace a larger one."""
        if scene.view is not View.CLEAR or self._scene.camera_pose is None:
            return scene.view is View.CLEAR
        return scene.camera_pose is not None and _seen_cells(scene) >= _SAME_MAP * _seen_cells(self._scene)

    def _add_cloud(self, frame: Frame, pose: Array | None) -> None:
        last = self._poses[self._clouds[-1][0]] if self._clouds else None
        if pose is None or (last is not None and separation(pose, last) < self._spacing):
            return
        points, colors = colored_points(frame, _CLOUD_COLUMNS)
        near = points[:, 2] < _CLOUD_RANGE
        self._clouds.append((len(self._poses) - 1, points[near], colors[near]))
        if len(self._clouds) > _MAX_CLOUDS:
            self._clouds, self._spacing = self._clouds[::2], 2 * self._spacing

    def _corrected(self, keyframes: Trajectory) -> list[Array | None]:
        stamps, corrections = np.array(self._stamps), {}
        for stamp, pose in keyframes:
            same = np.flatnonzero(np.abs(stamps - stamp) < _SAME_STAMP)
            if len(same) and (given := self._poses[same[-1]]) is not None:
                corrections[same[-1]] = pose @ np.linalg.inv(given)
        correction, poses = np.eye(4), []
        for number, given in enumerate(self._poses):
            correction = corrections.get(number, correction)
            poses.append(None if given is None else correction @ given)
        return poses

    def _still_there(self, points: Array, colors: Array) -> tuple[Array, Array]:
        """Without what stood where the floor is now free, such as a person who has gone."""
        if self._scene.space is None:
            return points, colors
        grid = self._scene.space.grid
        places = transform(np.linalg.inv(fixed_pose(self._scene) @ grid.pose), points)
        gone = (grid.sample(grid.cells, places[:, :2]) == Cell.FREE) & (places[:, 2] > _ABOVE_FLOOR)
        return points[~gone], colors[~gone]


def _seen_cells(scene: Scene) -> int:
    return int(np.count_nonzero(scene.space.grid.cells)) if scene.space else 0


def _one_to_a_voxel(points: Array) -> Array:
    """The row of each voxel's first point."""
    voxels = np.floor(points / _VOXEL).astype(np.int64) & (2**21 - 1)
    return np.unique(voxels @ (1, 2**21, 2**42), return_index=True)[1]
