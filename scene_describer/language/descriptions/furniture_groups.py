"""Sorts a room's objects as a person would: pieces of furniture, with what is on, around and over each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.ontology import Trait
from scene_describer.core.scene import SceneObject
from scene_describer.graph.measurements import bearings, ranges, upright_boxes
from scene_describer.graph.relations import Arrangement
from scene_describer.language.descriptions.content import bulk, is_furniture
from scene_describer.language.grouping import Group, by_name, wholes

_SAME_HEIGHT_METRES = 0.3
"""Higher up, a thing is over the furniture rather than beside it."""


@dataclass
class FurnitureGroup:
    main: Group
    """One thing, perhaps of several cuboids."""
    metres: float
    degrees: float
    seats: list[SceneObject] = field(default_factory=list)
    ring: bool = False
    """Whether the seats surround it."""
    beside: list[SceneObject] = field(default_factory=list)
    on: list[SceneObject] = field(default_factory=list)
    above: list[SceneObject] = field(default_factory=list)

    @property
    def weight(self) -> float:
        """How much it makes the room what it is."""
        company = 1 + 0.15 * min(len(self.seats) + len(self.on), 8)
        return _weight(self.main) * company


def furniture_groups(objects: Sequence[SceneObject], up: Vector) -> list[FurnitureGroup]:
    """The weightiest first. No object is in two."""
    boxes = upright_boxes([one.cuboid for one in objects], up)
    things, metres, degrees = (
        Arrangement(boxes, [one.kind for one in objects]),
        ranges(boxes),
        bearings(boxes),
    )
    rows = {one.id: row for row, one in enumerate(objects)}
    on, above = things.fit("on-top-of").strictly, things.fit("above").strictly
    beside = things.fit("next-to").strictly & (
        np.abs(boxes.bottom[:, None] - boxes.bottom) < _SAME_HEIGHT_METRES
    )
    furniture = [
        one for one in objects if _leads(one) and not on[rows[one.id], things.have(Trait.TABLETOP)].any()
    ]
    mains = sorted(
        (whole for like in by_name(furniture) for whole in wholes(like)), key=_weight, reverse=True
    )
    groups: list[FurnitureGroup] = []
    free = np.ones(len(objects), bool)

    def claim(fitting: Array) -> list[SceneObject]:
        taken = np.flatnonzero(fitting & free)
        free[taken] = False
        return sorted((objects[row] for row in taken.tolist()), key=bulk, reverse=True)

    tables = things.have(Trait.TABLETOP) & ~things.are("coffee table", "side table")
    nearest_table = np.where(tables, things.pairs.gap - things.pairs.inset / 4, np.inf).argmin(axis=1)
    for main in mains:
        own = [rows[one.id] for one in main]
        if not free[own].all():
            continue
        free[own] = False
        nearest = min(own, key=metres.__getitem__)
        group, kind = FurnitureGroup(main, metres[nearest], degrees[nearest]), main[0].kind
        unlike = np.array([one.name != main[0].name for one in objects])
        if tables[own[0]]:
            at_it = things.fit("next-to").loosely[:, own].any(axis=1) & np.isin(nearest_table, own)
            group.seats = claim(
                at_it & things.are("chair", "stool", "bench") & (things.pairs.gap[:, own] < 0.5).any(axis=1)
            )
            group.ring = bool((things.fit("around").margin[:, own] > 0).any())
        elif kind.is_a("bed", "sofa"):
            companions = things.are("nightstand", "coffee table", "side table", "ottoman", "floor lamp")
            group.beside = claim(beside[:, own].any(axis=1) & companions)
        group.on = claim(on[:, own].any(axis=1) & unlike)
        hung = (things.stand_on("wall") & ~things.are("door", "curtain", "blinds")) | things.are(
            "cabinet", "shelf"
        )
        group.above = claim(above[:, own].any(axis=1) & hung & unlike)
        if kind.is_a("counter"):  # The cabinets under it go without saying.
            claim(things.fit("under").strictly[:, own].any(axis=1) & things.have(Trait.BUILT_IN))
        groups.append(group)
    return sorted(groups, key=lambda group: -group.weight)


def _leads(one: SceneObject) -> bool:
    """Whether a listener would find their way by it."""
    fixture = one.kind.is_a("toilet", "sink", "bathtub", "stove", "refrigerator", "washing machine", "seat")
    minor = one.kind.part_of or one.kind.is_a("radiator", "cart", "bathroom stall")
    return not minor and (fixture or (is_furniture(one) and one.kind.has(Trait.FURNISHING)))


def _weight(main: Group) -> float:
    kind = main[0].kind
    # A wall of cabinets is large, but a small toilet says more of its room.
    telling = 2 if kind.is_a("toilet", "sink", "stove", "refrigerator", "washing machine", "piano") else 1
    return min(sum(map(bulk, main)), 2.0) ** 0.5 * kind.prominence * telling
