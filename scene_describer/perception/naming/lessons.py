"""Knows again the particular objects that a user has shown."""

from collections.abc import Mapping, Sequence

import numpy as np

from scene_describer.core.recognition import Embedding, Lesson, Naming

MAX_LESSONS = 200
MAX_VIEWS = 8
_SAME = 0.79
"""The likeness at which another mug of the same shape is all but never taken for the one that was shown."""
_COLOR_WEIGHT, _SIZE_WEIGHT = 0.5, 0.15


def likeness(first: Embedding, second: Embedding) -> float:
    """1 for the same view. SigLIP is nearly blind to the colour and size that tell one mug from another."""
    stretch = abs(np.log(first.length / second.length)) if first.whole and second.whole else 0.2
    return float(
        first.vector @ second.vector
        - _COLOR_WEIGHT * (1 - first.colors @ second.colors)
        - _SIZE_WEIGHT * stretch
    )


def recognise(lessons: Sequence[Lesson], embeddings: Mapping[int, Embedding]) -> dict[int, Naming]:
    """By object id. A taught name goes to one object at most."""
    scores = [
        (max(likeness(view, embedding) for view in lesson.views), identity, lesson.naming)
        for lesson in lessons
        for identity, embedding in embeddings.items()
    ]
    found: dict[int, Naming] = {}
    for score, identity, naming in sorted(scores, key=lambda row: -row[0]):
        if score >= _SAME and identity not in found and naming not in found.values():
            found[identity] = naming
    return found
