"""How likely a person is to mention an object."""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.perception.appearance.attributes import Appearance
from scene_describer.perception.classifier import Classifier


@dataclass(frozen=True, eq=False)
class SaliencyModels:
    in_frame: Classifier
    """Whether people who wrote about a frame mentioned the object."""
    in_room: Array
    """(rooms, classes): how often descriptions of a kind of room mention the class, where it has one."""


def saliency_evidence(
    looks: Appearance, masks: Array, shape: tuple[int, int], boxes: Array, class_count: int
) -> Array:
    rows, columns = np.indices(shape).reshape(2, -1)
    off_center = np.hypot(rows / shape[0] - 0.5, columns / shape[1] - 0.5).astype(np.float32)
    measures = [
        np.log(looks.cell_counts / masks.shape[1]),
        masks @ off_center / looks.cell_counts,
        np.log(boxes[:, 3:6].prod(axis=1)),
        np.log(np.linalg.norm(boxes[:, :3], axis=1) + 0.1),
        looks.colors[:, -1],
    ]
    return np.column_stack([*measures, np.eye(class_count)[looks.classes]])


def judge_saliency(evidence: Array, classes: Array, room_beliefs: Array, models: SaliencyModels) -> Array:
    return np.sqrt(models.in_frame.chance(evidence) * (room_beliefs @ models.in_room)[classes])
