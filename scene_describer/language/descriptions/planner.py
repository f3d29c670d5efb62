"""The default plan of a paragraph: the room, its main object, then what is on and around it.

It decides which facts are said and in what order. `discourse` words them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from scene_describer.core.scene import SceneObject
from scene_describer.graph.relations import RELATIONS
from scene_describer.graph.scene_graph import Relation, SceneGraph
from scene_describer.language.descriptions.content import (
    Topic,
    can_place,
    choose_topics,
    interest,
    is_furniture,
    prominence,
)
from scene_describer.language.grouping import Group, is_counted

STACKED = tuple(name for name, entry in RELATIONS.items() if entry.stacked)
_CLEAR = 0.15
"""The least clarity at which a relation is said."""
_STRANGERS = 0.25
"""The closeness of two objects that no relation makes neighbours."""
_STOPPING_WEIGHT = 0.03
"""The paper's tau: a fact that weighs less is not worth a sentence."""
_MOST_LISTED = 3


@dataclass(frozen=True)
class Fact:
    """New objects, placed by a relation to a known one, by a position, or (with no relation) not at all."""

    sources: tuple[Group, ...]
    relation: str = ""
    target: SceneObject | None = None
    unnamed: Group = ()
    """Further objects in that place, which are only counted."""


def clarities(edges: Sequence[Relation]) -> list[float]:
    """The clarity of each edge, lowered where its objects are not neighbours."""
    closeness = {
        (edge.source, edge.target): value for edge in edges if (value := RELATIONS[edge.relation].closeness)
    }
    return [edge.clarity * closeness.get((edge.source, edge.target), _STRANGERS) for edge in edges]


def plan_facts(graph: SceneGraph, topics: int, sentences: int, random: Random) -> list[Fact]:
    planner = _Planner(graph, choose_topics(graph, topics), random)
    facts: list[Fact] = []
    while planner.pending and len(facts) < sentences:
        facts.append(planner.next_fact(facts, last=len(facts) == sentences - 1))
        planner.mark_said(facts[-1])
    return facts


