"""Measures a user's own names on fine NYU classes that the parser was not trained on."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.perception.naming.siglip import crop
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame

NAMES = tuple(
    "air vent, backpack, bicycle, blender, cutting board, drying rack, dvd player, fax machine, frying pan, "  # noqa: SIM905
    "hat, map, pitcher, purse, radiator, stereo, stroller, suitcase, toaster, treadmill, yoga mat".split(", ")
)

_MIN_PIXELS = 1000
_MIN_FILL = 0.1


@dataclass(frozen=True, eq=False)
class Region:
    name: str
    """Empty if its class is not among the listed ones."""
    image: Array


def true_regions(data: DataSet, split: str, others: int) -> list[Region]:
    """Every region of a listed class, and a seeded sample of the other classes' regions."""
    listed = {data.ids894[name]: name for name in NAMES}
    places = [
        (frame, kind, box) for frame in data.frames(split) for kind, box in _largest_parts(frame.label894())
    ]
    unlisted = [place for place in places if place[1] not in listed]
    chosen = [place for place in places if place[1] in listed] + Random(0).sample(
        unlisted, min(others, len(unlisted))
    )
    return [Region(listed.get(kind, ""), crop(frame.read().color, box)) for frame, kind, box in chosen]


def score_regions(regions: Sequence[Region], name_of: Callable[[Array], str]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for region in tqdm(regions, desc="true regions", disable=None):
        given = name_of(region.image)
        if region.name:
            tally.update(
                listed=1, right=int(given == region.name), confused=int(given not in ("", region.name))
            )
        else:
            tally.update(others=1, false=int(bool(given)))
    return tally


def score_frames(data: DataSet, split: str, count: int, describe: Callable[[Frame], Scene]) -> Counter[str]:
    """End to end, on frames with a listed class. A name is right if its class fills a tenth of the box."""
    kinds = {name: data.ids894[name] for name in NAMES}

    def present(frame: LabelledFrame) -> set[str]:
        areas = np.bincount(frame.label894().ravel(), minlength=max(kinds.values()) + 1)
        return {name for name, kind in kinds.items() if areas[kind] >= _MIN_PIXELS}

    frames = [frame for frame in data.frames(split) if present(frame)]
    tally: Counter[str] = Counter()
    for frame in tqdm(Random(0).sample(frames, min(count, len(frames))), desc="frames", disable=None):
        scene, labels, found = describe(frame.read()), frame.label894(), set()
        for item in scene.objects:
            left, top, width, height = item.box2d
            if item.name in kinds:
                right = (
                    np.mean(labels[top : top + height, left : left + width] == kinds[item.name]) >= _MIN_FILL
                )
                tally["right" if right else "false"] += 1
                found |= {item.name} if right else set()
        wanted = present(frame)
        tally.update(frames=1, regions=len(scene.objects), listed=len(wanted), found=len(found & wanted))
    return tally


def _largest_parts(labels: Array) -> Iterator[tuple[int, tuple[int, int, int, int]]]:
    """The box of each class's largest connected part, since NYU's copy has no instance masks."""
    for kind in np.flatnonzero(np.bincount(labels.ravel())[1:] >= _MIN_PIXELS) + 1:
        _, _, parts, _ = cv2.connectedComponentsWithStats((labels == kind).astype(np.uint8))
        left, top, width, height, area = parts[1 + parts[1:, cv2.CC_STAT_AREA].argmax()].tolist()
        if area >= _MIN_PIXELS:
            yield int(kind), (left, top, width, height)
