"""A scene with its position and pairwise edges. The attribute edges are each object's `attributes`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scene_describer.core.scene import Scene
from scene_describer.graph.relations import RELATIONS


@dataclass(frozen=True)
class Relation:
    """Reads as "source is relation target", by object id."""

    source: int
    relation: str
    target: int
    margin: float = field(default=1.0, compare=False)
    """How many metres the cuboids could be off before it stops holding."""

    @property
    def clarity(self) -> float:
        """From 0 if it barely holds to 1 if errors in the cuboids would not upset it."""
        return min(1.0, self.margin / RELATIONS[self.relation].clear_margin) ** 2

    @property
    def weight(self) -> float:
        """How much its relation tells a listener."""
        return RELATIONS[self.relation].weight


@dataclass(frozen=True)
class SceneGraph:
    scene: Scene
    positions: Mapping[int, tuple[str, ...]]
    relations: tuple[Relation, ...]
