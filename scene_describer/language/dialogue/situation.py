"""A scene measured once, so that questions about it are quick, and the objects that words refer to in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import ROOT, key_of, kind_of
from scene_describer.core.scene import SceneObject, Visibility
from scene_describer.geometry.goals import Robot
from scene_describer.geometry.roll import upright_share
from scene_describer.graph.fit import Fit, below
from scene_describer.graph.measurements import footprints, upright_boxes
from scene_describer.graph.positions import Placement
from scene_describer.graph.relations import RELATIONS, Arrangement, between
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.dialogue.lexicon import NAMELESS, is_called, is_vague, lexicon_for, parser_name
from scene_describer.language.dialogue.phrases import COLORS, ORDINALS
from scene_describer.language.dialogue.query import Constraint, Query, Reference
from scene_describer.language.listener import Listener

_NEAR_LENGTHS = 2.0
"""Two things are near within this many lengths of the larger."""
_RELATIVE = {"left-of-room": "leftmost", "right-of-room": "rightmost", "far-away-from-camera": "farthest"}
"""If no cup is on the left of the room, "the cup on the left" is left of the other cups."""
_SMALL_METRES = 0.2
_PACKAGES = ("carton", "food box")
"""These are asked for by their contents, so a plain box that does not look like one is no stand-in."""
LIKELY = 0.3
"""A doubtful object of this confidence is never named, but nor is it denied or walked through."""


class Situation:
    """Sets of objects are boolean masks over `objects`."""

    def __init__(self, graph: SceneGraph, listener: Listener | None = None) -> None:
        self.source, self.listener = graph, listener or Listener()
        self.objects = tuple(
            replace(one, name=NAMELESS, label=NAMELESS) if one.name == ROOT else one
            for one in graph.scene.objects
        )
        self.scene = replace(graph.scene, objects=self.objects)
        self.whole, self.elsewhere = graph.scene, False
        """All of the room, unmirrored, and whether it is another room than the camera's."""
        self.partial = False
        """Whether the room has more of what was asked about than `objects` holds."""
        self.familiar: tuple[int, ...] = ()
        """The ids that "it" means in the conversation, which need no telling apart."""
        self._rows = {one.id: row for row, one in reversed([*enumerate(self.objects)])}
        self.classes = [parser_name(one) or key_of(one.name) for one in self.objects]
        self.names = [key_of(one.name) for one in self.objects]
        self.lexicon = lexicon_for(self.names)
        self.sure = self.mask(not one.doubtful for one in self.objects)
        self.vague = self.mask(map(is_vague, self.objects))
        self.likely = self.mask(one.confidence >= LIKELY for one in self.objects)
        self.visible = self.mask(one.visibility is Visibility.VISIBLE for one in self.objects)
        self.boxes = upright_boxes([one.cuboid for one in self.objects], self.scene.up)
        self.footprints = footprints(self.boxes)
        self.placement = Placement(self.scene, self.boxes)
        self.ranges, self.bearings = self.placement.ranges, self.placement.bearings
        things = Arrangement(self.boxes, [one.kind for one in self.objects])
        self.pairs, self.relations = things.pairs, {name: things.fit(name) for name in RELATIONS}
        # On a table, "next to" is a matter of centimetres.
        longest = self.boxes.size.max(axis=1, initial=0)
        in_scale = below(self.pairs.apart, _NEAR_LENGTHS * np.maximum(longest[:, None], longest), slack=0.2)
        self.relations |= {
            name: Fit(self.relations[name].margin, (self.relations[name] & in_scale).degree)
            for name in ("next-to", "near")
        }
        supported = self.relations["on-top-of"].towards(self.sure).strictly
        self.places = self.placement.positions() | self.placement.further_places(supported)
        self.boxes2d = np.reshape([upright_share(one, self.scene) for one in self.objects], (-1, 4))
        self.areas = self.boxes2d[:, 2] * self.boxes2d[:, 3]

    def showing(self, graph: SceneGraph) -> "Situation":
        """The same part of the map, with some of its objects changed."""
        changed = Situation(graph, self.listener)
        changed.whole, changed.elsewhere, changed.partial = self.whole, self.elsewhere, self.partial
        changed.familiar = self.familiar
        return changed

    def mask(self, flags: Iterable[bool]) -> Array:
        return np.fromiter(flags, bool, len(self.objects))

    def having(self, ids: Iterable[int]) -> Array:
        return np.isin([one.id for one in self.objects], list(ids)).astype(bool)

    def nearest(self, objects: Iterable[SceneObject]) -> SceneObject:
        return min(objects, key=lambda one: self.ranges[self.index(one)])

    def members(self, mask: Array) -> list[SceneObject]:
        """The most prominent first."""
        return [self.objects[index] for index in np.argsort(-self.areas, kind="stable") if mask[index]]

    def index(self, one: SceneObject) -> int:
        return self._rows[one.id]


