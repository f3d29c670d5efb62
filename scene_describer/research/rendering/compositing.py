"""Puts rendered things into a real walk, in depth and colour, so that it has changes whose truth is known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.poses import transform
from scene_describer.core.scene import ChangeKind
from scene_describer.mapping.keyframe import FeatureImage, Keyframe
from scene_describer.research.rendering.meshes import Model, load_model
from scene_describer.research.rendering.renderer import Renderer
from scene_describer.research.rendering.rooms import Item
from scene_describer.research.rendering.script import WATCHED_FOR
from scene_describer.research.rendering.sensor import structured_light_depth

_ON_THE_FLOOR = (("box", "Scopia/cardboard-box"), ("chair", "BlendSwap-CC-0/oakChair"))
_MUG = ("mug", "KatorLegaz/coffee-mug", (0.115, 0.085, 0.1))
_MUG_RANGE, _FLOOR_RANGE = (0.8, 1.3), (1.5, 3.5)  # Metres from the camera.
_FLOOR_DROP = 1.1  # Metres under the camera, beyond which a level surface is the floor.
_SEEN_BEFORE, _PAUSE = 1.0, 5.0  # Seconds.
_STUDIO = np.array([2.0, 2.0, 2.6])  # The size of the space in which a thing is lit.
_TRIES = 60  # Places, for each frame.


@dataclass(frozen=True, eq=False)
class Insert:
    item: Item
    kind: ChangeKind
    """What appears stays to the end, and what goes was there from the start."""
    stamp: float

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(replace(self.item, position=_STUDIO * (0.5, 0.5, 0)).parts, _STUDIO, 0.1)

    def laid_on(self, frame: Frame, pose: Array, random: np.random.Generator) -> Frame:
        present = ((frame.stamp or 0.0) >= self.stamp) == (self.kind is ChangeKind.APPEARED)
        if not (present and Keyframe(FeatureImage.of(frame), pose).may_show(self.item.box)):
            return frame
        local = pose.copy()
        local[:3, 3] += _STUDIO * (0.5, 0.5, 0) - self.item.position
        color, exact, facing = self._renderer.render(frame.camera, local)
        front = (exact > 0) & ((exact < frame.depth + 0.02) | (frame.depth == 0))
        scene = np.where(front, exact, np.where(frame.depth > 0, frame.depth, 5)).astype(np.float32)
        measured = structured_light_depth(
            scene, np.where(front, facing, 1), np.ones_like(scene), frame.camera, random
        )
        cover = cv2.GaussianBlur(front.astype(np.float32), (5, 5), 0)[..., None]
        lit = cv2.GaussianBlur(color * front[..., None], (5, 5), 0) * min(255, 2 * float(frame.color.mean()))
        mixed = (lit + (1 - cover) * frame.color).clip(0, 255).astype(np.uint8)
        return replace(frame, color=mixed, depth=np.where(front, measured, frame.depth))


def plan_inserts(frames: Sequence[Frame], seed: int) -> list[Insert]:
    """Things on clear, level patches that the camera watches. With an even seed they come, and else they go.

    One walk with both would be a move. The frames' poses must lead to a world whose z is up.
    """
    views = [
        Keyframe(FeatureImage.of(one), one.pose, one.stamp or 0.0) for one in frames if one.pose is not None
    ]
    random, inserts, earliest = np.random.default_rng(seed), list[Insert](), views[0].time + _PAUSE
    for view in views:
        if not earliest <= view.time <= views[-1].time - WATCHED_FOR:
            continue
        watching = [one for one in views if -_SEEN_BEFORE <= one.time - view.time <= WATCHED_FOR]
        for item in _proposals(view, random):
            apart = all(
                np.linalg.norm(item.position - one.item.position) > item.box.diagonal + one.item.box.diagonal
                for one in inserts
            )
            if apart and _stands(item, view) and all(_is_clear(item, one) for one in watching):
                kind = (ChangeKind.APPEARED, ChangeKind.GONE)[seed % 2]
                inserts.append(Insert(item, kind, view.time))
                earliest = view.time + _PAUSE
                break
    return inserts


def composited(frames: Sequence[Frame], inserts: Sequence[Insert]) -> Iterator[Frame]:
    random = np.random.default_rng(0)
    for frame in frames:
        for insert in inserts:
            frame = frame if frame.pose is None else insert.laid_on(frame, frame.pose, random)
        yield frame


def _proposals(view: Keyframe, random: np.random.Generator) -> Iterator[Item]:
    for point in random.permutation(view.image.samples[0])[:_TRIES]:
        place, distance = transform(view.pose, point), np.linalg.norm(point)
        on_floor = view.pose[2, 3] - place[2] > _FLOOR_DROP
        near, far = _FLOOR_RANGE if on_floor else _MUG_RANGE
        if near < distance < far:
            label, name = _ON_THE_FLOOR[random.integers(len(_ON_THE_FLOOR))] if on_floor else _MUG[:2]
            model = load_model(name, None if on_floor else _MUG[2])
            yield Item(label, model, place, random.uniform(0, 2 * np.pi))


def _stands(item: Item, view: Keyframe) -> bool:
    """Whether the view shows a level surface all over its footprint."""
    points = transform(view.pose, view.image.points[view.image.depth > 0]) - item.position
    radius = item.model.size[:2].max() * 0.7
    under = points[
        (np.hypot(*points[:, :2].T) < radius) & (points[:, 2] < item.model.size[2]) & (points[:, 2] > -0.2)
    ]
    level = len(under) > 20 and np.abs(under[:, 2]).max() < 0.015 + 0.06 * radius
    return bool(level and np.ptp(under[:, :2], axis=0).min() > 1.4 * radius)


def _is_clear(item: Item, view: Keyframe) -> bool:
    """Whether the view would show all of it, with nothing in front."""
    probe = view.probe(item.position + _upper_points(item.model))
    return probe.in_view == 1 and probe.is_hidden.mean() < 0.1


def _upper_points(model: Model) -> Array:
    return (np.indices((3, 3, 3)).reshape(3, -1).T * (0.5, 0.5, 0.35) + (-0.5, -0.5, 0.3)) * model.size
