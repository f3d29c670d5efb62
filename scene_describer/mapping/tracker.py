"""Gives objects lasting ids in a sequence of parsed frames, and reports what changed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.linalg import block_diag

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.recognition import NameMemory, Naming
from scene_describer.core.scene import Change, ChangeKind, Scene, View
from scene_describer.geometry.upright import upright_rotation
from scene_describer.mapping.association import associate
from scene_describer.mapping.clock import StampGaps
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.memory import Memory
from scene_describer.mapping.observation import observations_of
from scene_describer.mapping.occupancy import space_of_view
from scene_describer.mapping.report import Reporter
from scene_describer.mapping.storage import Stored, read_memory, write_memory
from scene_describer.mapping.track import Track

_CONTRADICTED_FOR = 4.0
"""Seconds for which the view must contradict the memory before the place counts as another."""


class Tracker:
    """Remembers objects in a fixed frame. Not thread-safe."""

    def __init__(self, live: bool = False) -> None:
        self._gaps = StampGaps(live)
        self._next_id = 0
        self._clock = 0.0
        """Seconds that only ever go forward, whatever the stamps do."""
        self._stamp: float | None = None
        self.clear()

    def clear(self) -> None:
        """Forget everything. Ids are not used again."""
        self._memory = Memory()
        self._suspended: Memory | None = None
        """The memory of a place that the camera has lost; it is taken up again on sight."""
        self._anchor: Array | None = None
        """From the poses' fixed frame to the memory's, whose z is up."""
        self._contradicted_at: float | None = None
        self._last_pose: Array | None = None
        self._previous_tracks: list[Track] = []

    def save(self, path: Path | str, names: NameMemory | None = None) -> None:
        """With its objects' `names`. A kill in the middle leaves the earlier file whole."""
        memories = [memory for memory in (self._suspended, self._memory) if memory and memory.rooms.known]
        ids = {track.id for memory in memories for track in (*memory.tracks, *memory.departed)}
        kept = (names or NameMemory()).only(ids)
        write_memory(
            Path(path), Stored(memories, self._anchor, self._clock, self._stamp, self._next_id, kept)
        )

    def load(self, path: Path | str) -> NameMemory:
        """Replace the memory with a saved one. A bad file raises InputError and changes nothing."""
        stored = read_memory(Path(path))
        self.clear()
        *_, self._suspended, self._memory = None, None, *(stored.memories or [self._memory])
        self._anchor, self._clock, self._stamp = stored.anchor, stored.clock, stored.stamp
        self._gaps.restart()
        self._next_id = max(self._next_id, stored.next_id)
        return stored.names

    def trajectory(self) -> list[tuple[float, Array]]:
        """The stamps of the kept views, and their poses in the fixed frame."""
        if self._anchor is None or self._stamp is None:
            return []
        to_fixed, start = np.linalg.inv(self._anchor), self._stamp - self._clock
        return [(start + view.time, to_fixed @ view.pose) for view in self._memory.views.keyframes]

    def note_names(self, namings: Mapping[int, Naming]) -> None:
        """Names tell two things apart when one goes as the other comes, and can make a doubtful one sure."""
        for track in self._memory.tracks:
            naming = namings.get(track.id)
            track.own_name, track.own_confidence = (naming.name, naming.confidence) if naming else ("", 0.0)

    def update(self, frame: Frame, scene: Scene, pose: Array | None) -> Scene:
        """The scene with lasting ids, fused and remembered objects, and the changes that this frame revealed.

        `pose` leads from the optical frame to any fixed frame. Without it, nothing is learned or reported.
        """
        scene = replace(scene, space=space_of_view(frame, scene))
        if frame.stamp is None:
            return scene
        self._clock += self._gaps.seconds(self._stamp, frame.stamp)
        self._stamp = frame.stamp
        if pose is not None and not np.isfinite(pose).all():
            pose = None
        scene = replace(scene, stamp=frame.stamp, camera_pose=pose)
        image, before = FeatureImage.of(frame), self._memory
        backdrop = image.without_people(scene)
        placed = None if pose is None or scene.view is not View.CLEAR else self._place(backdrop, scene, pose)
        if placed is None:
            return self._pass_through(scene, image)
        self._last_pose = placed
        self._memory.views.add(view := Keyframe(backdrop, placed, self._clock))
        self._memory.occupancy.add(view, scene.camera_height)
        scene = replace(scene, space=self._memory.occupancy.space(view.to_camera))
        return self._remember(
            Keyframe(image, placed, self._clock), scene, frame.stamp, self._memory is not before
        )

    def _place(self, image: FeatureImage, scene: Scene, pose: Array) -> Array | None:
        """The camera's pose in the memory's frame, if the view bears it out."""
        placed = self._suspended.views.recognise(image) if self._suspended else None
        if self._suspended and placed is not None:
            self._memory, self._suspended = self._suspended, None
        elif self._anchor is not None:
            placed = self._memory.views.checked_pose(image, self._anchor @ pose, scene.up)
            if placed is None:
                if self._contradicted_at is None:
                    self._contradicted_at = self._clock
                if self._clock - self._contradicted_at < _CONTRADICTED_FOR:
                    return None
                known = [memory for memory in (self._memory, self._suspended) if memory]
                self._suspended, self._memory = max(known, key=lambda memory: len(memory.tracks)), Memory()
        if placed is None:
            placed = _level_pose(scene)
        self._anchor, self._contradicted_at = placed @ np.linalg.inv(pose), None
        return placed

    def _remember(self, view: Keyframe, scene: Scene, stamp: float, elsewhere: bool) -> Scene:
        memory = self._memory
        new_room = memory.rooms.update(scene, view.pose, view.time) or elsewhere
        observed, events = memory.observe(
            view, observations_of(scene, view.image, view.pose), self._identities()
        )
        self._previous_tracks = list(observed)
        remembered = [
            track
            for track in memory.tracks
            if track not in observed and track.notable and track.room == memory.rooms.current.id
        ]
        reporter = Reporter(view, scene.up, scene.image_size, stamp)
        changes = [Change(ChangeKind.NEW_ROOM, stamp)] if new_room else []
        changes += [reporter.change(event, observed.get(event.track)) for event in events]
        objects = tuple(reporter.object(track, observed.get(track)) for track in [*observed, *remembered])
        return replace(scene, room=memory.rooms.current.fused, objects=objects, changes=tuple(changes))

    def _pass_through(self, scene: Scene, image: FeatureImage) -> Scene:
        """Without a pose, objects take their ids from the frame before, as if the camera had not moved."""
        if self._last_pose is None:
            self._last_pose = _level_pose(scene)
        observations = observations_of(scene, image, self._last_pose)
        matches, identities = associate(self._previous_tracks, observations), self._identities()
        ids = (matches[each].id if each in matches else next(identities) for each in observations)
        tracks = [Track.start(*pair, self._clock) for pair in zip(ids, observations, strict=True)]
        self._previous_tracks = tracks or self._previous_tracks
        objects = (
            replace(source, id=track.id, last_seen=scene.stamp)
            for source, track in zip(scene.objects, tracks, strict=True)
        )
        return replace(scene, objects=tuple(objects), changes=())

    def _identities(self) -> Iterator[int]:
        while True:
            self._next_id += 1
            yield self._next_id - 1


def _level_pose(scene: Scene) -> Array:
    return block_diag(upright_rotation(scene.up), 1)
