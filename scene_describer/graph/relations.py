"""The registry of relations between two objects. docs/scene-graph.md states the rules in words.

Limits are metres, fitted to people's answers about NYU's training frames. Each has a slack: how much further
a question stretches it, since "what is left of the bed?" admits anything over on that side.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import Kind, Trait
from scene_describer.graph.fit import Fit, below, over
from scene_describer.graph.measurements import centers, measure_pairs

_UNLIKELY = 0.5
"""The degree that is left to a pair which has the right geometry, but the wrong kinds."""
_SMALL_METRES, _SMALL_SCALE = 0.45, 0.3
_FEWEST_AROUND = 3
_WIDEST_OPENING = np.radians(250)
"""Chairs that leave more of the circle empty are a row beside the table."""


class Arrangement:
    """Upright boxes and their kinds: all that a rule reads. Rows are sources, and columns targets."""

    def __init__(self, boxes: Boxes, kinds: Sequence[Kind]) -> None:
        self.boxes, self.kinds, self.pairs = boxes, kinds, measure_pairs(boxes)
        self._distinct = ~np.eye(len(kinds), dtype=bool)
        self._fits: dict[str, Fit] = {}

    def fit(self, name: str) -> Fit:
        if name not in self._fits:
            self._fits[name] = RELATIONS[name].rule(self).only(self._distinct)
        return self._fits[name]

    def are(self, *names: str) -> Array:
        return np.array([kind.is_a(*names) for kind in self.kinds], bool)

    def have(self, trait: Trait) -> Array:
        return np.array([trait in kind.traits for kind in self.kinds], bool)

    def stand_on(self, place: str) -> Array:
        return np.array([place in kind.stands_on for kind in self.kinds], bool)

    @cached_property
    def small(self) -> Array:
        """Loose things of a size to be picked up. Their boxes are measured, so their limits are tight."""
        soft = self.are("pillow", "clothes", "towel", "bedding")
        return (
            (self.boxes.size.max(axis=1) < _SMALL_METRES)
            & ~self.have(Trait.FURNISHING)
            & ~self.stand_on("wall")
            & ~soft
        )

    @cached_property
    def scale(self) -> Array:
        """What to multiply a limit for furniture by: half a metre is not "next to" a mug."""
        return np.where(self.small[:, None] & self.small, _SMALL_SCALE, 1.0)

    @cached_property
    def unstacked(self) -> Array:
        """What rests on or in another object has no sideways relation to it."""
        on = (self.fit("on-top-of").margin > 0) | (self.fit("inside").margin > 0)
        return ~(on | on.T)


Rule = Callable[[Arrangement], Fit]


@dataclass(frozen=True)
class RelationType:
    name: str
    rule: Rule
    words: tuple[str, ...]
    """Prepositions. The first is spoken where the grammar has no template, and all are understood."""
    inverse: str
    """What the target then is to the source; empty if there is no word for it."""
    weight: float
    """How much it tells a listener, as in the paper. At 0 it can be asked about, but is not in the graph."""
    clear_margin: float
    """Metres of margin from which errors in the cuboids would not upset it."""
    closeness: float
    """How surely it makes the two neighbours, from 0 to 1. At 1 it makes "near" needless."""
    stacked: bool
    """Whether it puts the source at the target's own spot, so that one bearing does for both."""


RELATIONS: dict[str, RelationType] = {}


def relation(
    name: str,
    *words: str,
    inverse: str = "",
    weight: float = 1.0,
    clear_margin: float = 0.25,
    closeness: float = 0.0,
    stacked: bool = False,
) -> Callable[[Rule], Rule]:
    """Registers the rule that it decorates. See `RelationType` for the arguments."""

    def register(rule: Rule) -> Rule:
        RELATIONS[name] = RelationType(name, rule, words, inverse, weight, clear_margin, closeness, stacked)
        return rule

    return register


@relation(
    "next-to", "next to", "beside", "adjacent to", "alongside", inverse="next-to", weight=1.2, closeness=1
)
def _next_to(things: Arrangement) -> Fit:
    pairs = things.pairs
    # A chair pushed in is still next to its table; anything else that deep is inside or on the other.
    pushed_in = things.have(Trait.BACKED)[:, None] & things.have(Trait.TABLETOP)
    inset = np.where(pushed_in | pushed_in.T, -0.9, np.maximum(pairs.inset, pairs.inset.T))
    beside = below(pairs.gap, 0.45 * things.scale, slack=0.35 * things.scale) & below(
        pairs.vertical_gap, 0.05, slack=0.6
    )
    return (beside & below(inset, 0.1, slack=0.5)).only(things.unstacked)


@relation("near", "near", "close to", "by", "against", inverse="near", weight=0.1, closeness=0.6)
def _near(things: Arrangement) -> Fit:
    return below(things.pairs.apart, 0.9, slack=0.3)


