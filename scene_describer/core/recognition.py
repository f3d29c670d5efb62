"""What is kept of how objects look and what they are called, from frame to frame and in the memory file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from scene_describer.core.arrays import Array
from scene_describer.core.scene import Scene, SceneObject


@dataclass(frozen=True, eq=False)
class Embedding:
    """One view of an object, or the weighted mean of its best ones."""

    vector: Array
    """A unit vector in SigLIP's space."""
    colors: Array
    """The roots of a colour histogram, which is a unit vector too."""
    length: float
    """Its longest side, in metres."""
    whole: bool
    """False if the image's edge cuts it, so that it may be longer."""
    quality: float


@dataclass(frozen=True)
class Naming:
    name: str
    label: str
    confidence: float
    """What the name adds to the evidence that there is such an object. It may be 0."""
    parent: str = ""
    """The kind, if the name is not the ontology's."""
    probability: float = 1.0
    """That the name is right. The named object is no surer than this."""

    def applied_to(self, item: SceneObject) -> SceneObject:
        confidence = min(max(item.confidence, self.confidence), self.probability)
        return replace(item, name=self.name, label=self.label, confidence=confidence, parent=self.parent)


@dataclass(frozen=True, eq=False)
class Lesson:
    """One particular object that a user has shown, and their name for it."""

    naming: Naming
    views: list[Embedding]


@dataclass(frozen=True, eq=False)
class NameMemory:
    model: str = ""
    """The fingerprint of the model that made the vectors."""
    embeddings: dict[int, Embedding] = field(default_factory=dict)
    namings: dict[int, Naming] = field(default_factory=dict)
    lessons: list[Lesson] = field(default_factory=list)

    def only(self, ids: Collection[int]) -> "NameMemory":
        """Without the other objects."""
        embeddings = {identity: one for identity, one in self.embeddings.items() if identity in ids}
        namings = {identity: one for identity, one in self.namings.items() if identity in ids}
        return replace(self, embeddings=embeddings, namings=namings)


def renamed(scene: Scene, namings: Mapping[int, Naming]) -> Scene:
    """With these names, by id."""
    return scene.with_each_object(lambda one: namings[one.id].applied_to(one) if one.id in namings else one)
