"""Which objects a listener takes for one thing or for one kind, and whether their number can be said."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from scene_describer.core.arrays import as_vector
from scene_describer.core.ontology import Kind, Trait, key_of
from scene_describer.core.scene import SceneObject
from scene_describer.graph.measurements import measure_pairs, upright_boxes
from scene_describer.language.english import number_of
from scene_describer.language.tree import Number

Group = tuple[SceneObject, ...]

VAGUE = ("animal", "appliance", "bedding", "container", "device", "food", "screen", "tool", "utensil")
"""What a thing is called when no finer name is sure. From across a room it tells a listener nothing."""
_LIKELY_COUNT = 0.65
"""The product of their confidences from which a count is more often right than wrong, on DAQUAR."""
_TOUCHING_METRES = 0.25
_MOST_PIECES = 60
"""More cuboids of one kind are not joined, since the work grows with their square."""


def by_name(objects: Sequence[SceneObject]) -> list[Group]:
    """In the order of their first members. Beside a hat a cap is a hat too, and follows it in its group."""
    present = {one.kind for one in objects if _is_plain(one) and one.kind.name not in VAGUE}
    groups: dict[Kind | str, list[SceneObject]] = {}
    for one in objects:
        kind = one.kind.parent if one.kind.parent and one.kind.parent in present else one.kind
        groups.setdefault(kind if _is_plain(one) else one.name, []).append(one)
    return [tuple(sorted(group, key=lambda one: one.kind is not key)) for key, group in groups.items()]


def covers(one: SceneObject, other: SceneObject) -> bool:
    """Whether the name of `one` is true of `other` too, so that after `other` it is "another"."""
    coarser = _is_plain(one) and other.kind.is_a(one.kind.name)
    return one.name == other.name or coarser


def coarser_last(groups: Sequence[Group]) -> list[tuple[Group, bool]]:
    """Each with whether it covers an earlier one: "a cereal box and two other boxes"."""
    flagged = [
        (group, any(other[0].name != group[0].name and covers(group[0], other[0]) for other in groups))
        for group in groups
    ]
    return sorted(flagged, key=lambda pair: (pair[1], -len(pair[0][0].kind.lineage) * pair[1]))


def is_counted(group: Sequence[SceneObject]) -> bool:
    """Whether a listener would take these for separate things."""
    return not _comes_in_pieces(group[0]) and number_of(group[0].name) is Number.SINGULAR


def is_run(one: SceneObject) -> bool:
    """One cuboid may hold a row of cabinets or a stack of shelves."""
    length, width, height = one.cuboid.size
    return (one.name == "cabinet" and max(length, width) > 1.3) or (one.name == "shelf" and height > 0.6)


def wholes(group: Sequence[SceneObject]) -> list[Group]:
    """Like objects as a listener divides them: the touching pieces of a counter are one counter."""
    if not _comes_in_pieces(group[0]) or not 1 < len(group) <= _MOST_PIECES:
        return [(one,) for one in group]
    up = as_vector(group[0].cuboid.axes[:, 2])
    pairs = measure_pairs(upright_boxes([one.cuboid for one in group], up))
    reach = _TOUCHING_METRES if group[0].kind.has(Trait.FURNISHING) else 0
    count, owners = connected_components((pairs.gap < reach) & (pairs.vertical_gap < 0.05), directed=False)
    return [tuple(group[row] for row in np.flatnonzero(owners == whole).tolist()) for whole in range(count)]


def likely_count(group: Sequence[SceneObject]) -> int | None:
    """Their number, if a person would probably count the same."""
    if number_of(group[0].name) is not Number.SINGULAR:
        return None
    things = wholes(group)
    if group[0].kind.has(Trait.UNCOUNTED) and (len(things) < len(group) or any(map(is_run, group))):
        return None
    chance = math.prod(max(one.confidence for one in whole) for whole in things)
    return len(things) if chance >= _LIKELY_COUNT else None


def _is_plain(one: SceneObject) -> bool:
    """Whether its name is just a word for its kind, so that nothing is lost by using another."""
    return not one.kind.is_root and not one.kind.is_person and key_of(one.name) in one.kind.words


def _comes_in_pieces(one: SceneObject) -> bool:
    return bool(one.kind.traits & {Trait.UNCOUNTED, Trait.ONE_PIECE})