@relation(
    "on-top-of",
    "on",
    "atop",
    "upon",
    inverse="under",
    weight=12,
    clear_margin=0.04,
    closeness=1,
    stacked=True,
)
def _on_top_of(things: Arrangement) -> Fit:
    pairs, height, area = things.pairs, things.boxes.height, things.boxes.footprint_area
    seat, hung = things.have(Trait.BACKED), things.stand_on("wall")
    sunken = np.where(seat, np.maximum(height - 0.2, 0.15), np.clip(height / 2, 0.08, 0.2))
    sunken = np.where(things.are("shelf"), height + 0.05, sunken) + 0.15 * things.are("sink")[:, None]
    may_rest = np.where(seat, things.stand_on("seat")[:, None], things.stand_on("surface")[:, None])
    # An object hides the part of its support behind it, so it may seem to be just past the far edge.
    overhang = np.where((pairs.onward > 0) & (pairs.rise > -0.2) & ~hung[:, None], 0.25, 0.1)
    clearance = np.where(hung[:, None], 0.08, 0.18)
    # Depth misses a lamp's stem, and a pillow leans on a back that the cuboid may lack.
    leaning = things.are("pillow")[:, None] & seat
    raised = leaning | (things.are("lamp")[:, None] & ~seat)
    resting = (
        over(pairs.inset, -np.where(leaning, 0.45, overhang), slack=0.05)
        & below(pairs.rise, np.where(raised, 0.45, clearance), slack=0.1)
        & over(pairs.rise, -sunken, slack=height / 2)
    )
    possible = may_rest & ~hung & ~things.have(Trait.BEARS_NOTHING)
    on_large = resting.only((area[:, None] < 1.5 * area) & ~things.small)
    # Two things that share a table are side by side, however their boxes overlap.
    on_small = (
        over(pairs.inset, -0.02, slack=0.02)
        & below(pairs.rise, 0.04, slack=0.02)
        & over(pairs.rise, -np.maximum(0.6 * height, 0.02), slack=0.01)
    ).only(
        things.small
        & (things.boxes.bottom[:, None] > things.boxes.bottom + 0.012)
        & (area[:, None] < 4 * area)
    )
    return (on_large | on_small).only(things.fit("inside").margin <= 0).only(possible, _UNLIKELY)


@relation("inside", "inside", "inside of", weight=12, clear_margin=0.01, closeness=1, stacked=True)
def _inside(things: Arrangement) -> Fit:
    pairs, boxes = things.pairs, things.boxes
    fit = (
        over(pairs.inset, boxes.size[:, :2].min(axis=1)[:, None] / 4, slack=0.02)
        & below(pairs.rise, -np.maximum(boxes.height / 4, 0.01), slack=0.01)
        & over(boxes.bottom[:, None], boxes.bottom - 0.02, slack=0.02)
        & below(boxes.center[:, 2:], boxes.top + 0.04, slack=0.04)
    )
    fits = (boxes.footprint_area[:, None] < 0.8 * boxes.footprint_area) & things.small[:, None]
    return fit.only(fits & things.have(Trait.OPEN) & ~things.are("faucet")[:, None])


@relation("above", "above", "over", inverse="under", weight=2.5, clear_margin=0.12, closeness=1, stacked=True)
def _above(things: Arrangement) -> Fit:
    pairs, height = things.pairs, things.boxes.height
    allowed_overlap = np.minimum(0.15, np.minimum(height[:, None], height) / 3)
    higher = over(pairs.rise, -allowed_overlap, slack=(height[:, None] + height) / 2 - allowed_overlap - 0.15)
    in_line = below(np.abs(pairs.rightward), pairs.wider_half + 0.05, slack=pairs.narrower_half + 0.05)
    fit = (
        higher
        & below(pairs.rise, 1.6, slack=1)
        & below(pairs.gap, np.where(things.scale < 1, 0, 0.35), slack=0.25)
        & in_line
    )
    # Someone behind a desk shows only above it.
    return fit.only(things.unstacked & ~things.are("person")[:, None], _UNLIKELY)


@relation(
    "under",
    "under",
    "below",
    "beneath",
    inverse="above",
    weight=1.5,
    clear_margin=0.12,
    closeness=1,
    stacked=True,
)
def _under(things: Arrangement) -> Fit:
    pairs, top, on = things.pairs, things.boxes.top, things.fit("on-top-of")
    table = things.have(Trait.TABLETOP)
    flush = things.have(Trait.BUILT_IN)[:, None] & things.are("counter")
    tucked = (
        over(pairs.inset, -0.25 * flush, slack=0.05)
        & below(top[:, None], top + np.where(flush, 0.15, -0.03), slack=0.05)
        & below(pairs.vertical_gap, 0.5, slack=0.3)
    ).only(table & ~(table | things.have(Trait.BACKED))[:, None] & (on.margin <= 0), _UNLIKELY)
    fit = (things.fit("above") & below(pairs.rise, 1.1, slack=1.5)).inverted | on.inverted | tucked
    fit = fit.only(~(things.are("sink")[:, None] & things.are("counter")))  # It is set into the counter.
    # Whoever asks what is under a lamp means its table, and not also the bed beside that.
    passed_over = on.strictly.any(axis=1) & ~on.strictly.T
    return Fit(fit.margin, fit.degree * np.where(passed_over, _UNLIKELY, 1))


