"""Gives objects lasting ids in a sequence of frames, and reports what changed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.recognition import NameMemory, Naming
from scene_describer.core.scene import Change, ChangeKind, Scene, View
from scene_describer.geometry.camera_motion import carried_room
from scene_describer.geometry.upright import upright_pose
from scene_describer.mapping.association import associate
from scene_describer.mapping.atlas import Atlas
from scene_describer.mapping.clock import StampGaps
from scene_describer.mapping.doorways import wall_stretches
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.mapping.keyframing import is_due, shows_motion
from scene_describer.mapping.memory import GLIMPSE, in_sight
from scene_describer.mapping.observation import observations_of
from scene_describer.mapping.occupancy import space_of_view
from scene_describer.mapping.report import Reporter
from scene_describer.mapping.storage import Stored, read_memory, write_memory
from scene_describer.mapping.track import Track

_SETTLE_TIME = 2.0  # Seconds of close looking after something has moved, to confirm a change.


@dataclass(frozen=True, eq=False)
class _Parsed:
    """The latest keyframe."""

    view: Keyframe
    scene: Scene
    observed: frozenset[Track]
    reported: list[Track]
    """Those that a scene may hold, which are the ones worth projecting."""
    unsettled_until: float


class Tracker:
    """Remembers objects in a fixed frame. Not thread-safe.

    A `pose` leads from the optical frame to any fixed frame. Our own odometry's comes with its number of
    `restarts`, and then the scene's `camera_pose` is that pose with the drift taken out.
    """

    def __init__(self, live: bool = False) -> None:
        self._gaps = StampGaps(live)
        self._next_id = 0
        self._clock = 0.0
        """Seconds that only ever go forward, whatever the stamps do."""
        self._stamp: float | None = None
        self.clear()

    def clear(self) -> None:
        """Forget everything. Ids are not used again."""
        self._atlas = Atlas()
        self._parsed: _Parsed | None = None
        self._own_poses = False
        self._last_pose: Array | None = None
        self._previous_tracks: list[Track] = []

    @property
    def correction(self) -> Array:
        return self._atlas.correction

    def save(self, path: Path | str, names: NameMemory | None = None) -> None:
        """With its objects' `names`. A kill in the middle leaves the earlier file whole."""
        atlas = self._atlas
        memories = [memory for memory in (*atlas.suspended, atlas.memory) if memory.rooms.known]
        ids = {track.id for memory in memories for track in (*memory.tracks, *memory.departed)}
        kept = (names or NameMemory()).only(ids)
        anchor = atlas.memory.origin if self._own_poses else atlas.anchor
        write_memory(Path(path), Stored(memories, anchor, self._clock, self._stamp, self._next_id, kept))

    def load(self, path: Path | str) -> NameMemory:
        """Replace the memory with a saved one. A bad file raises InputError and changes nothing."""
        stored = read_memory(Path(path))
        self.clear()
        if stored.memories:
            self._atlas = Atlas(stored.memories[-1], stored.memories[:-1], stored.anchor)
        self._clock, self._stamp = stored.clock, stored.stamp
        self._gaps.restart()
        self._next_id = max(self._next_id, stored.next_id)
        return stored.names

    def trajectory(self) -> list[tuple[float, Array]]:
        """The stamps of the kept views, and their poses in the fixed frame."""
        if self._atlas.anchor is None or self._stamp is None:
            return []
        to_fixed = (self.correction if self._own_poses else np.eye(4)) @ np.linalg.inv(self._atlas.anchor)
        views = sorted(self._atlas.memory.views.keyframes, key=lambda view: view.time)
        return [(self._stamp - self._clock + view.time, to_fixed @ view.pose) for view in views]

    def note_names(self, namings: Mapping[int, Naming]) -> None:
        """Names tell two things apart when one goes as the other comes, and can make a doubtful one sure."""
        for track in self._atlas.memory.tracks:
            naming = namings.get(track.id)
            track.own_name, track.own_confidence = (naming.name, naming.confidence) if naming else ("", 0.0)

    def needs_parsing(self, frame: Frame, pose: Array | None, restarts: int | None = None) -> bool:
        view, last = self._view_of(frame, pose, restarts), self._parsed
        return view is None or last is None or is_due(view, last.view, last.view.time < last.unsettled_until)

    def project(self, frame: Frame, pose: Array | None, restarts: int | None = None) -> Scene | None:
        """The map's objects as this frame shows them, without the parser. None if it cannot be placed."""
        view, last = self._view_of(frame, pose, restarts), self._parsed
        if view is None or last is None or pose is None:
            return None
        scene = replace(
            carried_room(last.scene, view.to_camera @ last.view.pose),
            frame=frame.name,
            stamp=frame.stamp,
            camera_pose=self._reported(pose),
            keyframe=False,
        )
        memory = self._atlas.memory
        return Reporter(view, scene, {}).scene(memory, in_sight(last.reported, view), last.observed)

    def update(self, frame: Frame, scene: Scene, pose: Array | None, restarts: int | None = None) -> Scene:
        """The parsed scene with lasting ids, fused and remembered objects, and the changes that it revealed.

        Without a pose, nothing is learned or reported.
        """
        scene = replace(scene, space=space_of_view(frame, scene))
        if frame.stamp is None:
            return scene
        self._clock += self._gaps.seconds(self._stamp, frame.stamp)
        self._stamp, self._own_poses = frame.stamp, restarts is not None
        if pose is not None and not np.isfinite(pose).all():
            pose = None
        image, placed = FeatureImage.of(frame), None
        if pose is not None and scene.view is View.CLEAR:
            walls = wall_stretches(scene, image)
            given = Keyframe(image.without_people(scene), pose, self._clock, np.array(scene.up), walls)
            placed = self._atlas.place(given, scene, restarts)
        scene = replace(scene, stamp=frame.stamp, camera_pose=None if pose is None else self._reported(pose))
        if placed is None:
            self._parsed = None
            return self._pass_through(scene, image)
        return self._remember(replace(placed[0], image=image), scene, frame.stamp, placed[1])

    def _view_of(self, frame: Frame, pose: Array | None, restarts: int | None) -> Keyframe | None:
        if frame.stamp is None or self._stamp is None or pose is None or not np.isfinite(pose).all():
            return None
        if (placed := self._atlas.follow(pose, restarts)) is None:
            return None
        return Keyframe(FeatureImage.of(frame), placed, self._clock + frame.stamp - self._stamp)

    def _reported(self, pose: Array) -> Array:
        return self.correction @ pose if self._own_poses else pose

    def _remember(self, view: Keyframe, scene: Scene, stamp: float, new_room: bool) -> Scene:
        memory, last = self._atlas.memory, self._parsed
        observed, events = memory.observe(
            view, observations_of(scene, view.image, view.pose), self._identities()
        )
        probes = in_sight(memory.tracks, view)
        unsettled = (
            last is None
            or shows_motion(view, last.view)
            or any(one.is_person and not one.announced for one in observed)
        )
        until = view.time + _SETTLE_TIME if last is None or unsettled else last.unsettled_until
        if any(track.empty_frames and probe.conclusive for track, probe in probes.items()):
            until = max(until, view.time + 0.1)
        reported = [
            one for one in memory.tracks if one in observed or one.notable or one.best_confidence >= GLIMPSE
        ]
        self._parsed = _Parsed(view, scene, frozenset(observed), reported, until)
        self._last_pose, self._previous_tracks = view.pose, list(observed)
        reporter = Reporter(view, scene, observed)
        changes = [Change(ChangeKind.NEW_ROOM, stamp)] if new_room else []
        return replace(reporter.scene(memory, probes), changes=(*changes, *map(reporter.change, events)))

    def _pass_through(self, scene: Scene, image: FeatureImage) -> Scene:
        """Without a pose, objects take their ids from the frame before, as if the camera had not moved."""
        if self._last_pose is None:
            self._last_pose = upright_pose(scene.up)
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
