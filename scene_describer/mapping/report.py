"""Turns what is remembered back into objects in the camera's optical frame."""

import numpy as np

from scene_describer.core.arrays import Vector
from scene_describer.core.boxes import Boxes
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.poses import transform
from scene_describer.core.scene import Change, SceneObject, Visibility
from scene_describer.geometry.upright import to_cuboid, upright_rotation
from scene_describer.mapping.keyframe import Keyframe
from scene_describer.mapping.memory import Event
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.track import Track

_NO_BOX = (0, 0, 0, 0)


class Reporter:
    def __init__(self, view: Keyframe, up: Vector, image_size: tuple[int, int], stamp: float) -> None:
        self._view, self._image_size, self._stamp = view, image_size, stamp
        self._upright = upright_rotation(up)

    def object(self, track: Track, observation: Observation | None = None) -> SceneObject:
        visibility, box2d = (
            (Visibility.VISIBLE, observation.source.box2d) if observation else self._look_for(track)
        )
        return SceneObject(
            id=track.id,
            label=track.label,
            name=track.name,
            confidence=track.best_confidence,
            saliency=track.saliency,
            cuboid=self._cuboid(track.box),
            box2d=box2d,
            attributes=track.attributes,
            likely_color=track.color,
            visibility=visibility,
            mask=observation.source.mask if observation else None,
            detection=observation.source.detection if observation else None,
            last_seen=self._stamp - (self._view.time - track.last_seen),
        )

    def change(self, event: Event, observation: Observation | None) -> Change:
        previous = None if event.previous is None else self._cuboid(event.previous)
        return Change(event.kind, self._stamp, self.object(event.track, observation), previous)

    def _cuboid(self, box: Boxes) -> Cuboid:
        """Stands on this frame's up vector, which may differ slightly from the memory's."""
        heading = self._upright @ self._view.to_camera[:3, :3] @ (np.cos(box.yaw), np.sin(box.yaw), 0)
        center = self._upright @ transform(self._view.to_camera, box.center)
        return to_cuboid(Boxes(center, box.size, np.arctan2(heading[1], heading[0])), self._upright)

    def _look_for(self, track: Track) -> tuple[Visibility, tuple[int, int, int, int]]:
        """An object that the parser missed is still visible if the depth shows its surface in its place."""
        image, to_camera = self._view.image, self._view.to_camera
        points = track.surface if len(track.surface) else track.box.center[None]
        probe = image.probe(points, to_camera)
        if probe.in_view < 0.3:
            return Visibility.OUT_OF_VIEW, _NO_BOX
        if probe.solid < probe.in_view / 2 or track.empty_frames:
            return Visibility.HIDDEN, _NO_BOX
        rows, columns, _, _ = image.locate(points, to_camera)
        scale = np.divide(self._image_size, image.depth.shape[::-1])
        left, top = (scale * (columns.min(), rows.min())).astype(int).tolist()
        right, bottom = (scale * (columns.max() + 1, rows.max() + 1)).astype(int).tolist()
        return Visibility.VISIBLE, (left, top, right - left, bottom - top)