@relation("in-front-of", "in front of", "before", inverse="behind")
def _in_front_of(things: Arrangement) -> Fit:
    pairs, forward = things.pairs, things.boxes.center[:, 1]
    lead = 0.3 * np.maximum(pairs.half_depth, pairs.half_depth.T)
    in_line = below(
        np.abs(pairs.rightward), pairs.wider_half + 0.15 * things.scale**2, slack=pairs.narrower_half + 0.25
    )
    nearer = over(-pairs.onward, lead, slack=lead - 0.1) & in_line
    return (
        (nearer | _off_long_side(things.boxes).only(things.have(Trait.FRONTED) | things.stand_on("wall")))
        & below(forward[:, None], forward, slack=0.5)
        & below(pairs.gap, 1.8, slack=0.7)
        & below(pairs.vertical_gap, 0.4, slack=1.5)
    ).only(things.unstacked)


@relation("behind", "behind", "beyond", inverse="in-front-of")
def _behind(things: Arrangement) -> Fit:
    return things.fit("in-front-of").inverted


@relation("to-left-of", "to the left of", inverse="to-right-of")
def _to_left_of(things: Arrangement) -> Fit:
    pairs, across = things.pairs, things.boxes.center[:, 0]
    return (
        over(-pairs.rightward, 0.6 * pairs.wider_half, slack=0.3 * pairs.wider_half)
        & below(across[:, None], across, slack=0.5)
        & below(np.abs(pairs.onward), 1.0 + pairs.half_depth + pairs.half_depth.T, slack=1)
        & below(pairs.gap, 1.1, slack=0.9)
        & below(pairs.vertical_gap, 0.3, slack=1.5)
    ).only(things.unstacked)


@relation("to-right-of", "to the right of", inverse="to-left-of")
def _to_right_of(things: Arrangement) -> Fit:
    return things.fit("to-left-of").inverted


@relation("around", "around", "surrounding", weight=15, clear_margin=0.01, stacked=True)
def _around(things: Arrangement) -> Fit:
    """A description says it of a ring of seats. A question means whatever is next to the target."""
    beside, spots = things.fit("next-to"), centers(things.boxes)
    ring = np.zeros(beside.margin.shape, bool)
    for target in np.flatnonzero(things.have(Trait.TABLETOP)):
        for seat in ("chair", "stool"):
            group = np.flatnonzero((beside.margin[:, target] > 0) & things.are(seat))
            if len(group) >= _FEWEST_AROUND:
                angles = np.sort(np.angle(spots[group] - spots[target]))
                ring[group, target] = np.diff(angles, append=angles[0] + 2 * np.pi).max() < _WIDEST_OPENING
    return beside.only(ring, otherwise=1)


@relation("in", "in", "within", weight=0)
def _in(things: Arrangement) -> Fit:
    pairs, area = things.pairs, things.boxes.footprint_area
    within = over(pairs.inset, 0, slack=0.05) & below(pairs.vertical_gap, 0, slack=0)
    on = things.fit("on-top-of")
    return (
        things.fit("inside") | within.only(area[:, None] < area) | on.only(on.strictly).only(False, _UNLIKELY)
    )


def between(boxes: Boxes, first: Array, second: Array) -> Fit:
    """What lies between one of the objects in the mask `first` and one in `second`, seen from above."""
    spots, level = centers(boxes), boxes.center[:, 2]
    start, span = spots[first][:, None], spots[second] - spots[first][:, None]
    length = np.abs(span)
    along = (spots[:, None, None] - start) * span.conj() / np.maximum(length, 1e-6)
    aside = np.abs(along.imag) - boxes.size[:, :2].max(axis=1)[:, None, None] / 2
    abreast = np.abs(level[:, None] - level[first]) < (boxes.height[:, None] + boxes.height[first]) / 2
    fit = below(aside, 0.15, slack=0.45).only(np.abs(along.real - length / 2) < 0.35 * length)
    fit = fit.only(abreast[..., None], _UNLIKELY)
    return Fit(fit.margin.max(axis=(1, 2), initial=-1), fit.degree.max(axis=(1, 2), initial=0))


def _off_long_side(boxes: Boxes) -> Fit:
    """Off that long side of the target which the camera sees, and which people take for its front."""
    spots, sides = centers(boxes), boxes.size[:, :2]
    to_own = np.exp(-1j * boxes.yaw) * np.where(sides[:, 0] >= sides[:, 1], 1, 1j)
    offset = (spots[:, None] - spots) * to_own
    outward = offset.imag * np.sign((-spots * to_own).imag)
    abreast = below(np.abs(offset.real), sides.max(axis=1) / 2, slack=0.1)
    return over(outward, sides.min(axis=1) / 2, slack=0) & abreast
