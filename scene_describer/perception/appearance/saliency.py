"""How likely a person is to mention an object."""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.perception.appearance.attributes import Appearance
from scene_describer.perception.classifier import Classifier


@dataclass(frozen=True, eq=False)
class SaliencyModels:
    in_frame: Classifier
    """Whether people who wrote about a frame mentioned the object."""
    in_room: Array
    """(rooms, classes): how often descriptions of a kind of room mention the class, where it has one."""


def saliency_evidence(
    appearance: Appearance, masks: Array, shape: tuple[int, int], boxes: Boxes, class_count: int
) -> Array:
    rows, columns = np.indices(shape).reshape(2, -1)
    off_center = np.hypot(rows / shape[0] - 0.5, columns / shape[1] - 0.5).astype(np.float32)
    measures = [
        np.log(appearance.cell_counts / masks.shape[1]),
        masks @ off_center / appearance.cell_counts,
        np.log(boxes.volume),
        np.log(np.linalg.norm(boxes.center, axis=1) + 0.1),
        appearance.colors[:, -1],
    ]
    return np.column_stack([*measures, np.eye(class_count)[appearance.classes]])


def judge_saliency(evidence: Array, classes: Array, room_beliefs: Array, models: SaliencyModels) -> Array:
    return np.sqrt(models.in_frame.probability(evidence) * (room_beliefs @ models.in_room)[classes])
