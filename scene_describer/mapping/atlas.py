"""Places the camera in a map. Where it is lost a new map starts, and two that share a view are joined."""

from dataclasses import dataclass, field, replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Scene
from scene_describer.geometry.upright import upright_pose
from scene_describer.mapping.keyframe import Keyframe
from scene_describer.mapping.memory import Memory
from scene_describer.mapping.views import Fix

_MAX_SUSPENDED = 3
_CONTRADICTED_FOR = 4.0
"""Seconds for which the view must contradict the map before the place counts as another."""
_LOST_FOR = 20.0
"""Seconds after losing track in which the camera may well be in the same room, facing another way."""


@dataclass(eq=False)
class Atlas:
    memory: Memory = field(default_factory=Memory)
    suspended: list[Memory] = field(default_factory=list)
    """The maps of places that the camera has lost; each is taken up again on sight."""
    anchor: Array | None = None
    """From the given poses' fixed frame to the map's, whose z is up."""
    _restarts: int | None = None
    _contradicted_at: float | None = None
    _lost: tuple[float, Memory] | None = None
    """When track was lost and of which map, while the listener has not been told of another room."""
    _of_this_room: set[Memory] = field(default_factory=set)
    """The maps that the camera has left since the listener was last told of another room."""

    def follow(self, pose: Array, restarts: int | None) -> Array | None:
        """The pose in the map, if nothing casts doubt on it."""
        sure = self.anchor is not None and restarts == self._restarts and self._contradicted_at is None
        return self.anchor @ pose if sure and self.anchor is not None else None

    def place(self, view: Keyframe, scene: Scene, restarts: int | None) -> tuple[Keyframe, bool] | None:
        """The view in the map's frame, and whether it is in another room. None if the map contradicts it.

        `restarts` are those of our own odometry, and None for a robot's poses.
        """
        given, restarted = (
            view.pose,
            self._restarts is not None and restarts is not None and restarts != self._restarts,
        )
        correction, fix, elsewhere = self.correction, None, False
        if self.anchor is not None:
            guessed = replace(view, pose=self.anchor @ given)
            fix = (
                self.memory.views.recognise(view.image)
                if restarted
                else self.memory.views.locate(guessed, restarts is not None)
            )
        if resumed := self._resume(view, fix):
            fix, elsewhere, self._lost = resumed, self.memory not in self._of_this_room, None
        if fix is None:
            if self.anchor is not None and not restarted:
                self._contradicted_at = view.time if self._contradicted_at is None else self._contradicted_at
                if view.time - self._contradicted_at < _CONTRADICTED_FOR:
                    return None
                elsewhere, self._lost = True, None
            elif restarted:
                self._lost = self._lost or (view.time, self.memory)
            self._switch_to(Memory())
            fix = Fix(upright_pose(scene.up), {})
        memory = self.memory
        if memory.origin is None:
            memory.origin = fix.pose @ np.linalg.inv(correction @ given)
        since = memory.rooms.update(replace(view, pose=fix.pose), scene.room, memory.views.keyframes)
        if since is not None:
            memory.views.move_to_room(memory.rooms.current.id, since)
        view = replace(view, room=memory.rooms.current.id)
        view = replace(view, pose=memory.add_view(view, fix, scene.camera_height))
        self.anchor, self._restarts, self._contradicted_at = view.pose @ np.linalg.inv(given), restarts, None
        elsewhere = self._has_given_up(view.time) or elsewhere or since is not None
        self._of_this_room.intersection_update(() if elsewhere else self.suspended)
        return view, elsewhere

    @property
    def correction(self) -> Array:
        """What takes the drift out of our own odometry's poses."""
        known = self.anchor is not None and self.memory.origin is not None
        return np.linalg.solve(self.memory.origin, self.anchor) if known else np.eye(4)  # type: ignore[arg-type]

    def _resume(self, view: Keyframe, fix: Fix | None) -> Fix | None:
        """Takes up a suspended map that shows this view, and joins the present one to it if that does too."""
        for earlier in self.suspended:
            if found := earlier.views.recognise(view.image):
                self.suspended.remove(earlier)
                if fix and fix.aligned:
                    count, same_room = len(earlier.views.keyframes), earlier in self._of_this_room
                    earlier.absorb(self.memory, found.pose @ np.linalg.inv(fix.pose), same_room)
                    links = {index + count: motion for index, motion in fix.motions.items()}
                    self.memory = earlier
                    return replace(found, motions=found.motions | links, closes_loop=True)
                self._switch_to(earlier)
                return found
        return None

    def _switch_to(self, memory: Memory) -> None:
        kept = [*self.suspended, self.memory] if self.memory.views.keyframes else self.suspended
        self.suspended = sorted(kept, key=lambda one: -len(one.views.keyframes))[:_MAX_SUSPENDED]
        self._of_this_room.add(self.memory)
        self.memory = memory

    def _has_given_up(self, now: float) -> bool:
        """Whether the room in which track was lost has just proved not to be this one."""
        if self._lost is None:
            return False
        time, earlier = self._lost
        unlike = earlier.rooms.current.is_unlike(self.memory.rooms.current.fused)
        if now - time > (_CONTRADICTED_FOR if unlike else _LOST_FOR):
            self._lost = None
        return self._lost is None
