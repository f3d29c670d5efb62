"""Renders the embedded sample: python -m scene_describer.research.rendering.sample FOLDER"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from scene_describer.research.rendering.meshes import load_model
from scene_describer.research.rendering.paths import sway
from scene_describer.research.rendering.recording import Filming, record
from scene_describer.research.rendering.rooms import Item, furnish
from scene_describer.research.rendering.sensor import KINECT

_SECONDS = 5.0
_FILMING = Filming(KINECT, rate=5.0, oversampling=2, shadow_cell=0.035, shadow_rays=12)


def render_sample(folder: Path) -> None:
    room = furnish(0)
    chair = Item(
        "chair", load_model("BlendSwap-CC-0/oakChair", (0.46, 0.54, 0.98)), np.array([3.95, 3.75, 0]), -0.9
    )
    record(folder, replace(room, items=(*room.items, chair)), sway(_SECONDS), _SECONDS, _FILMING)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    render_sample(parser.parse_args().folder)
