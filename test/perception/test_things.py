"""Things on supports, and a user's detections, through the shipped models."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.box_world import observe
from support.table_world import TABLE_HEIGHT, on_table, table_top

from scene_describer import Detection, InputError, SceneDescriber, open_source
from scene_describer.geometry.roll import turned_box, turned_frame
from scene_describer.geometry.supports import find_supports
from scene_describer.perception.model_files import load_arrays
from scene_describer.perception.naming.vocabulary import NAMES_FILE, shipped_prompts
from scene_describer.research.datasets.table_tops import TableTop, TrueThing
from scene_describer.research.evaluation.table_tops import matches, score_table_top
from scene_describer.research.rendering.table_tops import render_table_top
from scene_describer.sensors.sample import SAMPLE

LOWER = on_table(-0.15, 0.62, (0.22, 0.16, 0.07))
UPPER = on_table(-0.15, 0.62, (0.08, 0.07, 0.12), yaw=0.5, base=0.07)
TOUCHING = on_table(0.0, 0.62, (0.08, 0.08, 0.2))
MARKER = on_table(0.22, 0.8, (0.13, 0.02, 0.02), yaw=0.3)
BOXES = (LOWER, UPPER, TOUCHING, MARKER)
FRAME, OWNER = table_top(BOXES)
TRUTH = [TrueThing(cv2.boundingRect((index == OWNER).astype(np.uint8))) for index in range(len(BOXES))]


@pytest.fixture(scope="module")
def describer():
    return SceneDescriber(open_vocabulary=False)


def sure(result):
    return [one for one in result.scene.objects if not one.doubtful]


def test_the_table_and_the_floor_are_supports_and_the_top_of_a_box_is_none():
    cells = observe(FRAME.depth, OWNER, FRAME.up_hint)[0]
    levels = sorted({round(one.level_at(one.outline[0]), 1) for one in find_supports(cells)})
    assert levels == pytest.approx([-1.3, TABLE_HEIGHT - 1.3], abs=0.06)


def test_things_that_touch_or_are_stacked_come_apart_with_measured_boxes(describer):
    result = describer.describe(FRAME)
    found = [item for _, item in matches(TRUTH, sure(result))]
    assert [one.cuboid.size[2] for one in found] == pytest.approx(
        [float(box.height) for box in BOXES], abs=0.02
    )
    assert [max(one.cuboid.size[:2]) for one in found] == pytest.approx(
        [max(box.size[:2]) for box in BOXES], abs=0.035
    )
    ids = [one.id for one in found]
    stacked = [
        (one.source, one.target)
        for one in result.graph.relations
        if one.relation == "on-top-of" and one.target in ids
    ]
    assert stacked == [(ids[1], ids[0])]
    assert [one.likely_color for one in found[:3]] == ["red", "blue", "yellow"]


def test_a_bare_table_has_nothing_on_it(describer):
    assert [
        one.name for one in sure(describer.describe(table_top([])[0])) if max(one.cuboid.size) < 0.5
    ] == []


def test_most_things_are_found_on_rendered_table_tops_that_it_was_not_trained_on(describer):
    photographs, tally = [next(iter(open_source(SAMPLE))).color], Counter()
    for seed in range(10_000, 10_005):
        frame, instances = render_table_top(np.random.default_rng(seed), photographs)
        masks = (instances == number for number in range(2, instances.max() + 1))
        things = [TrueThing(cv2.boundingRect(mask.astype(np.uint8))) for mask in masks if mask.sum() > 100]
        tally.update(score_table_top(TableTop(frame, things), describer.describe(frame).scene))
    assert tally["found"] > 0.7 * tally["things"] > 20


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_a_detection_gets_a_cuboid_and_words_and_replaces_our_own_region(describer, turns):
    box = turned_box(TRUTH[2].box2d, FRAME.depth.shape[::-1], turns)
    result = describer.describe(
        turned_frame(FRAME, turns), detections=[Detection("flux_capacitor", 0.8, box)]
    )
    ((_, item),) = matches([TrueThing(box)], sure(result))
    assert (item.name, item.label, item.confidence, item.box2d) == (
        "flux capacitor",
        "flux capacitor",
        0.8,
        box,
    )
    assert item.cuboid.size == pytest.approx(TOUCHING.size, abs=0.05)
    assert not matches([TrueThing(box)], [one for one in result.scene.objects if one is not item])
    assert "flux capacitor" in result.text


def test_detections_can_stand_alone_and_keep_their_ids():
    alone = SceneDescriber(detections_only=True)
    detections = [Detection("crate", 0.9, TRUTH[0].box2d), Detection("off the image", 0.9, (900, 0, 5, 5))]
    scenes = [
        alone.describe(replace(FRAME, stamp=n), np.eye(4), detections=detections).scene for n in range(3)
    ]
    assert [[(one.id, one.name) for one in scene.objects] for scene in scenes] == [[(0, "crate")]] * 3


def test_a_detection_without_depth_is_doubtful(describer):
    blind = replace(FRAME, depth=np.where(OWNER == 2, 0, FRAME.depth).astype(np.float32))
    left, top, width, height = TRUTH[2].box2d
    scene = describer.describe(
        blind, detections=[Detection("glass", 0.9, (left + 8, top + 8, width - 16, height - 16))]
    ).scene
    assert [one.doubtful for one in scene.objects if one.name == "glass"] == [True]


@pytest.mark.parametrize(
    "fields",
    [
        ("", 0.5, (0, 0, 1, 1)),
        (3, 0.5, (0, 0, 1, 1)),
        ("cup", 90, (0, 0, 1, 1)),
        ("cup", np.nan, (0, 0, 1, 1)),
        ("cup", 0.5, (0, 0, 1)),
        ("cup", 0.5, (0, 0, -1, 1)),
        ("cup", 0.5, None),
        ("cup", 0.5, (np.inf, 0, 1, 1)),
    ],
)
def test_a_mistaken_detection_is_named(fields):
    with pytest.raises(InputError, match="must"):
        Detection(*fields)


def test_too_many_detections_and_other_types_are_refused(describer):
    with pytest.raises(InputError, match="at most 300"):
        describer.describe(FRAME, detections=iter(lambda: Detection("cup", 1, (0, 0, 9, 9)), None))
    with pytest.raises(InputError, match="must be a Detection, not dict"):
        describer.describe(FRAME, detections=[{"name": "cup"}])


def test_every_kind_has_its_vector_in_the_package():
    """After changing a name or a prompt in kinds.csv, run `train names`."""
    assert load_arrays(NAMES_FILE)[1]["texts"].split("\n") == shipped_prompts()
