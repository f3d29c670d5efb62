"""Turns what is remembered back into a scene in the camera's optical frame."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from scene_describer.core.arrays import as_vector
from scene_describer.core.boxes import Boxes
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.ontology import ROOT
from scene_describer.core.poses import transform
from scene_describer.core.scene import SURE_OBJECT, Change, OtherRoom, Scene, SceneObject, Visibility
from scene_describer.geometry.upright import to_cuboids, upright_rotation
from scene_describer.mapping.changes import Event
from scene_describer.mapping.keyframe import Keyframe, Probe
from scene_describer.mapping.memory import GLIMPSE, Memory
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.track import Track

_NO_BOX = (0, 0, 0, 0)
_MAX_GLIMPSED = 100
_SURE_FROM_TWO_VIEWS = 0.7
_SURE_RANGE = 5.0  # Metres. What was only seen from further off often has the depth of its background.


class Reporter:
    def __init__(self, view: Keyframe, scene: Scene, observed: Mapping[Track, Observation]) -> None:
        """`scene` gives the up vector, the stamp and all else that the map does not know better."""
        self._view, self._scene, self._observed = view, scene, observed
        self._stamp, self._upright = scene.stamp or 0.0, upright_rotation(scene.up)

    def scene(self, memory: Memory, probes: Mapping[Track, Probe], recent: Collection[Track] = ()) -> Scene:
        """With what was observed, what is `recent` and still in view, and what the map is sure of."""
        here, listed, glimpsed = (
            memory.rooms.current,
            [one for one in self._observed if not one.overshadowed],
            [],
        )
        elsewhere: dict[int, list[Track]] = {room.id: [] for room in memory.rooms.known[:-1]}
        for track in memory.tracks:
            if track in self._observed or track.overshadowed:
                continue
            if track in recent and track in probes and probes[track].in_view:
                listed.append(track)
            elif _is_sure(track):
                elsewhere.get(track.room, listed).append(track)
            elif track.room == here.id and _is_worth_a_maybe(track):
                glimpsed.append(track)
        listed.sort(key=lambda track: (track.best_confidence < SURE_OBJECT, track.id))
        glimpsed = sorted(glimpsed, key=lambda track: -track.best_confidence)[:_MAX_GLIMPSED]
        others = tuple(
            OtherRoom(
                room.id,
                room.fused,
                as_vector(transform(self._view.to_camera, room.origin)),
                self._objects(elsewhere[room.id], probes),
            )
            for room in memory.rooms.known[:-1]
        )
        space = memory.occupancy.space(self._view.to_camera)
        return replace(
            self._scene,
            room=here.fused,
            objects=self._objects(listed, probes),
            glimpsed=self._objects(glimpsed, probes),
            other_rooms=others,
            space=space,
            camera_height=space.camera_height or self._scene.camera_height,
        )

    def change(self, event: Event) -> Change:
        previous = None if event.previous is None else self._cuboids([event.previous])[0]
        (subject,) = self._objects([event.track], {event.track: self._view.probe(event.track.points)})
        return Change(event.kind, self._stamp, subject, previous)

    def _objects(self, tracks: Sequence[Track], probes: Mapping[Track, Probe]) -> tuple[SceneObject, ...]:
        cuboids = self._cuboids([track.box for track in tracks])
        return tuple(
            self._object(one, box, probes.get(one)) for one, box in zip(tracks, cuboids, strict=True)
        )

    def _object(self, track: Track, cuboid: Cuboid, probe: Probe | None) -> SceneObject:
        seen = observation.source if (observation := self._observed.get(track)) else None
        visibility, box2d = (Visibility.VISIBLE, seen.box2d) if seen else self._look_for(track, probe)
        return SceneObject(
            id=track.id,
            label=track.label,
            name=track.name,
            confidence=track.best_confidence,
            saliency=track.saliency,
            cuboid=cuboid,
            box2d=box2d,
            attributes=track.attributes,
            likely_color=track.color,
            visibility=visibility,
            mask=seen.mask if seen else None,
            detection=seen.detection if seen else None,
            last_seen=self._stamp - (self._view.time - track.last_seen),
        )

    def _cuboids(self, boxes: Sequence[Boxes]) -> list[Cuboid]:
        """They stand on this frame's up vector, which may differ slightly from the memory's."""
        stacked, to_upright = Boxes.stacked(boxes), self._upright @ self._view.to_camera[:3]
        x, y = to_upright[:2, :2] @ (np.cos(stacked.yaw), np.sin(stacked.yaw))
        centers = stacked.center @ to_upright[:, :3].T + to_upright[:, 3]
        return to_cuboids(Boxes(centers, stacked.size, np.arctan2(y, x)), self._upright)

    def _look_for(self, track: Track, probe: Probe | None) -> tuple[Visibility, tuple[int, int, int, int]]:
        """An object that the parser missed is still visible if the depth shows its surface in its place."""
        if probe and not probe.count:
            probe = self._view.probe(track.box.center[None])
        if probe is None or (probe.in_view < 0.3 and probe.solid < 0.1):
            return Visibility.OUT_OF_VIEW, _NO_BOX
        # Its far side is always hidden, and a hole in the depth hides nothing.
        shown = probe.is_solid | (self._view.image.depth[probe.rows, probe.columns] == 0)
        if shown.mean() < 0.25 or track.empty_frames:
            return Visibility.HIDDEN, _NO_BOX
        scale = np.divide(self._scene.image_size, self._view.image.depth.shape[::-1])
        rows, columns = probe.rows[shown], probe.columns[shown]
        left, top = (scale * (columns.min(), rows.min())).astype(int).tolist()
        right, bottom = (scale * (columns.max() + 1, rows.max() + 1)).astype(int).tolist()
        return Visibility.VISIBLE, (left, top, right - left, bottom - top)


def _is_sure(track: Track) -> bool:
    """Sure enough to be spoken of while it is not seen."""
    least = SURE_OBJECT if track.observation_count > 2 else _SURE_FROM_TWO_VIEWS
    return track.notable and (
        track.arrived or (track.best_confidence >= least and track.nearest < _SURE_RANGE)
    )


def _is_worth_a_maybe(track: Track) -> bool:
    named = track.name != ROOT or bool(track.own_name)
    likely = track.notable or track.best_confidence >= GLIMPSE
    return named and likely and not track.is_person and not track.empty_frames
