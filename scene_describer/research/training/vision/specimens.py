"""The labelled objects of a frame, measured as the attribute and saliency models will see found ones."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.extents import measure_extents
from scene_describer.perception.appearance.attributes import Appearance, measure_appearance
from scene_describer.perception.appearance.saliency import saliency_evidence
from scene_describer.perception.cuboids.regions import pixel_boxes
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.vocabulary import SEE_THROUGH, Category, flags
from scene_describer.research.datasets.nyu import LabelledFrame
from scene_describer.research.training.vision.instances import Annotation
from scene_describer.research.training.vision.views import make_view


@dataclass(frozen=True, eq=False)
class Specimen:
    source: LabelledFrame
    looks: Appearance
    saliency_evidence: Array
    boxes2d: list[tuple[int, int, int, int]]


def make_specimen(
    annotation: Annotation, output: NetworkOutput, categories: Sequence[Category], priors: SizePriors
) -> Specimen:
    frame, cells, view = make_view(annotation.source.read(), annotation, 0)
    masks = view.instances == np.arange(1, len(annotation.categories) + 1)[:, None]
    visible = masks.sum(axis=1) >= 3
    masks, classes = masks[visible], annotation.categories[visible]
    extents = measure_extents(
        masks, cells, annotation.layout, priors.reach[classes], flags(categories, SEE_THROUGH)[classes]
    )
    looks = measure_appearance(
        frame.color, output, cells, masks, classes, extents, annotation.layout.floor, categories, priors
    )
    size = frame.camera.width, frame.camera.height
    return Specimen(
        annotation.source,
        looks,
        saliency_evidence(looks, masks, cells.shape, view.boxes[visible], len(categories)),
        pixel_boxes(masks, cells.shape, size),
    )


def all_looks(specimens: Sequence[Specimen]) -> Appearance:
    return Appearance(
        *(
            np.concatenate([getattr(each.looks, field.name) for each in specimens])
            for field in fields(Appearance)
        )
    )
