import numpy as np
import pytest
from support.box_world import CAMERA, render, standing, up_at

from scene_describer.core.frame import Frame
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import sample_surface
from scene_describer.perception.levelling import Levelling
from scene_describer.perception.network.parser_network import NetworkOutput


@pytest.mark.parametrize("roll", [-44, 30])
def test_what_is_seen_in_the_level_image_goes_back_to_the_cells_that_show_it(roll):
    up = up_at(20, roll)
    depth, _ = render([standing(0.3, 2, (1, 0.6, 0.8))], up)
    frame, levelling = Frame(np.zeros((*depth.shape, 3), np.uint8), depth, CAMERA), Levelling(CAMERA, up)
    assert levelling.up == pytest.approx(up_at(20))
    askew, level = (
        Cells.of(sample_surface(one.depth, one.camera, (96, 128)), its_up)
        for one, its_up in ((frame, up), (levelling.level(frame), levelling.up))
    )
    output = NetworkOutput(level.points, level.points, np.zeros((6, 8, 2)), np.zeros(2))
    errors = np.linalg.norm(levelling.restore(output, askew.shape).cues - askew.points, axis=1)
    assert np.quantile(errors, 0.9) < 0.2
