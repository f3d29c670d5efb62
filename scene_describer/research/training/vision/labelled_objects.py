"""The labelled objects of a frame, measured as the attribute and saliency models will see found ones."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.geometry.completion import SizePriors
from scene_describer.geometry.extents import measure_extents
from scene_describer.perception.appearance.attributes import Appearance, measure_appearance
from scene_describer.perception.appearance.saliency import saliency_evidence
from scene_describer.perception.cuboids.outlines import Outlines
from scene_describer.perception.cuboids.regions import pixel_boxes
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.vocabulary import Category, having
from scene_describer.research.datasets.nyu import LabelledFrame
from scene_describer.research.training.vision.annotation import Annotation
from scene_describer.research.training.vision.views import make_view


@dataclass(frozen=True, eq=False)
class LabelledObjects:
    source: LabelledFrame
    appearance: Appearance
    saliency_evidence: Array
    boxes2d: list[tuple[int, int, int, int]]


def measure_objects(
    annotation: Annotation, output: NetworkOutput, categories: Sequence[Category], priors: SizePriors
) -> LabelledObjects:
    frame, cells, view = make_view(annotation.source.read(), annotation, 0)
    masks = view.instances == np.arange(1, len(annotation.categories) + 1)[:, None]
    visible = masks.sum(axis=1) >= 3
    masks, classes = masks[visible], annotation.categories[visible]
    extents = measure_extents(
        masks, cells, annotation.layout, priors.reach[classes], having(categories, Trait.SEE_THROUGH)[classes]
    )
    cut_off, floor = Outlines.of(masks, cells).cut_off(), annotation.layout.floor
    appearance = measure_appearance(
        frame.color, output, cells, masks, classes, extents, cut_off, floor, categories, priors
    )
    size = frame.camera.width, frame.camera.height
    return LabelledObjects(
        annotation.source,
        appearance,
        saliency_evidence(appearance, masks, cells.shape, view.boxes[visible], len(categories)),
        pixel_boxes(masks, cells.shape, size),
    )


def joined_appearance(labelled: Sequence[LabelledObjects]) -> Appearance:
    return Appearance(
        *(
            np.concatenate([getattr(each.appearance, field.name) for each in labelled])
            for field in fields(Appearance)
        )
    )
