"""Changes to a room, each made where and when the camera can see it."""

from dataclasses import dataclass, replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kind_of
from scene_describer.core.poses import transform
from scene_describer.core.scene import ChangeKind
from scene_describer.geometry.upright import shared_footprint
from scene_describer.research.rendering.paths import CameraPath
from scene_describer.research.rendering.rooms import FurnishedRoom, Item, standing
from scene_describer.research.rendering.sensor import KINECT

WATCHED_FOR = 3.0

_FIRST_CHANGE = 8.0
_PAUSE = 5.0
_MOVABLES = (
    ("chair", "BlendSwap-CC-0/oakChair"),
    ("chair", "BlendSwap-CC-0/chair2"),
    ("chair", "KatorLegaz/office-chair"),
    ("chair", "BlendSwap-CC-0/armchair2"),
    ("box", "Scopia/cardboard-box"),
    ("cabinet", "KatorLegaz/filing-cabinet"),
    ("night stand", "BlendSwap-CC-BY/bedsideTable"),
    ("person", "Reallusion/female01"),
    ("person", "Reallusion/male01"),
)


@dataclass(frozen=True, eq=False)
class Step:
    time: float
    before: Item | None
    after: Item | None

    @property
    def kind(self) -> ChangeKind:
        if self.before and self.after:
            return ChangeKind.MOVED
        if any(kind_of(item.label).is_person for item in self.items):
            return ChangeKind.PERSON_CAME if self.after else ChangeKind.PERSON_LEFT
        return ChangeKind.APPEARED if self.after else ChangeKind.GONE

    @property
    def items(self) -> list[Item]:
        return [item for item in (self.before, self.after) if item]

    def applied_to(self, room: FurnishedRoom) -> FurnishedRoom:
        kept = tuple(item for item in room.items if item is not self.before)
        return replace(room, items=(*kept, self.after) if self.after else kept)


def write_script(room: FurnishedRoom, path: CameraPath, count: int, seed: int) -> list[Step]:
    """Things are brought in, moved by 0.8 m or more and taken away, at least five seconds apart."""
    random = np.random.default_rng(seed)
    unused = [_MOVABLES[index] for index in random.permutation(len(_MOVABLES))]
    steps: list[Step] = []
    loose: list[Item] = []
    time = _FIRST_CHANGE
    while len(steps) < count:
        old = loose[random.integers(len(loose))] if random.random() < 0.6 * len(loose) else None
        for _ in range(40):
            time += 0.25
            if step := _propose(time, old, unused[0], room, path, random):
                steps.append(step)
                room, time = step.applied_to(room), time + _PAUSE
                loose = [item for item in (*loose, step.after) if item and item is not old]
                unused = unused if old else [*unused[1:], unused[0]]
                break
    return steps


def in_view(point: Array, pose: Array, border: float = 0.0) -> bool:
    local = transform(np.linalg.inv(pose), point)
    place = KINECT.project(local)[0] / (KINECT.width, KINECT.height)
    return bool(local[2] > 0 and (np.abs(place - 0.5) < 0.5 - border).all())


def _propose(
    time: float,
    old: Item | None,
    movable: tuple[str, str],
    room: FurnishedRoom,
    path: CameraPath,
    random: np.random.Generator,
) -> Step | None:
    def watched(item: Item) -> bool:
        moments = time + np.array([-1, 0, WATCHED_FOR / 2, WATCHED_FOR])
        return all(in_view(item.box.center, path(moment), border=0.08) for moment in moments)

    if old and not watched(old):
        return None
    if old and (kind_of(old.label).is_person or random.random() < 0.4):
        return Step(time, old, None)
    for _ in range(30):
        x, y, yaw = random.uniform((0.6, 2.6, -0.9), (4.4, 3.9, 0.9))
        new = replace(old, position=np.array([x, y, 0]), yaw=yaw) if old else standing(*movable, x, y, yaw)
        roomy = new.box.grown((0.25, 0.25, 0))
        clear = not any(shared_footprint(roomy, item.box) for item in room.items if item.model.size[2] > 0.1)
        if clear and watched(new) and (not old or np.linalg.norm(new.position - old.position) >= 0.8):
            return Step(time, old, new)
    return None
