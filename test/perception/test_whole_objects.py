"""Parts, contents and bent runs, with made-up heads that see each box as a thing of its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.box_world import CAMERA, observe, render, standing, up_at

from scene_describer.core.boxes import Boxes
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import kind_of
from scene_describer.geometry.upright import beyond_sides, box_iou, turned
from scene_describer.perception.cuboids.parts import owners_of, stacked_parts
from scene_describer.perception.cuboids.runs import straight_pieces
from scene_describer.perception.learned_instances import learned_instances
from scene_describer.perception.models import load_models
from scene_describer.perception.network import channels
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.region_source import EncodedFrame, Region
from scene_describer.perception.things.handles import with_handles_joined
from scene_describer.perception.vocabulary import SHIPPED_MODELS
from scene_describer.perception.whole_objects import with_class_doubt

UP = up_at(12)
MODELS = load_models(SHIPPED_MODELS)
LABELS = [one.label for one in MODELS.categories]


def regions_of(*things, yaw=0.0, models=MODELS):
    """Each thing is a box and its classes' probabilities, or a label; `None` continues the thing before."""
    depth, owner = render([box for box, _ in things], UP, yaw)
    cells, _, owners = observe(depth, owner, UP)
    probabilities = np.full((len(owners), len(LABELS)), 1e-4, np.float32)
    probabilities[owners == -1, LABELS.index("wall")] = probabilities[owners == -2, LABELS.index("floor")] = 1
    cues = np.zeros((len(owners), channels.INSTANCE_CHANNELS), np.float32)
    cues[:, channels.ELEVATION], cues[:, channels.SEED] = cells.points[:, 2] + 1.3, 1.5
    for number, (box, classes) in enumerate(things):
        if classes is not None:
            whole, embedding = box, np.random.default_rng(number).normal(0, 2, 8)
            shares = {classes: 0.95} if isinstance(classes, str) else classes
        own = owners == number
        for label, share in ({"otherprop": 1 - sum(shares.values())} | shares).items():
            probabilities[own, LABELS.index(label)] = share
        cues[own, channels.OFFSET], cues[own, channels.EMBEDDING] = (
            whole.center - cells.points[own],
            embedding,
        )
        cues[own, channels.LOG_SIZE] = np.log([*sorted(whole.size[:2])[::-1], whole.height])
    cues[:, channels.EMBEDDING] += np.random.default_rng(0).normal(0, 0.2, (len(cues), 8))
    output = NetworkOutput(
        probabilities, cues, np.zeros((24, 32, 384), np.float32), np.zeros(384, np.float32)
    )
    frame = Frame(np.full((*depth.shape, 3), 120, np.uint8), depth, CAMERA, "made up")
    return learned_instances(EncodedFrame(frame, cells, output), models)[0]


def sure(label, *things, **options):
    return [one for one in regions_of(*things, **options) if one.label == label and one.confidence >= 0.5]


def lamp(x):
    foot, shade = standing(x, 2, (0.16, 0.16, 0.22), base=0.7), standing(x, 2, (0.36, 0.36, 0.25), base=1.02)
    return (foot, "lamp"), (shade, "lamp")


def test_a_shade_and_its_foot_are_one_lamp():
    (one,) = sure("lamp", *lamp(0))
    assert one.box.height == pytest.approx(0.57, abs=0.1)


def test_a_parser_of_version_1_still_finds_whole_objects():
    released = load_models(Path(__file__).parents[1] / "released" / "version-1")
    found = regions_of(*lamp(0), (standing(1, 3, (0.55, 0.55, 0.9)), "chair"), models=released)
    assert sorted(one.label for one in found if not one.doubtful) == ["chair", "lamp"]


def test_two_lamps_side_by_side_stay_two():
    assert len(sure("lamp", *lamp(-0.35), *lamp(0.35))) == 2


def test_legs_under_a_desk_and_a_torso_above_it_are_one_person():
    torso, legs = standing(0, 3, (0.45, 0.3, 0.6), base=0.78), standing(0, 2.75, (0.4, 0.3, 0.55))
    top = standing(0, 2.65, (1.4, 0.4, 0.05), base=0.7)
    (one,) = sure("person", (torso, "person"), (legs, "person"), (top, "desk"))
    assert one.box.height > 1.2


def test_foliage_that_meets_is_one_plant_and_two_pots_apart_are_two():
    def plants(*places):
        return sure("plant", *((standing(x, 2.5, (0.45, 0.45, 0.5), base=0.4), "plant") for x in places))

    assert (len(plants(-0.22, 0.22)), len(plants(-0.5, 0.5))) == (1, 2)


def test_two_monitors_that_touch_stay_two():
    screens = [(standing(x, 1.2, (0.5, 0.05, 0.35), base=0.85), "monitor") for x in (-0.26, 0.26)]
    assert len(sure("monitor", (standing(0, 1.2, (1.5, 0.7, 0.75)), "desk"), *screens)) == 2


HEADBOARD = standing(0, 4.4, (1.6, 0.1, 0.8), base=0.5), "headboard"


def test_a_headboard_vouches_for_a_doubtful_bed():
    bed = standing(0, 3.35, (1.6, 2, 0.5)), {"bed": 0.3, "sofa": 0.1}
    assert not sure("bed", bed)
    assert sure("bed", bed, HEADBOARD)


