"""The measures of docs/results/vision.md."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.scene import SceneObject
from scene_describer.geometry.upright import box_iou
from scene_describer.research.datasets.nyu import DataSet, Family

_MIN_IOU = 0.25
_MENTION_FILL = 0.1
_PRESENT_PIXELS = 200
_LARGE_PIXELS = 3000
_PIECE_PIXELS = 100


@dataclass(frozen=True, eq=False)
class Detection:
    frame: str
    label: str
    confidence: float
    box: Boxes


def average_precisions(
    detections: Sequence[Detection], truth: Mapping[str, Sequence[tuple[str, Boxes]]]
) -> dict[str, float]:
    """All-point AP for each class of `truth`. Each detection may claim only the box that it overlaps most."""
    precisions = {}
    for label in sorted({label for boxes in truth.values() for label, _ in boxes}):
        wanted = {frame: [box for name, box in boxes if name == label] for frame, boxes in truth.items()}
        claimed, hits = set(), []
        for detection in sorted((d for d in detections if d.label == label), key=lambda d: -d.confidence):
            overlaps = [box_iou(detection.box, box) for box in wanted.get(detection.frame, ())]
            match = (
                (detection.frame, int(np.argmax(overlaps))) if max(overlaps, default=0) >= _MIN_IOU else None
            )
            hits.append(match is not None and match not in claimed)
            claimed.add(match)
        precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        precisions[label] = float(envelope @ np.array(hits, float)) / sum(map(len, wanted.values()))
    return precisions


def mention_is_right(thing: SceneObject, data: DataSet, label40: Array, label894: Array) -> bool:
    left, top, width, height = thing.box2d
    labels, ids = (label40, data.ids40) if thing.label in data.ids40 else (label894, data.ids894)
    inside = labels[top : top + height, left : left + width]
    if thing.label.startswith("other") or not inside.size:
        return False
    return bool((inside == ids.get(thing.label, -1)).mean() >= _MENTION_FILL)


def surplus(things: Sequence[SceneObject], data: DataSet, label40: Array, label894: Array) -> dict[int, bool]:
    """By id, for each object whose label is in the frame: whether surer ones have used up its pieces."""
    beyond: dict[int, bool] = {}
    for label in {one.label for one in things}:
        labels, ids = (label40, data.ids40) if label in data.ids40 else (label894, data.ids894)
        mask = (labels == ids.get(label, -1)).astype(np.uint8)
        areas = cv2.connectedComponentsWithStats(mask, connectivity=4)[2][1:, cv2.CC_STAT_AREA]
        if pieces := np.count_nonzero(areas >= _PIECE_PIXELS):
            alike = sorted((one for one in things if one.label == label), key=lambda one: -one.confidence)
            beyond |= {one.id: bool(rank >= pieces) for rank, one in enumerate(alike)}
    return beyond


def family_areas(families: Iterable[Family], label40: Array, label894: Array) -> dict[Family, int]:
    counts40, counts894 = (np.bincount(image.ravel(), minlength=1024) for image in (label40, label894))
    return {
        one: int(sum(counts40[list(one.class_ids)]) + sum(counts894[list(one.fine_ids)])) for one in families
    }


def invented(text: str, areas: Mapping[Family, int]) -> list[bool]:
    """For each family that the text names, whether the frame lacks it."""
    return [area < _PRESENT_PIXELS for family, area in areas.items() if family.words.search(text)]


def covered(text: str, areas: Mapping[Family, int]) -> list[bool]:
    """For each of the frame's three largest families, whether the text names it."""
    largest = sorted(areas, key=lambda family: -areas[family])[:3]
    return [bool(family.words.search(text)) for family in largest if areas[family] >= _LARGE_PIXELS]


def confusion(predicted: Array, labels: Array) -> Array:
    """Pixel counts by (true, predicted) id of the 40 classes, without the unlabelled pixels."""
    return np.bincount((labels.astype(int) * 41 + predicted).ravel(), minlength=41 * 41).reshape(41, 41)[
        1:, 1:
    ]


def mean_iou(counts: Array) -> float:
    union = counts.sum(axis=0) + counts.sum(axis=1) - counts.diagonal()
    return float((counts.diagonal()[union > 0] / union[union > 0]).mean())
