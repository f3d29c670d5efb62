"""Where the rendered recording lies. The launch file imports this, so it needs no library."""

from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "sample"
