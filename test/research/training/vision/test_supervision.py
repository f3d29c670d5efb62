"""The labels that the heads learn from."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from support.box_world import CAMERA, FLOOR, render, standing, up_at

from scene_describer import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Room, Scene, SceneObject
from scene_describer.geometry.upright import beyond_sides, to_cuboid, upright_rotation
from scene_describer.perception.vocabulary import read_categories
from scene_describer.pipeline.scene_json import to_json
from scene_describer.research.training.vision.instances import annotate
from scene_describer.research.training.vision.mask_teacher import MaskTeacher
from scene_describer.research.training.vision.scans import read_scans
from scene_describer.research.training.vision.screens import with_lit_screens
from scene_describer.research.training.vision.views import make_view

UP = up_at(20)
CATEGORIES = read_categories()
LABELS = [one.label for one in CATEGORIES]
DATA = SimpleNamespace(ids40={label: row + 1 for row, label in enumerate(LABELS[:40])}, ids894={})


def labelled(*things, name="made up"):
    depth, owner = render([box for box, _ in things], UP)
    ids = np.array([DATA.ids40[label] for label in (*(label for _, label in things), "floor", "wall")])
    frame = Frame(np.full((*depth.shape, 3), 120, np.uint8), depth, CAMERA, name)
    return SimpleNamespace(read=lambda: frame, label40=lambda: ids[owner], label894=lambda: 0 * owner)


def scans_file(folder, camera_height=-FLOOR):
    cuboid = to_cuboid(standing(0, 2, (0.35, 0.9, 1.8)), upright_rotation(UP))
    things = [
        SceneObject(id_, name, name, 1, 0.5, cuboid, (0, 0, 0, 0))
        for id_, name in enumerate(("bookcase", "gizmo"))
    ]
    scene = Scene("scan", Room("room", 0), tuple(UP), tuple(things), camera_height=camera_height)
    (folder / "scans.jsonl").write_text(30 * (json.dumps(to_json(scene)) + "\n"))
    return folder / "scans.jsonl"


def test_scans_give_a_bookshelf_its_size_where_the_frames_show_only_a_whole_wall_of_them(tmp_path):
    scans = read_scans(scans_file(tmp_path), CATEGORIES)
    assert scans[0].boxes.bottom == pytest.approx([0], abs=0.01)
    _, priors = annotate([labelled((standing(0, 4, (3, 0.35, 1.5)), "bookshelf"))], DATA, CATEGORIES, scans)
    assert priors.size[LABELS.index("bookshelf")] == pytest.approx((0.9, 0.35, 1.8), abs=0.01)


def test_a_scan_without_a_floor_is_refused(tmp_path):
    with pytest.raises(InputError, match="camera_height"):
        read_scans(scans_file(tmp_path, None), CATEGORIES)


@pytest.mark.parametrize(("answer", "count"), [("both", 1), ("everything", 2), ("nothing", 2)])
def test_the_teacher_joins_pieces_only_by_a_mask_that_keeps_to_their_class(tmp_path, answer, count):
    source = labelled(*((standing(x, 3, (0.5, 0.8, 0.8)), "sofa") for x in (-0.6, 0.6)))
    rows, columns = ((np.arange(112) + 0.5) * side / 112 for side in (CAMERA.height, CAMERA.width))
    sofa = source.label40()[np.ix_(rows.astype(int), columns.astype(int))] == DATA.ids40["sofa"]
    mask = {"both": sofa, "everything": sofa | True, "nothing": sofa & False}[answer]
    teacher = MaskTeacher(tmp_path)
    teacher._segment = lambda _, points: np.tile(mask - 0.5, (len(points), 3, 1, 1))
    (annotation,), _ = annotate([source], DATA, CATEGORIES, teacher=teacher)
    assert len(annotation.categories) == count


@pytest.mark.parametrize("number", [1, 2, 3, 6, 7])
def test_in_a_view_from_elsewhere_each_labelled_cell_still_lies_in_its_box(number):
    table, box = standing(0.3, 2.2, (1.2, 0.8, 0.75), 0.4), standing(0.3, 2.2, (0.3, 0.3, 0.3), base=0.75)
    source = labelled((table, "table"), (box, "box"))
    (annotation,), _ = annotate([source], DATA, CATEGORIES)
    _, cells, view = make_view(source.read(), annotation, number)
    own = np.flatnonzero((view.instances > 0) & cells.flat)
    outside = beyond_sides(view.boxes, cells.points)[view.instances[own] - 1, own].max(axis=1)
    assert len(own) > 50 and np.quantile(outside, 0.95) < 0.08
    assert np.nanmedian(view.elevations[view.classes == LABELS.index("box")]) == pytest.approx(0.95, abs=0.15)
    if number % 4 == 3:
        assert (view.instances > 0).mean() > 1.5 * (annotation.instances > 0).mean()


def test_a_screen_is_lit_within_its_bezel_and_nothing_else_gets_brighter():
    dark = Frame(np.full((CAMERA.height, CAMERA.width, 3), 10, np.uint8), render([], UP)[0], CAMERA, "dark")
    screen = np.zeros(dark.depth.shape, bool)
    screen[40:120, 60:190] = screen[120:150, 118:130] = True
    lit = [
        with_lit_screens(dark, [screen], np.random.default_rng(seed)).color.max(axis=2) > 10
        for seed in range(8)
    ]
    assert np.mean([each[45:115, 65:185].mean() > 0.8 for each in lit]) > 0.5
    assert not np.any(lit, axis=0)[122:].any() and not np.any(lit, axis=0)[~screen].any()
