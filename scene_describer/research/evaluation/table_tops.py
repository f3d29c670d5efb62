"""The measures of docs/results/table-tops.md."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kind_named
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.research.datasets.table_tops import TableTop, TrueThing

_FOUND_IOU = 0.5
_HEIGHT_METRES = 0.02
_ON_TABLE_SHARE = 0.5
ACCEPTED = {
    "bowl": "bowl|mixing bowl",
    "cap": "cap|hat",
    "cereal box": "cereal box|food box|box",
    "coffee mug": "mug|cup|teacup",
    "flashlight": "flashlight",
    "soda can": "soda can|can",
    "master chef can": "coffee can|food can|can",
    "cracker box": "box of crackers|food box|box",
    "sugar box": "box of sugar|food box|box",
    "tomato soup can": "food can|can",
    "mustard bottle": "mustard bottle|sauce bottle|bottle",
    "tuna fish can": "food can|can",
    "pudding box": "food box|box",
    "gelatin box": "food box|box",
    "potted meat can": "food can|can",
    "banana": "banana",
    "mug": "mug|cup",
    "power drill": "drill|power tool",
    "wood block": "piece of wood|toy block",
    "large marker": "marker|pen",
    "foam brick": "brick|sponge|toy block",
}
"""Model-written: the words that a person would accept. "Container" is true, but names nothing."""


def score_table_top(top: TableTop, scene: Scene) -> Counter[str]:
    sure = [one for one in scene.objects if not one.doubtful]
    pairs = matches(top.things, sure)
    tally = Counter(
        things=len(top.things), found=len(pairs), nameable=sum(one.name in ACCEPTED for one in top.things)
    )
    for truth, item in pairs:
        if truth.name in ACCEPTED and not item.kind.is_root:
            accepted = ACCEPTED[truth.name].split("|")
            true = any(kind and kind.is_a(item.name) for kind in map(kind_named, accepted))
            tally.update(names=1, named=int(item.name in accepted), true_names=int(true))
        if truth.surface is not None:
            error = abs(item.cuboid.size[2] - np.ptp(truth.surface @ scene.up))
            tally.update(heights=1, good_heights=int(error <= _HEIGHT_METRES))
    if top.instances is not None:
        found = {item.id for _, item in pairs}
        others = [
            one for one in sure if one.id not in found and not one.kind.is_a("table", "desk", "counter")
        ]
        on_table = sum(_share(top.instances > 0, one) > _ON_TABLE_SHARE for one in others)
        tally.update(false_on_table=on_table, false_elsewhere=len(others) - on_table)
    return tally


def score_teaching(top: TableTop, scene: Scene, taught: Collection[str]) -> Counter[str]:
    """`taught` holds the instances that were shown in earlier frames, each under its `taught_name`."""
    pairs = matches(top.things, [one for one in scene.objects if not one.doubtful])
    known = sum(item.name == taught_name(truth.instance) for truth, item in pairs)
    return Counter(
        shown=sum(one.instance in taught for one in top.things),
        known=known,
        given=sum(one.name in map(taught_name, taught) for one in scene.objects),
    )


def taught_name(instance: str) -> str:
    return f"my {instance}"


def matches(
    things: Sequence[TrueThing], objects: Sequence[SceneObject]
) -> list[tuple[TrueThing, SceneObject]]:
    """One to one, by the boxes in the image."""
    first, second = (np.reshape([one.box2d for one in group], (-1, 4)) for group in (things, objects))
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum((first[:, :2] + first[:, 2:])[:, None], second[:, :2] + second[:, 2:])
    shared = (high - low).clip(0).prod(axis=2)
    iou = shared / (first[:, 2:].prod(axis=1)[:, None] + second[:, 2:].prod(axis=1) - shared)
    rows, columns = linear_sum_assignment(np.where(iou >= _FOUND_IOU, 1 + iou, 0), maximize=True)
    return [(things[a], objects[b]) for a, b in zip(rows, columns, strict=True) if iou[a, b] >= _FOUND_IOU]


def _share(mask: Array, item: SceneObject) -> float:
    left, top, width, height = item.box2d
    return float(mask[top : top + height, left : left + width].mean())
