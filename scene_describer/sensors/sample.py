"""Where the rendered recordings lie. The launch file imports this, so it needs no library."""

from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "sample"
DEMO_WALK = Path(__file__).parents[1] / "demo_walk"
