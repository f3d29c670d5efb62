"""A room of boxes, ray-cast with NumPy, and a parser that knows the answers."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from scene_describer.core.camera import Camera
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.frame import Frame
from scene_describer.core.poses import up_in_camera
from scene_describer.core.scene import Room, Scene, SceneObject
from scene_describer.mapping.tracker import Tracker

CAMERA = Camera(320, 240, 262.0, 262.0, 159.5, 119.5)
_PATTERN = np.random.default_rng(0).integers(40, 230, (64, 64, 64), dtype=np.uint8)


@dataclass(frozen=True)
class Block:
    label: str
    x: float
    y: float
    size: tuple = (0.5, 0.5, 0.9)
    color: str = "red"
    confidence: float = 0.9

    @property
    def center(self):
        return np.array([self.x, self.y, self.size[2] / 2])


def looking(yaw=0.0, x=0.0, y=0.0):
    """A camera 1.3 m up and tilted down, turned left from the y axis by `yaw` degrees."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("xz", (-105, yaw), degrees=True).as_matrix()
    pose[:3, 3] = x, y, 1.3
    return pose


def view(blocks, pose, stamp=0.0, room="office", bounds=((-3, -3, 0), (3, 4.5, 2.6)), camera=CAMERA):
    """The frame, and the scene that a faultless parser would give."""
    rays = camera.back_project(np.ones((camera.height, camera.width), np.float32))
    rays = np.moveaxis(rays @ pose[:3, :3].T + 1e-9, -1, 0).astype(np.float32, order="C")

    def crossings(low, high):
        first, second = ((np.float32(side - pose[:3, 3]))[:, None, None] / rays for side in (low, high))
        return np.minimum(first, second).max(axis=0), np.maximum(first, second).min(axis=0)

    depth = crossings(*bounds)[1]
    owner = np.full(depth.shape, -1)
    for index, block in enumerate(blocks):
        near, far = crossings(
            block.center - np.divide(block.size, 2), block.center + np.divide(block.size, 2)
        )
        hit = (near > 0) & (near < far) & (near < depth)
        depth[hit], owner[hit] = near[hit], index
    cells = np.floor((pose[:3, 3, None, None] + rays * depth) / 0.23 + 0.371).astype(int) % 64
    color = cv2.cvtColor(cv2.GaussianBlur(_PATTERN[tuple(cells)], (3, 3), 0), cv2.COLOR_GRAY2RGB)
    objects = tuple(
        SceneObject(
            id=index,
            label=block.label,
            name=block.label,
            confidence=block.confidence,
            saliency=0.5,
            cuboid=Cuboid(tuple(block.center), block.size, (0, 0, 0, 1)).transformed(np.linalg.inv(pose)),
            box2d=cv2.boundingRect((owner == index).astype(np.uint8)),
            attributes=(block.color,),
            likely_color=block.color,
        )
        for index, block in enumerate(blocks)
        if block.label and np.count_nonzero(owner == index) > 100
    )
    scene = Scene(str(stamp), Room(room, 0.9), up_in_camera(pose), objects, (camera.width, camera.height))
    return Frame(color, depth, camera, stamp=stamp), scene


class Robot:
    """Feeds a tracker at 2 Hz, and keeps what it reports."""

    def __init__(self):
        self.tracker, self.stamp, self.changes = Tracker(), 100.0, []
        self.restarts = None
        """A number makes the poses those of our own odometry."""

    def watch(self, blocks, frames=4, pose=None, told=lambda pose: pose, parse=lambda scene: scene, **world):
        """`told` spoils the pose that the tracker gets, and `parse` the scene."""
        pose = looking() if pose is None else pose
        frame, scene = view(blocks, pose, **world)
        for _ in range(frames):
            self.stamp += 0.5
            stamped = Frame(frame.color, frame.depth, frame.camera, stamp=self.stamp)
            tracked = self.tracker.update(stamped, parse(scene), told(pose), self.restarts)
            self.changes += tracked.changes
        return tracked

    @property
    def news(self):
        return [(change.kind.value, change.subject and change.subject.name) for change in self.changes]


def ids(scene):
    return {item.name: item.id for item in scene.objects}
