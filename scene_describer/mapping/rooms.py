"""Which room the camera is in, and what kind of room that is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.poses import transform
from scene_describer.core.scene import Room
from scene_describer.mapping.doorways import passed_doorway, walled_off, walls_on_plan
from scene_describer.mapping.keyframe import Keyframe

_LOOK_BACK = 1.5  # Metres of the way, within which a doorway is looked for.
_LEAP = 2.5  # Metres. No camera that is followed gets so far between two views, or from a room's views.
_ROOM_REACH = 15.0  # Metres from where it was entered. Few rooms are longer.
_MAX_ROOMS = 32
_DECAY = 0.99  # What a vote is worth after one more view.
_INDEPENDENT_VIEWS = 2.0  # However many views of one room agree, they err alike, and count for no more.


@dataclass(eq=False)
class KnownRoom:
    id: int
    origin: Array
    """Where the camera was when it first saw the room."""
    votes: dict[str, float] = field(default_factory=dict)
    frames: dict[str, float] = field(default_factory=dict)
    """How many views gave each label, faded like the votes."""

    @property
    def fused(self) -> Room:
        means = {label: votes / self.frames[label] for label, votes in self.votes.items()}
        weights = {label: votes * means[label] ** 2 for label, votes in self.votes.items()}
        label = max(weights, key=weights.__getitem__)
        gathered = 1 - (1 - min(means[label], 1.0)) ** min(self.frames[label] ** 0.2, _INDEPENDENT_VIEWS)
        return Room(label, min(weights[label] / sum(weights.values()), gathered))

    def fuse(self, room: Room) -> None:
        for tally, gain in ((self.votes, max(room.confidence, 1e-3)), (self.frames, 1.0)):
            tally.update({label: max(_DECAY * count, 1e-9) for label, count in tally.items()})
            tally[room.label] = tally.get(room.label, 0.0) + gain

    def is_unlike(self, room: Room) -> bool:
        return not (room.doubtful or self.fused.doubtful) and room.label != self.fused.label


@dataclass(eq=False)
class Rooms:
    known: list[KnownRoom] = field(default_factory=list)
    """The current one is last."""
    _way: list[tuple[float, Array]] = field(default_factory=list, init=False)
    """The times and places of the last steps in it."""

    @property
    def current(self) -> KnownRoom:
        return self.known[-1]

    def update(self, view: Keyframe, room: Room, keyframes: Sequence[Keyframe]) -> float | None:
        """Take in a view. If the camera is now found to be in another room, tells since when."""
        position, since = view.pose[:3, 3].copy(), None
        if not self.known:
            self.known = [KnownRoom(0, position)]
        elif not self._way or np.linalg.norm(position - self._way[-1][1]) > 0.1:
            since = self._move_to(position, view, room, keyframes)
            self._way = [*self._way[-40:], (view.time, position)]
        self.current.fuse(room)
        return since

    def absorb(self, other: "Rooms", shift: Array, same_room: bool) -> dict[int, int]:
        """Takes over a later map's rooms, and gives the new id of each. Its current one may be ours."""
        first = max(room.id for room in self.known) + 1
        ids = {room.id: first + index for index, room in enumerate(other.known)}
        added = [replace(one, id=ids[one.id], origin=transform(shift, one.origin)) for one in other.known]
        if same_room:
            ids[other.current.id], added = self.current.id, added[:-1]
        self.known, self._way = [*self.known[:-1], *added, self.current][-_MAX_ROOMS:], []
        return ids

    def _move_to(
        self, position: Array, view: Keyframe, room: Room, keyframes: Sequence[Keyframe]
    ) -> float | None:
        here = position[:2]
        gaps = [float(np.linalg.norm(kept.pose[:2, 3] - here)) for kept in keyframes]
        walls = walls_on_plan([view, *(kept for kept, gap in zip(keyframes, gaps, strict=True) if gap < 7)])
        leapt = not self._way or np.linalg.norm(self._way[-1][1] - position) > _LEAP
        steps = [] if leapt else [one for one in self._way if np.linalg.norm(one[1] - position) < _LOOK_BACK]
        behind = [time for time, place in steps if passed_doorway(walls, place[:2], here)]
        too_far = np.linalg.norm(position - self.current.origin) > _ROOM_REACH
        if not (behind or leapt or too_far):
            return None
        known = {one.id: one for one in self.known if leapt or one is not self.current}
        in_sight = (
            known[kept.room]
            for gap, kept in sorted(zip(gaps, keyframes, strict=True), key=lambda pair: pair[0])
            if gap < _LEAP and kept.room in known and kept.time < view.time
            if not (
                walled_off(walls, kept.pose[:2, 3], here) or passed_doorway(walls, kept.pose[:2, 3], here)
            )
        )
        entered = next(in_sight, None)
        if entered is None and (behind or too_far or self.current.is_unlike(room)):
            entered = KnownRoom(max(one.id for one in self.known) + 1, position)
        if entered is None or entered is self.current:
            return None
        self.known, self._way = (
            [*(one for one in self.known if one is not entered), entered][-_MAX_ROOMS:],
            [],
        )
        return float(np.nextafter(max(behind), np.inf)) if behind else view.time
