import re
from types import SimpleNamespace

import numpy as np
import pytest
from support.box_world import standing

from scene_describer.research.datasets.nyu import Family
from scene_describer.research.evaluation.vision_measures import (
    Detection,
    average_precisions,
    confusion,
    covered,
    invented,
    mean_iou,
    mention_is_right,
)


def cube(x):
    return standing(x, 2, (1, 1, 1))


def test_ap_counts_duplicates_misses_and_frames_without_boxes():
    truth = {"a": [("bed", cube(0)), ("bed", cube(3)), ("bed", cube(6))], "b": []}
    ranked = [("a", 0.1), ("a", 0), ("b", 0), ("a", 3.5), ("a", 6.7)]
    detections = [Detection(frame, "bed", 1 - rank / 10, cube(x)) for rank, (frame, x) in enumerate(ranked)]
    assert average_precisions(detections, truth) == pytest.approx({"bed": (1 + 2 / 4) / 3})
    assert average_precisions([], truth) == {"bed": 0}


def test_miou_leaves_out_unlabelled_pixels():
    assert mean_iou(confusion(np.array([1, 1, 2, 2]), np.array([1, 2, 2, 0]))) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("label", "width", "right"),
    [("bed", 10, True), ("bed", 11, False), ("cup", 5, True), ("cup", 1, False), ("otherprop", 5, False)],
)
def test_a_mention_needs_a_tenth_of_its_box(label, width, right):
    data = SimpleNamespace(ids40={"bed": 4, "otherprop": 40}, ids894={"cup": 35})
    label40, label894 = np.array([[4, 40] + [0] * 10]), np.array([[157, 35] + [0] * 10])
    assert (
        mention_is_right(SimpleNamespace(label=label, box2d=(0, 0, width, 1)), data, label40, label894)
        is right
    )


def test_invented_and_coverage_go_by_words_and_areas():
    sizes = {"bed": 9000, "lamp": 3000, "door": 2999, "sofa": 199}
    areas = {Family(word, (), (), re.compile(rf"\b{word}\b")): size for word, size in sizes.items()}
    assert invented("A bed by a sofa.", areas) == [False, True]
    assert covered("A bed by a door.", areas) == [True, False]