def test_a_headboard_is_not_sure_without_a_bed():
    (alone,) = regions_of(HEADBOARD)
    assert alone.label == "headboard" and alone.confidence < 0.5


def rows_of_books(count):
    return [(standing(0, 3, (0.8, 0.2, 0.26), base=0.3 + 0.36 * row), "books") for row in range(count)]


def test_rows_of_books_over_each_other_show_a_bookshelf_and_one_row_does_not():
    (shelf,) = sure("bookshelf", *rows_of_books(4))
    assert shelf.box.height > 1.1
    assert not sure("bookshelf", *rows_of_books(1))


def test_books_vouch_for_the_shelves_that_they_stand_in():
    shelves = standing(0, 3.1, (1, 0.3, 1.8)), {"bookshelf": 0.35, "cabinet": 0.2}
    (bare,), (filled,) = (
        [one.confidence for one in regions_of(shelves, *books) if one.label == "bookshelf"]
        for books in ([], rows_of_books(2))
    )
    assert filled > bare + 0.1


def corner(yaw):
    arms = standing(0, 4, (2.4, 0.6, 0.9)), standing(-0.9, 3, (0.6, 1.4, 0.9))
    return [Boxes(turned(arm.center[None], np.array([yaw]))[0], arm.size, np.array(yaw)) for arm in arms]


@pytest.mark.parametrize("yaw", [0.0, -0.25])
def test_cabinets_round_a_corner_leave_the_floor_between_them_open(yaw):
    back, side = corner(yaw)
    boxes = [one.box for one in sure("cabinet", (back, "cabinet"), (side, None), yaw=yaw)]
    open_floor = turned(np.array([[0.2, 3.0, -1.0]]), np.array([yaw]))
    assert len(boxes) == 2 and (beyond_sides(Boxes.stacked(boxes), open_floor).max(axis=2) > 0).all()
    assert min(max(box_iou(arm, box) for box in boxes) for arm in (back, side)) > 0.4


@pytest.mark.parametrize("seed", range(8))
def test_a_straight_run_or_an_island_is_not_cut(seed):
    random = np.random.default_rng(seed)
    yaw, size = random.uniform(-0.7, 0.7), (random.uniform(1, 2.6), random.uniform(0.4, 1.3), 0.9)
    cells, _, owners = observe(*render([standing(0, 2.8, size, yaw)], UP), UP)
    assert len(straight_pieces(owners == 0, cells, yaw, 0.5)) == 1


def test_a_chair_is_not_fifteen_centimetres_tall():
    def chair(scale):
        return standing(0, 0.9 + 1.6 * scale, np.multiply((0.55, 0.55, 0.9), scale), base=0.7 * (scale < 1))

    assert sure("chair", (chair(1), {"chair": 0.7}))
    assert not sure("chair", (chair(1 / 6), {"chair": 0.7}))


def test_two_close_monitors_are_sure_though_the_heads_also_think_of_televisions_and_computers():
    belief = {"monitor": 0.45, "television": 0.3, "computer": 0.2}
    screens = [(standing(x, 1, (0.52, 0.05, 0.31), base=0.9), belief) for x in (-0.27, 0.27)]
    found = sure("monitor", *screens)
    assert sorted(one.box.center[0] for one in found) == pytest.approx([-0.27, 0.27], abs=0.08)
    assert not sure("monitor", (standing(0, 2, (1.4, 0.05, 0.8), base=0.7), belief))


def test_wavering_between_unlike_classes_costs_confidence_and_a_clear_class_gains_none():
    clear, enough, wavering = with_class_doubt(np.full(3, 0.6), np.array([0.99, 0.7, 0.5]))
    assert (clear, enough) == pytest.approx((0.6, 0.6)) and wavering < 0.5


def test_a_bowl_does_not_hold_up_a_table():
    bowl, on_bowl = (
        standing(0, 1.5, (0.2, 0.2, 0.08), base=0.75),
        standing(0, 1.5, (0.25, 0.25, 0.05), base=0.83),
    )
    assert sure("table", (standing(0, 2.5, (1.3, 0.8, 0.75)), {"table": 0.7}))
    assert not sure("table", (bowl, "bowl"), (on_bowl, {"table": 0.7}))


def test_neighbours_in_a_row_do_not_chain_into_one():
    assert owners_of(np.eye(4, k=1)).tolist() == [0, 0, 2, 2]


def test_two_pictures_over_each_other_are_not_parts():
    boxes = Boxes.stacked([box for box, _ in lamp(0)])
    assert not stacked_parts(boxes, [kind_of("picture")] * 2).any()


@pytest.mark.parametrize(("base", "x", "joined"), [(0.02, 0.06, True), (0, 0.06, False), (0.02, 0.15, False)])
def test_a_handle_joins_its_mug_and_a_small_thing_beside_it_does_not(base, x, joined):
    mug = Region(np.arange(100) < 70, 0.9, box=standing(0, 1, (0.08, 0.08, 0.1)))
    small = replace(mug, mask=np.arange(100) > 89, box=standing(x, 1, (0.035, 0.015, 0.06), base=base))
    first, second = with_handles_joined([mug, small], [-1.3, -1.3])
    assert (second is None, first.mask.sum()) == (joined, 80 if joined else 70)
