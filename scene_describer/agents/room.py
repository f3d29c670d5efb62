"""What the tools know of a room, whether from a recording or from running nodes."""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Change, ChangeKind, Scene
from scene_describer.language.dialogue.answer import Answer
from scene_describer.visualization.album import Album

CAMERA_FRAME = "camera"
_CHANGES_KEPT = 200


@dataclass(frozen=True, eq=False)
class RoomState:
    scene: Scene
    frame: str
    """The name of the frame that replies are in: the fixed one, or else the camera's optical one."""
    to_frame: Array
    """From the scene's optical frame."""
    age: float = 0.0
    """Seconds since the scene came."""

    @classmethod
    def of(cls, scene: Scene, fixed_frame: str, camera_frame: str = CAMERA_FRAME) -> "RoomState":
        if scene.camera_pose is None:
            return cls(scene, camera_frame, np.eye(4))
        return cls(scene, fixed_frame, scene.camera_pose)

    def age_of(self, stamp: float | None) -> float:
        if stamp is None or self.scene.stamp is None:
            return self.age
        return self.age + max(self.scene.stamp - stamp, 0)


@dataclass(frozen=True, eq=False)
class PlacedChange:
    change: Change
    to_fixed: Array | None
    """From the optical frame of its moment."""


class Room(ABC):
    """Each method raises InputError if it cannot serve. None speaks, and none moves the robot."""

    def __init__(self) -> None:
        self.album = Album()
        self.changes: deque[PlacedChange] = deque(maxlen=_CHANGES_KEPT)

    @abstractmethod
    def state(self) -> RoomState: ...

    @abstractmethod
    def ask(self, question: str) -> Answer: ...

    @abstractmethod
    def find(self, phrase: str, guess: bool) -> Answer:
        """Its goal is in the frame of `state`."""

    @abstractmethod
    def teach(self, name: str, object_id: int) -> None: ...

    def _note(self, scene: Scene) -> None:
        self.changes.extend(PlacedChange(one, scene.camera_pose) for one in scene.changes)
        if scene.stamp is None:
            self.album.clear()  # The ids of one still mean nothing in the next.
        for one in scene.changes:
            if one.subject and one.kind is ChangeKind.MOVED:
                self.album.forget(one.subject.id)