class _Planner:
    def __init__(self, graph: SceneGraph, topics: list[Topic], random: Random) -> None:
        self.pending = topics
        self._graph = graph
        self._random = random
        self._known: list[SceneObject] = []
        self._least_interest = topics[0].interest * 0.3 if topics else 0.0
        chosen = self._interest = {
            one.id: interest(one, graph.scene) for topic in topics for one in topic.members
        }
        self._edges: dict[int, dict[str, dict[int, float]]] = {}
        edges = [edge for edge in graph.relations if edge.source in chosen and edge.target in chosen]
        for edge, value in zip(edges, clarities(edges), strict=True):
            self._edges.setdefault(edge.target, {}).setdefault(edge.relation, {})[edge.source] = value
        # What stands on something is best placed by it.
        self._resting = {
            key
            for edges in self._edges.values()
            for key, value in edges.get("on-top-of", {}).items()
            if value >= _CLEAR
        }

    def next_fact(self, said: Sequence[Fact], last: bool) -> Fact:
        if last and not said:
            return Fact(tuple(topic.members for topic in self._by_prominence()[:_MOST_LISTED]))
        options = list(self._relation_facts(said))
        if options:
            # Squared weights keep the paper's draw, but make a poor choice rare.
            _, fact = self._random.choices(options, [weight**2 for weight, _ in options])[0]
        else:
            fact = self._position_fact()
            if said and fact.relation == said[-1].relation:
                fact = Fact(fact.sources)
        if last and (self._left_out(fact) > 0.5 * self._worth(fact)):
            return Fact(tuple(topic.members for topic in self.pending[:_MOST_LISTED]))
        return fact

    def mark_said(self, fact: Fact) -> None:
        self._known += [one for group in fact.sources for one in group]
        known = {one.id for one in self._known}
        pending = []
        for topic in self.pending:
            rest = tuple(one for one in topic.members if one.id not in known)
            if topic.members[0].kind.is_a("pillow") and not any(one.id in self._resting for one in rest):
                continue  # Whatever it lies on was missed, and any other place for it sounds wrong.
            if len(rest) == len(topic.members):
                pending.append(topic)
            elif rest and is_counted(rest) and (is_furniture(rest[0]) or rest[0].kind.is_person):
                value = 0.6 * max(self._interest[one.id] for one in rest)
                if value > self._least_interest:
                    pending.append(Topic(rest, value))
        self.pending = sorted(pending, key=lambda topic: -topic.interest)

    def _worth(self, fact: Fact) -> float:
        names = {group[0].name for group in fact.sources}
        return sum(topic.interest for topic in self.pending if topic.members[0].name in names)

    def _left_out(self, fact: Fact) -> float:
        names = {group[0].name for group in fact.sources}
        return max(
            (topic.interest for topic in self.pending if topic.members[0].name not in names), default=0
        )

    def _relation_facts(self, said: Sequence[Fact]) -> Iterator[tuple[float, Fact]]:
        for target in self._known:
            twins = self._twins(target)
            thread = self._thread(target, said) * (0.3 if twins else 1.0)
            for relation, sources in self._edges.get(target.id, {}).items():
                if any(fact.relation == relation and fact.target is target for fact in said):
                    continue
                if (
                    twins
                    and relation not in STACKED
                    and (twins > 1 or relation in ("to-left-of", "to-right-of"))
                ):
                    # "To the right of the bed on the left" is a riddle, and "by one of the chairs" vague.
                    continue
                found = []
                for topic in self.pending:
                    group = tuple(
                        one
                        for one in topic.members
                        if sources.get(one.id, 0) >= _CLEAR and self._fits(one, relation, target)
                    )
                    if len(group) >= (3 if relation == "around" else 1):
                        fit = max(sources[one.id] for one in group) * self._share(group, topic)
                        if RELATIONS[relation].weight * fit > _STOPPING_WEIGHT:
                            found.append((fit * topic.interest**0.5, group))
                if found:
                    found = found[: _MOST_LISTED if relation == "on-top-of" else 2]
                    repeated = 0.4 if any(fact.relation == relation for fact in said) else 1.0
                    weight = RELATIONS[relation].weight * thread * repeated * sum(value for value, _ in found)
                    yield weight, Fact(tuple(group for _, group in found), relation, target)

    def _fits(self, one: SceneObject, relation: str, target: SceneObject) -> bool:
        if relation in ("on-top-of", "inside", "around"):
            return one.name != target.name
        if (
            one.id in self._resting
            or one.kind.is_a("pillow")
            or (target.id in self._resting and is_furniture(one))
        ):
            return False
        return can_place(one, target)

    def _share(self, group: Group, topic: Topic) -> float:
        return sum(self._interest[one.id] for one in group) / sum(
            self._interest[one.id] for one in topic.members
        )

    def _thread(self, target: SceneObject, said: Sequence[Fact]) -> float:
        """The target weight: stay with the object that the paragraph is about."""
        last = said[-1]
        if last.target is target or any(target in group for group in last.sources):
            weight = 1.0
        else:
            weight = 0.7 if target is self._known[0] else 0.4
        if not is_furniture(target):
            weight *= 0.4
        return weight

    def _twins(self, known: SceneObject) -> int:
        return sum(one.name == known.name for one in self._known) - 1 if is_counted([known]) else 0

    def _by_prominence(self) -> list[Topic]:
        return sorted(self.pending, key=lambda one: (one.members[0].id in self._resting, -prominence(one)))

    def _position_fact(self) -> Fact:
        """Starts a new thread at the most prominent topic, with another that could not be tied to it."""
        ranked = self._by_prominence()
        may_list = bool(self._known) or not is_furniture(ranked[0].members[0])
        for position in self._graph.positions.get(ranked[0].members[0].id, ()):
            if first := self._members_at(position, ranked[0]):
                related = self._edges.get(first[0].id, {}).values()
                tied = {key for sources in related for key, value in sources.items() if value >= _CLEAR}
                others = [
                    group
                    for topic in ranked[1:]
                    if may_list and (group := self._members_at(position, topic))
                    if group[0].id not in tied and group[0].id not in self._resting
                ]
                return Fact((first, *others[:1]), position)
        return Fact((ranked[0].members,))

    def _members_at(self, position: str, topic: Topic) -> Group:
        """Those at a position, if they are most of the topic."""
        group = tuple(one for one in topic.members if position in self._graph.positions.get(one.id, ()))
        return group if self._share(group, topic) > 0.6 else ()
