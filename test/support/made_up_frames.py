"""Encoded frames whose pixels, depth and class probabilities are made up, with no network."""

import numpy as np
from support.box_world import CAMERA, SHAPE

from scene_describer.core.frame import Frame
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.perception.models import load_models
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.region_source import EncodedFrame
from scene_describer.perception.vocabulary import SHIPPED_MODELS

MODELS = load_models(SHIPPED_MODELS)
LABELS = [category.label for category in MODELS.categories]
WHITE = (225, 225, 225)


def patch(top=60, left=90, height=80, width=80):
    mask = np.zeros((CAMERA.height, CAMERA.width), bool)
    mask[top : top + height, left : left + width] = True
    return mask


def before_a_wall(mask, rgb):
    """A white wall with a blue mark in one corner, as a room is never all of one colour."""
    color = np.where(mask[..., None], rgb, WHITE)
    color[8:24, 8:24] = 40, 80, 190
    return color


def encoded(color, depth=2.0, **masks):
    """`masks` say where the heads see each class. The rest is wall."""
    depth = np.broadcast_to(depth, color.shape[:2]).astype(np.float32)
    cells = Cells.of(sample_surface(depth, CAMERA, SHAPE), np.array([0.0, -1.0, 0.0]))
    classes = np.full(len(cells.points), LABELS.index("wall"))
    for label, mask in masks.items():
        classes[mask[1::4, 1::4].ravel()] = LABELS.index(label)
    output = NetworkOutput(np.eye(len(LABELS))[classes], None, np.zeros((24, 32, 384), np.float32), None)
    return EncodedFrame(Frame(color.clip(0, 255).astype(np.uint8), depth, CAMERA), cells, output)
