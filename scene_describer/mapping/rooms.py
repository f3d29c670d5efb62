"""Which room the camera is in, and what kind of room that is."""

from dataclasses import dataclass, field

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Room, Scene

_MIN_TRAVEL = 2.0  # Metres. Nearer to where a room was first seen, the camera is still in it.
_ROOM_REACH = 8.0  # Metres. Few rooms are longer.
_ROOM_HYSTERESIS = 2.0  # Seconds for which the camera must seem to be elsewhere.
_MAX_WALLS = 60
_MAX_ROOMS = 32
_DECAY = 0.97  # What a vote is worth after one more frame.


@dataclass(eq=False)
class KnownRoom:
    id: int
    origin: Array
    """Where the camera was when it first saw the room."""
    votes: dict[str, float] = field(default_factory=dict)
    frames: dict[str, float] = field(default_factory=dict)
    """How many frames gave each label, faded like the votes."""
    walls: Array = field(default_factory=lambda: np.zeros((0, 4)))
    """Recent observations of walls, as planes that are positive inside the room."""

    @property
    def fused(self) -> Room:
        label = max(self.votes, key=self.votes.__getitem__)
        agreement = self.votes[label] / sum(self.votes.values())
        return Room(label, min(agreement, self.votes[label] / self.frames[label]))

    def fuse(self, room: Room, walls: Array) -> None:
        for tally, gain in ((self.votes, max(room.confidence, 1e-3)), (self.frames, 1.0)):
            tally.update({label: _DECAY * count for label, count in tally.items()})
            tally[room.label] = tally.get(room.label, 0.0) + gain
        self.walls = np.concatenate([self.walls, walls])[-_MAX_WALLS:]

    def excludes(self, position: Array, room: Room, walls: Array) -> bool:
        """Whether a camera that sees this room and these walls from this position must be elsewhere."""
        travel = np.linalg.norm(position - self.origin)
        behind_known_walls = np.count_nonzero(self.walls @ (*position, 1) < -0.5) >= 3
        walled_off = bool((walls @ (*self.origin, 1) < -0.5).any())
        other_kind = not room.doubtful and self.votes.get(room.label, 0.0) < 0.1 * sum(self.votes.values())
        return bool(
            travel > _ROOM_REACH
            or (travel > _MIN_TRAVEL and (behind_known_walls or walled_off or other_kind))
        )


@dataclass(eq=False)
class Rooms:
    known: list[KnownRoom] = field(default_factory=list)
    """The current one is last."""
    _outside_since: float | None = field(default=None, init=False)

    @property
    def current(self) -> KnownRoom:
        return self.known[-1]

    def update(self, scene: Scene, pose: Array, now: float) -> bool:
        """Take in a view, and tell whether the camera has just been found to be in another room."""
        position = pose[:3, 3].copy()
        planes = np.array([(*wall.normal, wall.distance) for wall in scene.walls]).reshape(-1, 4)
        walls = planes @ np.linalg.inv(pose)
        left = bool(self.known) and self.current.excludes(position, scene.room, walls)
        if left:
            self._outside_since = now if self._outside_since is None else self._outside_since
            if now - self._outside_since < _ROOM_HYSTERESIS:
                return False
        if left or not self.known:
            self._enter(position, scene.room, walls)
        self._outside_since = None
        self.current.fuse(scene.room, walls)
        return left

    def _enter(self, position: Array, room: Room, walls: Array) -> None:
        visited = [known for known in self.known if not known.excludes(position, room, walls)]
        fresh = KnownRoom(max((known.id for known in self.known), default=-1) + 1, position)
        entered = min(
            visited, key=lambda known: float(np.linalg.norm(known.origin - position)), default=fresh
        )
        self.known = [*(known for known in self.known if known is not entered), entered][-_MAX_ROOMS:]
