import json
from pathlib import Path

from PIL import Image

from scene_describer.sensors.sample import DEMO_WALK

DOCS = Path(__file__).parents[1] / "docs"


def test_the_walk_is_small_and_its_meshes_are_credited():
    assert sum(file.stat().st_size for file in DEMO_WALK.rglob("*")) < 5e6
    credits = json.loads((DEMO_WALK / "truth.json").read_text())["credits"]
    assert [credit for credit in credits if credit not in (DOCS / "sample.md").read_text()] == []


def test_the_animation_is_small_and_moves():
    path = DOCS / "images" / "demo.webp"
    with Image.open(path) as animation:
        assert path.stat().st_size < 1.5e6 and animation.n_frames > 20
