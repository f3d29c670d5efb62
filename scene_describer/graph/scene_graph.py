"""A scene with its position and pairwise edges. The attribute edges are each object's `attributes`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scene_describer.core.scene import Scene


@dataclass(frozen=True)
class Relation:
    """Reads as "source is relation target", by object id."""

    source: int
    relation: str
    target: int
    margin: float = field(default=1.0, compare=False)
    """How many metres the cuboids could be off before it stops holding."""


@dataclass(frozen=True)
class SceneGraph:
    scene: Scene
    positions: Mapping[int, tuple[str, ...]]
    relations: tuple[Relation, ...]
