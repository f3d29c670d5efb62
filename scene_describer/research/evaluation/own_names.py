"""Measures a user's own names on fine NYU classes that the parser was not trained on."""

from collections import Counter
from collections.abc import Callable
from random import Random

import numpy as np
from tqdm import tqdm

from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame

NAMES = tuple(
    "air vent, backpack, bicycle, blender, cutting board, drying rack, dvd player, fax machine, frying pan, "  # noqa: SIM905
    "hat, map, pitcher, purse, radiator, stereo, stroller, suitcase, toaster, treadmill, yoga mat".split(", ")
)

_MIN_PIXELS = 1000
_MIN_FILL = 0.1


def score_frames(
    data: DataSet, split: str, count: int, describe: Callable[[Frame], Scene], listed: bool = True
) -> Counter[str]:
    """On frames with a `listed` class, or without. A name is right if its class fills a tenth of the box."""
    kinds = {name: data.ids894[name] for name in NAMES}

    def present(frame: LabelledFrame) -> set[str]:
        areas = np.bincount(frame.label894().ravel(), minlength=max(kinds.values()) + 1)
        return {name for name, kind in kinds.items() if areas[kind] >= _MIN_PIXELS}

    frames = [frame for frame in data.frames(split) if bool(present(frame)) == listed]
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
