"""The parser's objects as a COCO layout, and the facts that a caption of it may state."""

from collections.abc import Sequence

from scene_describer.core.scene import Scene, View
from scene_describer.geometry.roll import upright_share
from scene_describer.graph.build import build_graph
from scene_describer.language.captions.grounding import Facts, NounGroup
from scene_describer.language.captions.inputs import MOST_OBJECTS, largest_objects
from scene_describer.language.captions.object_layout import CATEGORIES, Layout, LayoutObject
from scene_describer.language.descriptions.content import plausible
from scene_describer.language.descriptions.discourse import room_name

# A parser's name or label: the category that the network reads, and the noun that the caption says.
_COUNTERPARTS = {
    **{category: (category, category) for category in CATEGORIES},
    "bag": ("handbag", "bag"),
    "books": ("book", "books"),
    "coffee table": ("dining table", "coffee table"),
    "desk": ("dining table", "desk"),
    "monitor": ("tv", "monitor"),
    "plant": ("potted plant", "plant"),
    "refridgerator": ("refrigerator", "refrigerator"),
    "remote control": ("remote", "remote control"),
    "sofa": ("couch", "couch"),
    "stool": ("chair", "stool"),
    "stove": ("oven", "stove"),
    "stuffed animal": ("teddy bear", "stuffed animal"),
    "table": ("dining table", "table"),
    "television": ("tv", "television"),
    "toaster oven": ("oven", "toaster oven"),
}


def scene_layout(scene: Scene) -> tuple[Layout, Facts]:
    """Of the sure, visible objects that COCO has a category for; largest first."""
    found = []
    for thing in plausible(scene) if scene.view is View.CLEAR else ():
        counterpart = _COUNTERPARTS.get(thing.name.lower()) or _COUNTERPARTS.get(thing.kind.label)
        if counterpart and min(thing.box2d[2:]) > 0:
            category, noun = counterpart
            found.append((LayoutObject(category, upright_share(thing, scene)), noun, thing.id))
    found = sorted(found, key=lambda each: -each[0].area)[:MOST_OBJECTS]
    if not found:
        return (), Facts(())
    facts = Facts(
        _kinds([(noun, identity) for _, noun, identity in found]),
        "room" if scene.room.doubtful else room_name(scene.room).lower(),
        frozenset((each.source, each.relation, each.target) for each in build_graph(scene).relations),
    )
    return tuple(placed for placed, _, _ in found), facts


def layout_facts(layout: Layout) -> Facts:
    """A bare layout has no room and no measured relations. Ids are places in it."""
    read = set(largest_objects(layout))
    return Facts(_kinds([(thing.category, index) for index, thing in enumerate(layout) if thing in read]))


def _kinds(named: Sequence[tuple[str, int]]) -> tuple[NounGroup, ...]:
    nouns = {noun for noun, _ in named}
    objects: dict[str, list[int]] = {}
    for noun, identity in named:
        objects.setdefault("books" if noun == "book" and "books" in nouns else noun, []).append(identity)
    return tuple(NounGroup(noun, tuple(identities)) for noun, identities in objects.items())
