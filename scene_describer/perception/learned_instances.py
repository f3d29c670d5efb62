"""The regions that the heads propose and the CRF labels, with the room that they stand in."""

import numpy as np

from scene_describer.core.scene import Room
from scene_describer.geometry.room_layout import RoomLayout
from scene_describer.perception.appearance.attributes import judge_attributes, measure_appearance
from scene_describer.perception.appearance.saliency import judge_saliency, saliency_evidence
from scene_describer.perception.belonging import with_their_wholes
from scene_describer.perception.close_monitors import with_close_monitors
from scene_describer.perception.crf.potentials import far_too_small, room_features
from scene_describer.perception.crf.selection import select_regions
from scene_describer.perception.cuboids.candidates import find_candidates
from scene_describer.perception.models import ParserModels
from scene_describer.perception.region_source import EncodedFrame, Region
from scene_describer.perception.whole_objects import whole_objects, with_class_doubt, without_doubles

MAX_INSTANCES = 48
_MINIATURE = 0.45  # What is left of the confidence of furniture the size of a toy.
_MIN_CONFIDENCE = 0.05


def learned_instances(
    encoded: EncodedFrame, models: ParserModels, exact: bool = False
) -> tuple[list[Region], Room, RoomLayout]:
    """The surest region comes first. `exact` gives small scenes exact inference."""
    frame, cells, output = encoded.frame, encoded.cells, encoded.output
    labeller, categories = models.labeller, models.categories
    candidates = find_candidates(output.probabilities, output.cues, cells, categories, labeller.priors)
    selection = select_regions(
        candidates, room_features(output), labeller.potentials, labeller.crf_weights, exact
    )
    found = whole_objects(candidates, selection, labeller.joining, labeller.priors, categories)
    confidences = with_class_doubt(labeller.confidence.probability(found.evidence), found.of_family)
    confidences = without_doubles(confidences, found)
    limits, stands = labeller.potentials.limits[found.classes], labeller.priors.stands[found.classes]
    confidences[far_too_small(found.extents.boxes, found.cut_off, limits) & stands] *= _MINIATURE
    masks = found.masks
    appearance = measure_appearance(
        frame.color,
        output,
        cells,
        masks,
        found.classes,
        found.extents,
        found.cut_off,
        candidates.layout.floor,
        categories,
        labeller.priors,
    )
    attributes = judge_attributes(appearance, models.attributes, categories)
    evidence = saliency_evidence(appearance, masks, cells.shape, found.boxes, len(categories))
    saliencies = judge_saliency(evidence, found.classes, selection.room_beliefs, models.saliency)

    ranked = [row for row in np.argsort(-confidences, kind="stable") if confidences[row] >= _MIN_CONFIDENCE]
    regions = [
        Region(
            masks[row].reshape(cells.shape),
            float(confidences[row]),
            categories[found.classes[row]].name,
            categories[found.classes[row]].label,
            found.boxes[row],
            float(saliencies[row]),
            attributes[row],
        )
        for row in ranked[:MAX_INSTANCES]
    ]
    regions = with_close_monitors(regions, frame.color, candidates, categories, labeller.priors)
    regions = sorted(with_their_wholes(regions, cells), key=lambda one: -one.confidence)
    room = int(selection.room_beliefs.argmax())
    return regions, Room(models.rooms[room], float(selection.room_beliefs[room])), candidates.layout
