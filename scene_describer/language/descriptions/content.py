"""Chooses what is worth saying: the large, salient and sure objects, of different kinds."""

from dataclasses import dataclass

from scene_describer.core.ontology import ROOT, Trait
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.graph.scene_graph import Relation, SceneGraph
from scene_describer.language.grouping import VAGUE, by_name

_LARGE_FACE = 0.4
"""Square metres. Anything with such a face is a landmark that a listener can find."""
FIRM = 0.85
"""The confidence at which an object is said for its own sake."""
_LIKELY = 0.68
"""The confidence at which it is counted with a firm one of its kind."""
PLAUSIBLE = 0.54
"""The least confidence at which it is named unasked."""
_DOMINANT_FAMILIES = 3
_CONSPICUOUS = 0.05
"""The expected share of the image from which a further family dominates too."""


@dataclass(frozen=True)
class Topic:
    """Like objects that are introduced together if they are in the same place."""

    members: tuple[SceneObject, ...]
    interest: float


def speakable(scene: Scene, *, nameless: bool = False) -> list[SceneObject]:
    """Sure and in view. A thing with no name is worth a mention only from close up."""
    return [
        one
        for one in scene.objects
        if not one.doubtful and one.visibility is Visibility.VISIBLE and (nameless or one.name != ROOT)
    ]


def plausible(scene: Scene) -> list[SceneObject]:
    """Those of them that may be named unasked."""
    return [one for one in speakable(scene) if one.confidence >= PLAUSIBLE and one.name not in VAGUE]


def bulk(one: SceneObject) -> float:
    """The area of the largest face, which unlike the volume does justice to a door or a rug."""
    _, middle, longest = sorted(one.cuboid.size)
    return middle * longest


def can_place(source: SceneObject, target: SceneObject) -> bool:
    """Small things are placed by large ones. Two large things may place each other."""
    if not _is_landmark(target) or target.name == source.name:
        return False
    return bulk(target) >= bulk(source) or bulk(target) >= max(_LARGE_FACE, bulk(source) / 3)


def landmark_weight(edge: Relation, source: SceneObject, target: SceneObject) -> float:
    """How well a clear edge would tell where its source is; 0 if nobody would put it so."""
    if edge.relation == "around" or not (
        edge.relation in ("on-top-of", "inside") or can_place(source, target)
    ):
        return 0.0
    return edge.weight * min(bulk(target), 1.0) ** 0.25


def _is_landmark(one: SceneObject) -> bool:
    return not (one.kind.has(Trait.CLUTTER) or one.kind.overhead or one.kind.moves or one.kind.is_a("rug"))


def interest(one: SceneObject, scene: Scene) -> float:
    share = one.box2d[2] * one.box2d[3] / (scene.image_size[0] * scene.image_size[1])
    return (share + 1e-3) ** 0.5 * (0.3 + one.saliency) * one.confidence**2


def choose_topics(graph: SceneGraph, limit: int) -> list[Topic]:
    """At most `limit` kinds of object, the most interesting first."""
    scene = graph.scene
    objects = sorted(_worth_the_risk(graph), key=lambda one: -interest(one, scene))
    present = {one.kind.name for one in objects}
    topics = []
    families: set[str] = set()
    for members in by_name([one for one in objects if one.kind.part_of not in present]):
        family = _family(members[0])
        value = sum(interest(one, scene) ** 2 for one in members) ** 0.5
        topics.append(Topic(members, value * (0.5 if family in families else 1.0)))
        families.add(family)
    return sorted(topics, key=lambda topic: -topic.interest)[:limit]


def _worth_the_risk(graph: SceneGraph) -> list[SceneObject]:
    """What is less than firm is said only if a listener would miss it."""
    objects = plausible(graph.scene)
    families: dict[str, list[SceneObject]] = {}
    for one in objects:
        families.setdefault(_family(one), []).append(one)
    largest = sorted(families.values(), key=lambda members: -sum(map(_expected_area, members)))
    kept = {one.id: one for one in objects if one.confidence >= FIRM}
    width, height = graph.scene.image_size
    for rank, members in enumerate(largest):
        share = sum(map(_expected_area, members)) / (width * height)
        dominates = rank < _DOMINANT_FAMILIES or share >= _CONSPICUOUS
        if dominates and not any(one.id in kept for one in members):
            best = max(members, key=_expected_area)
            kept[best.id] = best
    # Leaving out the like of a kept object would make their count wrong, and leaving out its table its place.
    names = {one.name for one in kept.values()}
    supports = {
        edge.target for edge in graph.relations if edge.relation == "on-top-of" and edge.source in kept
    }
    return [
        one
        for one in objects
        if one.id in kept
        or (one.name in names and (one.confidence >= _LIKELY or one.kind.is_a("chair")))
        or (one.id in supports and (one.kind.has(Trait.TABLETOP) or one.kind.is_a("nightstand")))
    ]


def _expected_area(one: SceneObject) -> float:
    return one.box2d[2] * one.box2d[3] * one.confidence


def _family(one: SceneObject) -> str:
    return one.name if one.kind.is_root else one.kind.family


def is_furniture(one: SceneObject) -> bool:
    """Whether it is large and part of the furnishing, so that a room may be introduced by it."""
    backdrop = one.kind.on_wall or one.kind.is_a("column") or not _is_landmark(one)
    return not backdrop and (bulk(one) >= _LARGE_FACE or one.kind.prominence > 1)


def prominence(topic: Topic) -> float:
    """How well a topic opens a thread."""
    first = topic.members[0]
    role = first.kind.prominence if is_furniture(first) else 0.25
    return topic.interest * min(bulk(first), 1.5) ** 0.5 * role
