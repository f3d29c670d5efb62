"""Which part of the map a question is about: this room or another, and in a large one, which objects."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from scene_describer.core.scene import OtherRoom, Scene, SceneObject, Visibility
from scene_describer.graph.attention import MOST_RELATED, attended, nearest_first
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.dialogue.lexicon import Lexicon, is_called, lexicon_for
from scene_describer.language.dialogue.needs import NEEDS
from scene_describer.language.dialogue.overviews import is_room
from scene_describer.language.dialogue.query import Intent, Query
from scene_describer.language.dialogue.situation import Situation
from scene_describer.language.listener import Listener

_Test = Callable[[SceneObject], bool]


class Knowledge:
    """One scene, with its other rooms. The last situation is kept, since most questions share it."""

    def __init__(self, graph: SceneGraph) -> None:
        self.graph, self.scene = graph, graph.scene
        self._last: tuple[tuple, Situation] | None = None

    @cached_property
    def lexicon(self) -> Lexicon:
        scene = self.scene
        lists = (scene.objects, scene.glimpsed, *(room.objects for room in scene.other_rooms))
        return lexicon_for({one.name for objects in lists for one in objects})

    def situation(self, query: Query, listener: Listener, blind: bool) -> Situation:
        """If it is `blind`, everything is only remembered."""
        room = self._room_meant(query)
        whole = self.scene if room is None else _as_scene(room, self.scene)
        sought = self._sought(query, whole.objects) if len(whole.objects) > MOST_RELATED else []
        key = (
            room and room.id,
            [one.id for one in sought],
            bool(sought and query.subject.nouns),
            listener,
            blind,
        )
        if self._last is None or self._last[0] != key:
            scene = attended(whole, sought)
            if blind:  # Floor that was free then may not be now.
                scene = replace(scene, objects=tuple(map(_hidden, scene.objects)), space=None)
            scene = listener.viewed(scene)
            situation = Situation(self.graph if scene is self.scene else build_graph(scene), listener)
            situation.whole, situation.lexicon, situation.elsewhere = whole, self.lexicon, room is not None
            situation.partial = not {one.id for one in sought} <= {one.id for one in scene.objects}
            situation.partial |= len(scene.objects) < len(whole.objects) and not query.subject.nouns
            self._last = key, situation
        return self._last[1]

    def _room_meant(self, query: Query) -> OtherRoom | None:
        """The one that it names, else the nearest that has what this one lacks."""
        scene = self.scene
        rooms = sorted(scene.other_rooms, key=lambda room: sum(part**2 for part in room.position))
        if not rooms or query.kind in (Intent.ROOM, Intent.CHANGES):
            return None
        if query.room:
            here = is_room(query.room, scene.room) and not scene.room.doubtful
            named = (room for room in rooms if is_room(query.room, room.room) and not room.room.doubtful)
            return None if here else next(named, None)
        for coarsely, exactly in zip(self._tests(query, True), self._tests(query), strict=True):
            if _has(scene.objects, exactly) or _has(scene.objects, coarsely):
                return None
            if found := next((room for room in rooms if _has(room.objects, exactly)), None):
                return found
        return None

    def _sought(self, query: Query, objects: Sequence[SceneObject]) -> list[SceneObject]:
        """The nearest of each thing that it speaks of, in turn."""
        sure = [one for one in objects if not one.doubtful]
        lists = [nearest_first([*filter(test, sure)]) for test in self._tests(query)]
        return list({one.id: one for row in zip_longest(*lists) for one in row if one}.values())

    def _tests(self, query: Query, coarser: bool = False) -> list[_Test]:
        """For each thing that it speaks of, whether an object may be that."""
        if query.kind is Intent.NEED:
            return [lambda one: NEEDS[query.topic].rank(one) is not None]

        def among(ids: Sequence[int]) -> _Test:
            return lambda one: one.id in ids

        def called(nouns: Sequence[str]) -> _Test:
            names = self.lexicon.coarser_names(nouns) if coarser else self.lexicon.names(nouns)
            return lambda one: is_called(one, names)

        return [
            among(reference.ids) if reference.ids else called(reference.nouns)
            for reference in query.references
            if reference.nouns or reference.ids
        ]


def _has(objects: Sequence[SceneObject], test: _Test) -> bool:
    return any(not one.doubtful and test(one) for one in objects)


def _hidden(one: SceneObject) -> SceneObject:
    return replace(one, visibility=Visibility.HIDDEN)


def _as_scene(room: OtherRoom, here: Scene) -> Scene:
    objects = tuple(_hidden(one) if one.visibility is Visibility.VISIBLE else one for one in room.objects)
    return replace(
        here, room=room.room, objects=objects, walls=(), changes=(), glimpsed=(), other_rooms=(), space=None
    )
