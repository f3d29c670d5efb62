"""Scores for a tracked sequence. True poses lead from the optical frame to a world whose z is up."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Change, Scene, SceneObject
from scene_describer.geometry.upright import box_iou, to_box

DEADLINE = 3.0

_SAME_OBJECT_IOU = 0.25
_MIN_PRESENCE = 0.25
_PLACE_TOLERANCE = 0.5
_MOST_EXEMPLARS = 1000
"""Comparing every observation of a long recording with every other would take minutes."""


@dataclass(frozen=True)
class Identity:
    name: str
    seen: int
    kept: int
    """The frames in which it had its commonest id."""


@dataclass(frozen=True)
class Outcome:
    """What became of one scripted change."""

    kind: str
    label: str
    delay: float | None
    subject: SceneObject | None = None

    @property
    def spoken(self) -> str:
        return self.subject.name if self.subject and not self.subject.doubtful else "something"

    @property
    def is_named(self) -> bool:
        """By its own word, or a finer one."""
        return bool(self.subject and not self.subject.doubtful and self.subject.kind.is_a(self.label))

    @property
    def in_time(self) -> bool:
        return self.delay is not None and self.delay <= DEADLINE


def largest_identities(
    parsed: Sequence[Scene], tracked: Sequence[Scene], poses: Sequence[Array]
) -> list[Identity]:
    """How well the three largest objects keep their ids. Only the parser and true poses say what they are."""
    found = [
        (index, item, to_box(item.cuboid, pose))
        for index, (scene, pose) in enumerate(zip(parsed, poses, strict=True))
        for item in scene.objects
        if not item.doubtful
    ]
    exemplars = np.arange(0, len(found), len(found) // _MOST_EXEMPLARS + 1)
    overlaps = np.array([[box_iou(found[row][2], other) for _, _, other in found] for row in exemplars])
    overlaps[overlaps < _SAME_OBJECT_IOU] = 0
    objects = []
    while overlaps.any():
        # The observation that agrees most with the others, and its best match in each frame, are one object.
        agreement = overlaps[overlaps.sum(axis=1).argmax()].copy()
        members = np.flatnonzero(agreement)
        overlaps[np.isin(exemplars, members)], overlaps[:, members] = 0, 0
        observations = {
            found[member][0]: found[member][1] for member in members[agreement[members].argsort()]
        }
        if len(observations) >= _MIN_PRESENCE * len(parsed):
            objects.append(observations)
    objects.sort(key=lambda observations: -np.median([item.cuboid.volume for item in observations.values()]))
    return [_identity(observations, tracked) for observations in objects[:3]]


def match_changes(
    script: Sequence[Mapping[str, Any]], tracked: Sequence[Scene], poses: Sequence[Array | None]
) -> tuple[list[Outcome], list[Change]]:
    """The outcome of each scripted change, and the reports that answer to none of them.

    A report answers to a change of its kind that came before it, within half a metre of its subject.
    """
    reports = [(change, pose) for scene, pose in zip(tracked, poses, strict=True) for change in scene.changes]
    outcomes = []
    for step in reversed(script):
        outcome = Outcome(step["kind"], step["label"], None)
        for index, (change, pose) in enumerate(reports):
            if (
                pose is None
                or not change.subject
                or change.kind.value != step["kind"]
                or change.stamp < step["stamp"]
            ):
                continue
            offset = to_box(change.subject.cuboid, pose).center - step["center"]
            if np.hypot(*offset[:2]) <= _PLACE_TOLERANCE:
                outcome = Outcome(step["kind"], step["label"], change.stamp - step["stamp"], change.subject)
                del reports[index]
                break
        outcomes.append(outcome)
    return outcomes[::-1], [change for change, _ in reports]


def position_errors(estimates: Sequence[Array | None], poses: Sequence[Array | None]) -> Array:
    """Metres between estimated and true positions, with only the first estimate laid on the truth."""
    both = zip(estimates, poses, strict=True)
    pairs = [
        (guess, pose)
        for guess, pose in both
        if guess is not None and pose is not None and np.isfinite(pose).all()
    ]
    to_world = pairs[0][1] @ np.linalg.inv(pairs[0][0]) if pairs else np.eye(4)
    return np.array([np.linalg.norm((to_world @ guess - pose)[:3, 3]) for guess, pose in pairs])


def _identity(observations: Mapping[int, SceneObject], tracked: Sequence[Scene]) -> Identity:
    # The tracker passes an observation's image box on unchanged. One that it dropped counts as a lost id.
    ids = Counter(
        item.id
        for index, seen in observations.items()
        for item in tracked[index].objects
        if item.box2d == seen.box2d
    )
    name = Counter(item.name for item in observations.values()).most_common(1)[0][0]
    return Identity(name, len(observations), max(ids.values(), default=0))
