"""Supervision from photographs, table tops and walks, whose labels only narrow down the class."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch
from support.box_world import CAMERA, render, standing, up_at

from scene_describer import InputError
from scene_describer.core.frame import Frame
from scene_describer.language.captions.object_layout import CATEGORIES as COCO
from scene_describer.language.captions.object_layout import layout_object
from scene_describer.perception.network.channels import INSTANCE_CHANNELS
from scene_describer.perception.vocabulary import read_categories
from scene_describer.research.datasets.photographs import read_photographs
from scene_describer.research.datasets.table_tops import TableTop
from scene_describer.research.training.vision.losses import partial_loss
from scene_describer.research.training.vision.other_frames import (
    photograph_labels,
    table_top_labels,
    walk_labels,
)
from scene_describer.research.training.vision.partial_labels import from_boxes, from_table_top
from scene_describer.research.training.vision.partial_views import make_partial_view

UP = up_at(20)
CATEGORIES = read_categories()
LABELS = np.array([one.label for one in CATEGORIES])
BLANK = Frame(np.zeros((CAMERA.height, CAMERA.width, 3), "u1"), render([], UP)[0], CAMERA, "blank")


def filled_boxes(_, boxes):
    masks = np.full((len(boxes), 100, 100), -1.0)
    for mask, (left, top, width, height) in zip(masks, np.rint(100 * boxes).astype(int), strict=True):
        mask[top : top + height, left : left + width] = 1
    return masks


TEACHER = SimpleNamespace(masks_in=filled_boxes)


def allowed_at(labels, x, y):
    height, width = labels.objects.shape
    return set(LABELS[labels.allowed[labels.objects[int(y * height), int(x * width)]]])


def photographs(folder, **boxes):
    """Each is upright, and red where a box of (0.5, 0.8, 0.4, 0.2) lies."""
    image = np.zeros((300, 200, 3), "u1")
    image[210:270, 60:140, 2] = 255
    for name, text in boxes.items():
        cv2.imwrite(str(folder / f"{name}.png"), image)
        (folder / f"{name}.txt").write_text(text)
    return read_photographs(folder, folder)


def line(category):
    return f"{COCO.index(category)} 0.5 0.8 0.4 0.2\n"


def test_only_photographs_of_rooms_teach_and_what_they_lack_is_ruled_out(tmp_path):
    found = photographs(tmp_path, room=line("bed"), street=line("person"), empty="")
    (labels,) = photograph_labels(found, CATEGORIES, TEACHER)
    assert allowed_at(labels, 0.5, 0.8) == {"bed", "pillow", "headboard"}
    assert {"wall", "desk", "bed"} <= allowed_at(labels, 0.5, 0.1)
    assert not {"person", "toilet"} & allowed_at(labels, 0.5, 0.1)


@pytest.mark.parametrize("text", ["80 0.5 0.5 0.1 0.1", "1.5 0.5 0.5 0.1 0.1", "3 0.5 0.5", "bed"])
def test_a_bad_file_of_boxes_is_named(tmp_path, text):
    with pytest.raises(InputError, match=r"bad\.txt"):
        photographs(tmp_path, bad=text)


def test_folders_with_nothing_to_learn_from_are_refused(tmp_path):
    with pytest.raises(InputError, match="no image"):
        read_photographs(tmp_path, tmp_path)
    with pytest.raises(InputError, match="learn"):
        table_top_labels(tmp_path, CATEGORIES)


@pytest.mark.parametrize("number", range(4))
def test_a_photographs_labels_stay_on_their_pixels_and_it_has_no_geometry(tmp_path, number):
    (labels,) = photograph_labels(photographs(tmp_path, room=line("toilet")), CATEGORIES, TEACHER)
    frame, view = make_partial_view(labels, number)
    cells = cv2.resize(frame.color, (64, 48), interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(int)
    red, toilet = cells[:, 0] - cells[:, 1] > 60, view.allowed.sum(axis=1) == 1
    assert (red & toilet).sum() > 0.8 * (red | toilet).sum() > 0
    assert not view.instances.any() and not view.geometry[..., :-3].any()


def test_a_screen_at_a_keyboard_is_a_monitor_and_a_laptop_keeps_its_keys():
    boxes = {"tv": (0, 0, 0.4, 0.4), "laptop": (0.5, 0.5, 0.4, 0.4), "keyboard": (0.55, 0.7, 0.3, 0.1)}
    objects = tuple(layout_object(*pair) for pair in boxes.items())
    labels = from_boxes(BLANK, UP, objects, CATEGORIES, TEACHER, complete=False)
    assert allowed_at(labels, 0.2, 0.2) == {"monitor"}
    assert allowed_at(labels, 0.7, 0.75) == {"laptop"}
    assert allowed_at(labels, 0.2, 0.8) == set(LABELS)


def test_a_thing_on_a_table_is_no_furniture():
    table, box = standing(0, 1.4, (1.2, 0.8, 0.75)), standing(0, 1.4, (0.2, 0.2, 0.2), base=0.75)
    depth, owner = render([table, box], UP)
    instances = np.array([1, 2, 0, 0], "u1")[owner]
    labels = from_table_top(TableTop(Frame(BLANK.color, depth, CAMERA, "top"), [], instances), CATEGORIES)
    assert {"cup", "box"} <= set(LABELS[labels.allowed[2]])
    assert not {"chair", "table", "wall"} & set(LABELS[labels.allowed[2]])
    assert "table" in LABELS[labels.allowed[1]] and labels.allowed[0].all()


def test_a_walk_teaches_only_what_the_detector_finds_in_the_mirror_too():
    walk = SimpleNamespace(count=1, pending=lambda: [SimpleNamespace(load=lambda: BLANK)])
    level = SimpleNamespace(frame=BLANK, cells=SimpleNamespace(rotation=np.array([UP] * 3)))
    stray = layout_object("person", (0.6, 0.6, 0.3, 0.3))
    answers = iter([(layout_object("bed", (left, 0.1, 0.3, 0.3)), stray) for left in (0.6, 0.1)])
    (labels,) = walk_labels(walk, lambda _: level, lambda _: next(answers), CATEGORIES, TEACHER)
    assert labels.objects.max() == 1 and "wall" not in allowed_at(labels, 0.25, 0.25)


def test_any_allowed_class_will_do():
    allowed = torch.tensor([True, True, False]).expand(1, 4, 3)
    targets = {"allowed": allowed, "points": torch.zeros(1, 4, 3), "instances": torch.zeros(1, 4)}
    cues = torch.zeros(1, 4, INSTANCE_CHANNELS)
    losses = [float(partial_loss(20 * sure.expand(1, 4, 3), cues, targets)) for sure in torch.eye(3)]
    assert losses == pytest.approx([0, 0, 20 - np.log(2)], abs=1e-4)
