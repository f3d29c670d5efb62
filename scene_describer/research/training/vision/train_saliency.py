"""Learns what people mention."""

from collections.abc import Mapping, Sequence

import numpy as np

from scene_describer.perception.appearance.saliency import SaliencyModels
from scene_describer.research.datasets.nouns import Nouns
from scene_describer.research.training.vision.fitting import fit_classifier
from scene_describer.research.training.vision.labelled_objects import LabelledObjects

_PRIOR_TEXTS = 30


def fit_saliency(
    labelled: Sequence[LabelledObjects],
    frame_texts: Mapping[str, Sequence[str]],
    room_texts: Mapping[str, Sequence[str]],
    nouns: Nouns,
    rooms: Sequence[str],
    class_count: int,
) -> SaliencyModels:
    evidence, mentioned = [labelled[0].saliency_evidence[:0]], []
    present, frames = np.zeros((len(rooms), class_count)), np.zeros((len(rooms), 1))
    for objects in labelled:
        classes, areas = objects.appearance.classes, objects.appearance.cell_counts
        present[rooms.index(objects.source.room_type), np.unique(classes)] += 1
        frames[rooms.index(objects.source.room_type)] += 1
        if objects.source.name in frame_texts:
            named = nouns.named(" . ".join(frame_texts[objects.source.name]))
            evidence.append(objects.saliency_evidence)
            # A word goes to the largest objects of its class; the texts do not say which was meant.
            mentioned += [
                kind in named and area >= areas[classes == kind].max() / 2
                for kind, area in zip(classes, areas, strict=True)
            ]
    in_frame = fit_classifier(
        np.concatenate(evidence), np.array(mentioned), 2, penalty=1, scale=np.ones(evidence[0].shape[1])
    )

    said, texts = np.zeros_like(present), np.zeros_like(frames)
    for index, room in enumerate(rooms):
        for text in room_texts.get(room, ()):
            said[index, list(nouns.named(text))] += 1
            texts[index] += 1
    exposure = texts * (present + 0.5) / (frames + 2)
    overall = (said.sum(axis=0) + 0.5) / (exposure.sum(axis=0) + 1)
    return SaliencyModels(
        in_frame, ((said + _PRIOR_TEXTS * overall) / (exposure + _PRIOR_TEXTS)).clip(0.1, 1)
    )
