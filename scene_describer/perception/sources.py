"""The region sources that stand beside the parser's learned instances."""

from collections.abc import Sequence
from pathlib import Path

from scene_describer.perception.region_source import RegionSource
from scene_describer.perception.things.source import ThingsOnSupports
from scene_describer.perception.unnamed_regions import UnnamedRegions
from scene_describer.perception.vocabulary import Category


def built_in_sources(categories: Sequence[Category], models: Path | None = None) -> list[RegionSource]:
    return [ThingsOnSupports(categories, models), UnnamedRegions(categories)]
