"""Renders the demo's walk: python -m scene_describer.research.rendering.demo_walk FOLDER"""

import argparse
from pathlib import Path

from scene_describer.research.rendering.paths import through
from scene_describer.research.rendering.recording import Filming, record
from scene_describer.research.rendering.rooms import furnish, standing
from scene_describer.research.rendering.script import Step
from scene_describer.research.rendering.sensor import KINECT

_FILMING = Filming(KINECT, rate=5.0, oversampling=2, shadow_cell=0.05, shadow_rays=8)
_LOOKING_AWAY, _SECONDS = 2.6, 6.0
_STOPS = {
    0.0: (2.7, 0.4, 1.35, -13, 0, 7),
    _LOOKING_AWAY: (2.85, 1.0, 1.35, -17, 0, -27),
    _SECONDS: (2.6, 1.3, 1.35, -16, 0, 17),
}


def render_demo_walk(folder: Path) -> None:
    """A chair is brought in while the camera looks the other way."""
    chair = standing("chair", "KatorLegaz/office-chair", 1.15, 3.3, 0.8)
    record(folder, furnish(0), through(_STOPS), _SECONDS, _FILMING, [Step(_LOOKING_AWAY, None, chair)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    render_demo_walk(parser.parse_args().folder)
