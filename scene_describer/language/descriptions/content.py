"""Chooses what is worth saying: the large, salient and sure objects, of different kinds."""

from dataclasses import dataclass

from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.graph import labels as kinds
from scene_describer.graph.scene_graph import SceneGraph

_LARGE_FACE = 0.4
"""Square metres. Anything with such a face is a landmark that a listener can find."""
_FIRM = 0.85
_LIKELY = 0.68
_PLAUSIBLE = 0.54
_DOMINANT_FAMILIES = 3
_ALIKE = {
    "night stand": "cabinet",
    "desk": "table",
    "coffee table": "table",
    "monitor": "television",
    "shower curtain": "curtain",
    "dresser": "cabinet",
    "drawer": "cabinet",
    "blinds": "window",
    "bookshelf": "shelves",
    "book": "books",
    "headboard": "bed",
    "oven": "stove",
}
_CLUTTER = frozenset(
    {
        "pillow",
        "clothes",
        "books",
        "book",
        "paper",
        "box",
        "bag",
        "bottle",
        "towel",
        "basket",
        "stuffed animal",
    }
    | {"magazine", "shoe", "flower", "tray", "plate", "placemat"}
)
"""A heap of these has a large cuboid, but nobody finds the sofa by it."""
_NO_LANDMARKS = _CLUTTER | kinds.OVERHEAD | {"person", "floor mat"}
_CENTREPIECES = {
    "bed": 3.0,
    "sofa": 2.0,
    "table": 1.5,
    "desk": 1.5,
    "counter": 1.5,
    "toilet": 2.0,
    "bathtub": 1.5,
}
_PARTS = {
    "headboard": "bed",
    "drawer": "cabinet",
    "faucet": "sink",
    "plant pot": "plant",
    "book": "books",
    "oven": "stove",
}


@dataclass(frozen=True)
class Topic:
    """Like objects that are introduced together if they are in the same place."""

    members: tuple[SceneObject, ...]
    interest: float


def speakable(scene: Scene) -> list[SceneObject]:
    return [one for one in scene.objects if not one.doubtful and one.visibility is Visibility.VISIBLE]


def plausible(scene: Scene) -> list[SceneObject]:
    """Those of them that may be named unasked."""
    return [one for one in speakable(scene) if one.confidence >= _PLAUSIBLE]


def bulk(one: SceneObject) -> float:
    """The area of the largest face, which unlike the volume does justice to a door or a rug."""
    _, middle, longest = sorted(one.cuboid.size)
    return middle * longest


def can_place(source: SceneObject, target: SceneObject) -> bool:
    """Small things are placed by large ones. Two large things may place each other."""
    if target.label in _NO_LANDMARKS or target.name == source.name:
        return False
    return bulk(target) >= bulk(source) or bulk(target) >= max(_LARGE_FACE, bulk(source) / 3)


def interest(one: SceneObject, scene: Scene) -> float:
    share = one.box2d[2] * one.box2d[3] / (scene.image_size[0] * scene.image_size[1])
    return (share + 1e-3) ** 0.5 * (0.3 + one.saliency) * one.confidence**2


def choose_topics(graph: SceneGraph, limit: int) -> list[Topic]:
    """At most `limit` kinds of object, the most interesting first."""
    scene = graph.scene
    objects = sorted(_worth_the_risk(graph), key=lambda one: -interest(one, scene))
    labels = {one.label for one in objects}
    by_name: dict[str, list[SceneObject]] = {}
    for one in objects:
        if _PARTS.get(one.name) not in labels:
            by_name.setdefault(one.name, []).append(one)
    topics = []
    families: set[str] = set()
    for members in by_name.values():
        family = _family(members[0])
        value = sum(interest(one, scene) ** 2 for one in members) ** 0.5
        topics.append(Topic(tuple(members), value * (0.5 if family in families else 1.0)))
        families.add(family)
    return sorted(topics, key=lambda topic: -topic.interest)[:limit]


def _worth_the_risk(graph: SceneGraph) -> list[SceneObject]:
    """What is less than firm is said only if a listener would miss it."""
    objects = plausible(graph.scene)
    families: dict[str, list[SceneObject]] = {}
    for one in objects:
        families.setdefault(_family(one), []).append(one)
    largest = sorted(families.values(), key=lambda members: -sum(map(_expected_area, members)))
    kept = {one.id: one for one in objects if one.confidence >= _FIRM}
    for members in largest[:_DOMINANT_FAMILIES]:
        if not any(one.id in kept for one in members):
            best = max(members, key=_expected_area)
            kept[best.id] = best
    # Leaving out the like of a kept object would make their count wrong, and leaving out its table its place.
    labels = {one.label for one in kept.values()}
    supports = {
        edge.target for edge in graph.relations if edge.relation == "on-top-of" and edge.source in kept
    }
    return [
        one
        for one in objects
        if one.id in kept
        or (one.label in labels and (one.confidence >= _LIKELY or one.label == "chair"))
        or (one.id in supports and one.label in kinds.TABLES | {"night stand"})
    ]


def _expected_area(one: SceneObject) -> float:
    return one.box2d[2] * one.box2d[3] * one.confidence


def _family(one: SceneObject) -> str:
    return _ALIKE.get(one.label, one.label)


def is_furniture(one: SceneObject) -> bool:
    """Whether it is large and part of the furnishing, so that a room may be introduced by it."""
    backdrop = kinds.ON_WALLS | _NO_LANDMARKS | {"column"}
    return one.label not in backdrop and (bulk(one) >= _LARGE_FACE or one.label in _CENTREPIECES)


def prominence(topic: Topic) -> float:
    """How well a topic opens a thread."""
    first = topic.members[0]
    role = _CENTREPIECES.get(first.label, 0.6 if first.label in ("chair", "cabinet") else 1.0)
    return topic.interest * min(bulk(first), 1.5) ** 0.5 * (role if is_furniture(first) else 0.25)
