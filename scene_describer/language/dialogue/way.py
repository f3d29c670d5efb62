"""What is in the way, and how to get around it. Only floor that was seen to be free is called clear."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.core.scene import SceneObject
from scene_describer.geometry.goals import NoGoal, Robot, route_to
from scene_describer.graph.measurements import centers, inward_normals
from scene_describer.language import noun_phrases
from scene_describer.language.dialogue import facts, measures, wording
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.floor_ahead import LOW, UNDERFOOT, FloorAhead, Obstacle
from scene_describer.language.dialogue.query import Intent, Query
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Situation
from scene_describer.language.grouping import by_name
from scene_describer.language.tree import Node, Tree, Word, node

_LOOK_AHEAD, _FAR_AHEAD = 3.0, 6.0  # Metres within which an obstacle, and free floor, are spoken of.
_WALKING_HALF_WIDTH, _REACHING_HALF_WIDTH = 0.4, 0.1
_HEADROOM = 2.0
_AT_THE_SUPPORT = 1.0
"""Metres. From this near a table, the way to a thing on it is that of a hand, and not of the feet."""
_ARRIVED = 0.5  # Metres from a thing, at which the way to it ends.
_STEP = 0.7  # Metres. A shorter stretch is said as this much, since "less than a step" does not fit.
_EDGE = (
    0.3  # Metres at the end of the floor that was seen. Dark furniture, which gives no depth, overhangs it.
)
_WALKER = Robot(radius=0.3)  # A route that is spoken is for a person.
_POINTS_PER_SIDE = 24
_MOST_LEGS, _SHORTEST_LEG = 3, 0.4  # Of a route that a listener can keep in mind; and metres.
_ASIDE = {
    "left": (-1, "to my left"),
    "right": (1, "to my right"),
    **dict.fromkeys(("back", "backward", "backwards", "behind", "reverse"), (-1j, "behind me")),
}
_STEPS = re.compile(r"\b(?:stairs|drops|(?:any|there|or) steps|an? (?:step|drop) (?:ahead|down|here))\b")
_WHICH_WAY = re.compile(r"\b(?:which (?:side|way|direction)|(?:around|past) (?:it|them|that))\b")
_TRIPPING = {
    "floor",
    "ground",
    "trip",
    "fall",
    "hazard",
    "hazards",
    "clutter",
    "stumble",
    "wires",
    "cables",
    "cords",
}


def obstacles(situation: Situation, goal: SceneObject | None = None, words: Sequence[str] = ()) -> Reply:
    """The first thing on the straight line to a goal, or else ahead or to the side that `words` give."""
    space = situation.scene.space
    floor = FloorAhead(situation, space.grid) if space else None
    if goal:
        return _to(goal, situation, floor)
    if {"left", "right"} <= set(words) or _WHICH_WAY.search(" ".join(words)):
        left, right = (obstacles(situation, words=("the", side)) for side in ("left", "right"))
        return Reply([*left.statements, *right.statements], confidence=1.0)
    heading, where = _direction(words, situation)
    first = _first_obstacle(situation, floor, heading, _LOOK_AHEAD, _obstructing(situation))
    if first is None:
        reply = _nothing_in_the_way(situation, floor, heading, _FAR_AHEAD, where)
    else:
        reply = _in_the_way(first, situation, floor, heading, where)
    if _STEPS.search(" ".join(words)):
        stairs = situation.members(
            situation.sure & situation.mask(one.kind.is_a("stairs") for one in situation.objects)
        )
        steps = [measures.located(noun_phrases.definite([one]), one, situation) for one in stairs[:1]]
        return replace(reply, statements=[*(steps or [node("no-steps")]), *reply.statements])
    if _TRIPPING.intersection(words):
        litter = [] if first and first.height <= LOW else _litter(situation)
        low = [one for one in _underfoot(situation) if one not in reply.objects][:1]
        lying = (
            [node("on-floor", wording.introduced(low)), *facts.nearest_of(low, situation)[-1:]] if low else []
        )
        statements = [*litter, *reply.statements, *lying]
        return replace(reply, statements=statements, objects=[*reply.objects, *low])
    return reply


def _underfoot(situation: Situation) -> list[SceneObject]:
    """The low things on the floor within a few steps, other than furniture. The nearest first."""
    loose = situation.mask(not one.kind.has(Trait.FURNISHING) for one in situation.objects)
    low = situation.places["on-floor"].strictly & (situation.boxes.height < 1.5 * LOW)
    found = situation.members(situation.sure & loose & low & (situation.ranges < _LOOK_AHEAD))
    return sorted(found, key=lambda one: situation.ranges[situation.index(one)])


def with_litter(reply: Reply, query: Query, situation: Situation) -> Reply:
    """ "Is anything on the floor?" is also about what has no name."""
    subject = query.subject
    asked = not subject.nouns and [one.relation for one in subject.constraints] == ["on-floor"]
    if not (asked and query.kind in (Intent.EXISTS, Intent.WHAT) and (litter := _litter(situation))):
        return reply
    return (
        Reply(litter)
        if reply.status is Status.NOT_SEEN
        else replace(reply, statements=[*reply.statements, *litter])
    )


def _litter(situation: Situation) -> list[Node]:
    """Of the nearest nameless thing that lies on open floor, if there is one."""
    space, listener = situation.scene.space, situation.listener
    return [
        node("on-the-floor", Word(listener.distance(one.distance)), Word(listener.direction(one.bearing)))
        for one in (FloorAhead(situation, space.grid).litter()[:1] if space else ())
    ]


def _direction(words: Sequence[str], situation: Situation) -> tuple[complex, str]:
    """The "right" of "right ahead" or of "all right" is no side."""
    pairs = zip(("", *words), words, strict=False)
    sides = (
        word for before, word in pairs if word != "right" or before in ("the", "my", "your", "go", "turn")
    )
    heading, where = next((_ASIDE[word] for word in sides if word in _ASIDE), (1j, "straight ahead"))
    return heading, where.replace("to my", "on your") if situation.listener.facing_robot else where


def _obstructing(situation: Situation, standing: Array | None = None) -> Array:
    """The objects that count. By default, not those that stand on others."""
    solid = situation.likely & ~situation.mask(one.kind.is_a("rug") for one in situation.objects)
    if standing is None:
        standing = situation.relations["on-top-of"].strictly[:, solid].sum(axis=1) == 0
    return solid & standing & (situation.placement.elevations < _HEADROOM)


def _to(goal: SceneObject, situation: Situation, floor: FloorAhead | None) -> Reply:
    row, on = situation.index(goal), situation.relations["on-top-of"].strictly
    named = noun_phrases.definite([goal])  # The listener may have meant another way, and must hear which.
    heading = np.exp(1j * np.angle(centers(situation.boxes)[row]))
    own = on[row] | on[:, row] | (np.arange(len(on)) == row)
    supports = on[row] & ~situation.mask(one.kind.is_a("rug") for one in situation.objects)
    raised = situation.placement.elevations[row] > LOW or not (floor and floor.grid.floor_seen)
    at_hand = (situation.ranges[supports] < _AT_THE_SUPPORT).any()
    if at_hand or (floor and raised and situation.ranges[row] < _AT_THE_SUPPORT):
        higher = _obstructing(situation, situation.boxes.top > situation.boxes.bottom[row]) & ~own
        first = _first_object(situation, heading, situation.ranges[row], higher, _REACHING_HALF_WIDTH)
        return _in_the_way(first, situation) if first else Reply([node("way-there-unknown", named)])
    length = situation.ranges[supports].min(initial=situation.ranges[row])
    first = _first_obstacle(situation, floor, heading, length, _obstructing(situation) & ~own, own)
    if first is None:
        reply = _nothing_in_the_way(situation, floor, heading, length - _ARRIVED, "", named)
        return replace(reply, status=Status.ANSWERED)
    if floor is None or not floor.grid.floor_seen:
        return _in_the_way(first, situation)
    reply = _in_the_way(first, situation)
    return replace(reply, statements=[*reply.statements, *_detour(goal, situation, floor)])


def _first_obstacle(
    situation: Situation,
    floor: FloorAhead | None,
    heading: complex,
    length: float,
    candidates: Array,
    aimed_at: Array | None = None,
) -> Obstacle | None:
    """The nearer of what was recognised and what the depth shows."""
    known = _first_object(situation, heading, length, candidates, _WALKING_HALF_WIDTH)
    if floor is None:
        return known or (_first_wall(situation, heading, length) if aimed_at is None else None)
    ignored = () if aimed_at is None else situation.members(aimed_at)
    measured = floor.first_obstacle(heading, length, _WALKING_HALF_WIDTH, ignored)
    if known and not known.owners:  # A doubtful object on floor that was seen to be free is not there.
        stretch = floor.seen_stretch(heading, length, _WALKING_HALF_WIDTH)
        if stretch and stretch[0] < known.distance < stretch[1] - UNDERFOOT:
            sure = candidates & situation.sure
            known = _first_object(situation, heading, length, sure, _WALKING_HALF_WIDTH)
    if known and measured and abs(known.distance - measured.distance) < _WALKING_HALF_WIDTH:
        distance = min(known.distance, measured.distance)
        return Obstacle(distance, measured.height, measured.owners or known.owners)
    return min(filter(None, (known, measured)), key=lambda one: one.distance, default=None)


def _first_object(
    situation: Situation, heading: complex, length: float, candidates: Array, half_width: float
) -> Obstacle | None:
    distances = np.where(candidates, _distances_along(situation, heading, half_width), np.inf)
    if (first := distances.min(initial=np.inf)) >= length:
        return None
    near = distances < min(first + _WALKING_HALF_WIDTH, length)
    height = (situation.placement.elevations + situation.boxes.height)[near].max()
    return Obstacle(first, height, situation.members(near & situation.sure))


def _first_wall(situation: Situation, heading: complex, length: float) -> Obstacle | None:
    approach = -(inward_normals(situation.scene) / heading).real
    walls = zip(situation.scene.walls, approach, strict=True)
    first = min((wall.distance / rate for wall, rate in walls if rate > 0), default=np.inf)
    return Obstacle(first, _HEADROOM, ()) if first < length else None


def _in_the_way(
    first: Obstacle,
    situation: Situation,
    floor: FloorAhead | None = None,
    heading: complex | None = None,
    where: str = "straight ahead",
) -> Reply:
    """With the `floor`, it adds how much of the way up to there was not seen."""
    listener, blocking = situation.listener, first.owners
    at_a_wall = heading is not None and _is_wall(first, situation, heading)
    unnamed = "something low" if first.height <= LOW else "a wall" if at_a_wall else "something"
    what: Tree = wording.introduced(blocking) if blocking else Word(unnamed)
    place = [] if where == "straight ahead" else [Word(where)]
    relation = "in-the-way-aside" if place else "in-the-way"
    statements = [node(relation, what, Word(listener.distance(first.distance)), *place)]
    if floor and heading and first.distance > _AT_THE_SUPPORT:
        length = first.distance - UNDERFOOT
        stretch = floor.seen_stretch(heading, length, _WALKING_HALF_WIDTH)
        if not stretch or stretch[1] - stretch[0] < length - _ARRIVED - UNDERFOOT / 2:
            statements.append(node("floor-partly-unseen"))
    return Reply(statements, [wording.answer_word(group[0]) for group in by_name(blocking)], blocking)


def _is_wall(first: Obstacle, situation: Situation, heading: complex) -> bool:
    """A slanting wall meets the edge of the corridor before its middle."""
    sides = situation.scene.walls, inward_normals(situation.scene)
    places = heading * (first.distance + 1j * np.linspace(-_WALKING_HALF_WIDTH, _WALKING_HALF_WIDTH, 5))
    return any(
        np.abs((places / normal).real + wall.distance).min() < UNDERFOOT / 2
        for wall, normal in zip(*sides, strict=True)
    )


def _nothing_in_the_way(
    situation: Situation, floor: FloorAhead | None, heading: complex, length: float, where: str, *goal: Tree
) -> Reply:
    """`where` is empty on the way to a `goal`."""
    distance, place = situation.listener.distance, Word(where or "there")
    if floor is None or length < _ARRIVED + UNDERFOOT:
        if where and heading != 1j:
            return Reply([node("way-unseen", place)], status=Status.NOT_SEEN)
        return Reply([node("way-unknown" if where else "way-there-unknown", *goal)], status=Status.NOT_SEEN)
    stretch = floor.seen_stretch(heading, min(length, _FAR_AHEAD), _WALKING_HALF_WIDTH)
    if not stretch or stretch[1] - stretch[0] < UNDERFOOT:
        return Reply([node("way-unseen", place)], status=Status.NOT_SEEN)
    start, end = stretch
    if start > _ARRIVED:
        unseen = re.sub(r"^(about )?(one (?!and))?", "", distance(max(start, _STEP)))
        return Reply([node("way-start-unseen", place, Word(unseen))], status=Status.NOT_SEEN)
    whole = not where and end > length - UNDERFOOT / 2
    end -= _EDGE
    if not whole and end < _STEP:
        return Reply([node("way-unseen", place)], status=Status.NOT_SEEN)
    said = node("way-there-clear", *goal) if whole else node("way-clear", place, Word(distance(end)))
    return Reply([said], confidence=1.0)


def _detour(goal: SceneObject, situation: Situation, floor: FloorAhead) -> list[Node]:
    listener = situation.listener
    route = route_to(situation.scene, floor.grid, goal, _WALKER)
    if isinstance(route, NoGoal):
        return [node("no-way-around")]
    legs = _legs(floor.from_grid(route))
    if not legs:
        return []
    bearing = float(np.degrees(np.angle(1j / legs[0])))
    steps = [f"go {listener.distance(abs(legs[0]))}, {listener.bearing(bearing)}"]
    for before, leg in pairwise(legs[:_MOST_LEGS]):
        turn = np.degrees(np.angle(before / leg))
        # The scene may be mirrored for the listener, but whoever walks a route turns as the robot would.
        side = "right" if (turn > 0) != listener.facing_robot else "left"
        steps.append(f"{'bear' if abs(turn) < 60 else 'turn'} {side} for {listener.distance(abs(leg))}")
    return [
        node("way-around" if len(legs) <= _MOST_LEGS else "way-around-starts", Word(", then ".join(steps)))
    ]


def _legs(corners: Array) -> list[complex]:
    """A step too short to speak of is joined to the one before."""
    legs: list[complex] = []
    for step in np.diff(corners):
        if legs and min(abs(step), abs(legs[-1])) < _SHORTEST_LEG:
            legs[-1] += step
        else:
            legs.append(step)
    return [leg for leg in legs if abs(leg) >= _SHORTEST_LEG]


def _distances_along(situation: Situation, heading: complex, half_width: float) -> Array:
    """How far along a corridor from the camera each footprint begins; infinite if it is outside."""
    corners = situation.footprints / heading
    shares = np.linspace(0, 1, _POINTS_PER_SIDE)[:, None, None]
    outline = shares * corners + (1 - shares) * np.roll(corners, 1, axis=1)
    inside = (np.abs(outline.imag) < half_width) & (outline.real > 0)
    distances = np.where(inside, outline.real, np.inf).min(axis=(0, 2), initial=np.inf)
    return np.where((situation.ranges == 0) & np.isfinite(distances), 0, distances)
