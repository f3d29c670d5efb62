import numpy as np
from support.box_world import observe, render, standing, up_at

from scene_describer.core.boxes import Boxes
from scene_describer.perception.cuboids.regions import pixel_boxes, propose_regions
from scene_describer.perception.network.channels import INSTANCE_CHANNELS, OFFSET, SEED, TIGHTNESS

UP = up_at(15)


def best_overlaps(boxes, classes):
    """Each box's best IoU with a region, from perfect class scores and noisy votes for the centres."""
    cells, _, owners = observe(*render(boxes, UP), UP)
    probabilities = np.eye(3, dtype=np.float32)[np.where(owners < 0, 0, np.array(classes)[owners.clip(0)])]
    cues = np.zeros((len(owners), INSTANCE_CHANNELS), np.float32)
    noise = np.random.default_rng(0).normal(0, 0.03, cells.points.shape)
    cues[:, OFFSET] = Boxes.stacked(boxes).center[owners.clip(0)] - cells.points + noise
    cues[:, SEED], cues[:, TIGHTNESS] = 2, 4
    masks, _, _ = propose_regions(probabilities, cues, cells, np.array([False, True, True]))
    truths = owners == np.arange(len(boxes))[:, None]
    return [((masks & truth).sum(axis=1) / (masks | truth).sum(axis=1)).max() for truth in truths]


def test_four_chairs_that_touch_are_four_regions():
    chairs = [standing(x, 3, (0.5, 0.5, 0.9)) for x in (-0.75, -0.25, 0.25, 0.75)]
    assert min(best_overlaps(chairs, [1] * 4)) > 0.9


def test_a_bed_on_both_sides_of_a_lamp_is_one_region():
    bed, lamp = standing(0, 3.5, (2, 1.4, 0.6)), standing(0, 2, (0.3, 0.3, 1.7))
    assert min(best_overlaps([bed, lamp], [1, 2])) > 0.9


def test_a_stray_cell_does_not_stretch_the_image_box():
    mask = np.zeros((48, 64), bool)
    mask[10:30, 20:40] = mask[47, 0] = True
    assert pixel_boxes(mask[None], mask.shape, (640, 480)) == [(200, 100, 200, 200)]