@dataclass(frozen=True, eq=False)
class Grounding:
    """Finds what references mean, among the objects in `pool`."""

    situation: Situation
    pool: Array
    focus: tuple[int, ...] = ()
    """The ids that "the other one" leaves out."""
    settled: Mapping[Reference, int] = field(default_factory=dict)
    """References whose object the user has chosen, when asked."""
    resembling: Mapping[int, str] = field(default_factory=dict)
    """The names that objects have from the question, by their looks."""
    ruled_out: frozenset[str] = frozenset()
    """The nouns that no object looks like."""
    robot: Robot = field(default_factory=Robot)
    earlier: tuple[int, ...] = ()
    """The ids that were spoken of singly, the latest first."""
    owned: tuple[int, ...] = ()
    """Those that the listener has called "my"."""
    scores: dict[Query, Any] = field(default_factory=dict, init=False)
    """The ranker's, by question."""

    def settling(self, reference: Reference, one: SceneObject) -> "Grounding":
        return replace(self, settled={**self.settled, reference: one.id})

    def find(self, reference: Reference, *, exactly: bool = False, among: Array | None = None) -> Array:
        """The best readings. Unless `exactly`, near misses stand in where there is no true match."""
        if reference in self.settled:
            return self.situation.having([self.settled[reference]]) & self.pool
        found = (self if among is None else replace(self, pool=among)).described(reference, exactly=exactly)
        for constraint in self.constraints_of(reference):
            link = self.link(constraint)
            strict = found & link.strictly
            fitting = strict if strict.any() else found & link.loosely
            relative = _RELATIVE.get(constraint.relation) if reference.nouns and found.sum() > 1 else None
            if relative and not (fitting.any() or exactly):
                fitting = self.extreme(Reference(extreme=relative), found)
            found = fitting
        return self.extreme(reference, found)

    def described(self, reference: Reference, *, exactly: bool = False) -> Array:
        """By noun and adjectives alone."""
        found, lexicon = self.named(reference), self.situation.lexicon
        if not found.any() and not exactly:
            found = self.named(reference, loosely=True)
            names, coarser = lexicon.names(reference.nouns), lexicon.coarser_names(reference.nouns)
            if any(kind_of(noun).is_a(*_PACKAGES) for noun in self.ruled_out.intersection(reference.nouns)):
                found &= self.situation.mask(one.kind.is_a(*_PACKAGES) for one in self.situation.objects)
            if any(is_called(one, names) for one in self.situation.whole.glimpsed):  # No chair for that sofa.
                found &= self.situation.mask(is_called(one, coarser) for one in self.situation.objects)
        spoken_of = self.situation.having(self.focus * reference.other)
        if len(self.focus) > 1 and not (found & ~spoken_of).any() and not reference.plural:
            spoken_of = self.situation.having(self.focus[:1] * reference.other)  # The second of two.
        found = found & ~spoken_of & ~self.situation.having(reference.without)
        if reference.unlike:
            found = found & ~self.find(reference.unlike)
        if reference.within:
            found = found & (self.situation.ranges <= reference.within)
        for word in reference.excluded:
            colored = self.situation.mask(has_quality(one, word) for one in self.situation.objects)
            found = found & ~colored & ~self.named(Reference((word,)))
        for adjective in reference.adjectives:
            found = self._having(adjective, found, exactly or (adjective in COLORS and not reference.nouns))
        return found

    def named(self, reference: Reference, *, loosely: bool = False) -> Array:
        situation = self.situation
        pool = (
            self.pool & situation.having(reference.ids) if reference.ids or reference.pronoun else self.pool
        )
        if reference.pronoun or not reference.nouns:
            return pool
        names = situation.lexicon.names(reference.nouns, loosely=loosely)
        return situation.mask(is_called(one, names) for one in situation.objects) & pool

    def constraints_of(self, reference: Reference) -> list[Constraint]:
        """In "the cup on the counter left of the sink", it is the cup that is left if the counter is not."""
        constraints = []
        for constraint in reference.constraints:
            target = constraint.targets[0] if constraint.targets else None
            if target and target.constraints and not self.find(target).any():
                bare = replace(constraint, targets=(replace(target, constraints=()),))
                constraints += [bare, *self.constraints_of(target)]
            else:
                constraints.append(constraint)
        return constraints

    def link(self, constraint: Constraint) -> Fit:
        """Which objects satisfy a constraint."""
        situation = self.situation
        if not constraint.targets:
            return situation.places[constraint.relation]
        first, last = self.find(constraint.targets[0]), self.find(constraint.targets[-1])
        if constraint.relation == "between":
            link = between(situation.boxes, first, last)
        elif constraint.relation == "from":
            link = Fit(*np.ones((2, len(first)))).only(self.pool & first.any())
        else:
            link = situation.relations[constraint.relation].towards(first)
        # A lone target is never its own neighbour. One of several may be another's, but not its load.
        others = ~(first | last) | (
            first.sum() > 1 and constraint.relation not in ("between", "from", "on-top-of")
        )
        return link.only(others)

    def extreme(self, reference: Reference, found: Array) -> Array:
        if not reference.extreme or not found.any():
            return found
        situation = self.situation
        distances = situation.ranges
        for constraint in reference.constraints:
            if constraint.relation == "from":
                landmarks = self.find(constraint.targets[0])
                if not landmarks.any():
                    return landmarks
                distances = situation.pairs.apart[:, landmarks].min(axis=1)
                # Whoever asks what is nearest to a cup does not mean its table.
                beside = found & ~situation.relations["on-top-of"].strictly[landmarks].any(axis=0)
                found = beside if beside.any() and not reference.nouns else found
        sizes = np.sort(situation.boxes.size, axis=1)
        size = sizes[:, 1] * sizes[:, 2] * (0.3 + sizes[:, 0])  # A door is large though it has little volume.
        lowest_first = {
            "largest": -size,
            "smallest": size,
            "tallest": -situation.boxes.height,
            "nearest": distances,
            "farthest": -distances,
            "rightmost": -situation.bearings,
        }.get(reference.extreme, situation.bearings)
        ranked = [index for index in np.argsort(lowest_first, kind="stable") if found[index]]
        place = ORDINALS.index(reference.extreme) if reference.extreme in ORDINALS else 0
        return np.isin(np.arange(len(found)), ranked[place : place + 1])

    def _having(self, adjective: str, found: Array, exactly: bool) -> Array:
        objects = self.situation.objects
        matching = found & self.situation.mask(has_quality(one, adjective) for one in objects)
        if adjective == "small" and len({one.name for one in self.situation.members(found)}) > 1:
            matching |= found & (self.situation.boxes.size.max(axis=1) < _SMALL_METRES)  # "Anything small".
        if matching.any() or exactly:
            return matching
        if adjective in ("large", "small", "tall"):
            extreme = {"large": "largest", "small": "smallest", "tall": "tallest"}[adjective]
            return self.extreme(Reference(extreme=extreme), found)
        return found & self.situation.mask(not set(one.attributes) & set(COLORS) for one in objects)


def color_of(one: SceneObject) -> str:
    """The colour that is sure, else the likeliest. People are never described by colour."""
    if one.kind.is_person:
        return ""
    return next((word for word in one.attributes if word in COLORS), one.likely_color)


def has_quality(one: SceneObject, adjective: str) -> bool:
    return adjective in one.attributes or adjective == color_of(one)
