"""Which relations and places hold, as people mean them in questions.

A link holds `strictly` by the scene graph's own rules. It holds `loosely` if a person could accept it: the
rules choose what is worth saying, whereas "what is left of the bed?" admits anything over on that side.
"""

from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.graph import labels as kinds
from scene_describer.graph.measurements import Pairs, from_walls, ranges
from scene_describer.graph.positions import POSITIONS
from scene_describer.graph.scene_graph import SceneGraph


@dataclass(frozen=True, eq=False)
class Link:
    """Booleans by object for a place, and by (source, target) for a relation."""

    strictly: Array
    loosely: Array

    def towards(self, targets: Array) -> "Link":
        """By source, for a relation to any of these."""
        return Link(self.strictly[:, targets].sum(axis=1) > 0, self.loosely[:, targets].sum(axis=1) > 0)


def relation_links(boxes: Array, pairs: Pairs, margins: dict[str, Array]) -> dict[str, Link]:
    higher = boxes[:, 2:3] - boxes[:, 2]
    smaller = (boxes[:, 3] * boxes[:, 4])[:, None] < boxes[:, 3] * boxes[:, 4]
    apart = pairs.apart
    across = np.abs(pairs.rightward) - pairs.half_width - pairs.half_width.T
    on = margins["on-top-of"] > 0
    unstacked = ~(on | on.T)
    inside = smaller & (pairs.inset > -0.05) & (pairs.vertical_gap < 0)
    resting = smaller & (pairs.inset > -0.15) & (pairs.rise < 0.25) & (higher > 0)
    over = (higher > 0.15) & (pairs.gap < 0.6) & (across < 0.1)
    left = (
        (pairs.rightward < -0.3 * np.maximum(pairs.half_width, pairs.half_width.T)) & (apart < 2) & unstacked
    )
    front = (pairs.onward < -0.1) & (across < 0.4) & (apart < 2.5) & unstacked
    loose = {
        "on-top-of": resting | (inside & (higher > -0.2)),
        "above": over,
        "under": over.T | (inside & (higher < 0)),
        "to-left-of": left,
        "to-right-of": left.T,
        "in-front-of": front,
        "behind": front.T,
        "next-to": (apart < 0.8) & unstacked,
        "near": apart < 1.2,
        "around": (apart < 0.8) & unstacked,
    }
    strict = {name: margins[name] > 0 for name in loose}
    strict["around"] = strict["around"] | strict["next-to"]
    # What is under a lamp is its table, and not also the bed beside that.
    carried = on.any(axis=1)
    strict["under"] = on.T | (strict["under"] & ~carried)
    strict["in"], loose["in"] = inside & (pairs.inset > 0), inside | on
    other = ~np.eye(len(boxes), dtype=bool)
    return {name: Link(strict[name] & other, (strict[name] | loose[name]) & other) for name in loose}


def between_link(boxes: Array, first: Array, second: Array) -> Link:
    """What lies between one of the objects `first` and another of `second`, seen from above."""
    centres = boxes[:, 0] + 1j * boxes[:, 1]
    start, span = centres[first][:, None], centres[second] - centres[first][:, None]
    length = np.abs(span)
    along = (centres[:, None, None] - start) * span.conj() / np.maximum(length, 1e-6)
    within = (along.real > 0.15 * length) & (along.real < 0.85 * length)
    aside = np.abs(along.imag) - boxes[:, 3:5].max(axis=1)[:, None, None] / 2
    level = np.abs(boxes[:, 2, None] - boxes[first, 2]) < (boxes[:, 5, None] + boxes[first, 5]) / 2
    return Link(
        (within & (aside < 0.15) & level[..., None]).any(axis=(1, 2)),
        (within & (aside < 0.6)).any(axis=(1, 2)),
    )


def wall_gaps(graph: SceneGraph, boxes: Array) -> Array:
    """From each box to the nearest wall that was found; infinite if there is none."""
    return np.abs(from_walls(boxes, graph.scene)).min(axis=(1, 2), initial=np.inf)


def heights(graph: SceneGraph, boxes: Array) -> Array:
    """Of each box's underside above the floor. Without a floor, the lowest box is taken to stand on it."""
    bottoms = boxes[:, 2] - boxes[:, 5] / 2
    camera_height = graph.scene.camera_height
    return bottoms + (max(-bottoms.min(initial=0), 1.0) if camera_height is None else camera_height)


def place_links(graph: SceneGraph, boxes: Array, supported: Array) -> dict[str, Link]:
    """`supported` marks the objects that are on top of another."""
    objects = graph.scene.objects
    wall, height, distance = wall_gaps(graph, boxes), heights(graph, boxes), ranges(boxes)
    hung = np.array([one.label in kinds.ON_WALLS for one in objects], bool) & ~supported
    overhead = np.array([one.label in kinds.OVERHEAD for one in objects], bool)
    raised, top = (height > 0.5) & ~supported, height + boxes[:, 5]
    side = boxes[:, 0] / np.maximum(np.hypot(boxes[:, 0], boxes[:, 1]), 1e-6)
    strict = {
        **{
            name: np.array([name in graph.positions.get(one.id, ()) for one in objects], bool)
            for name in POSITIONS
        },
        "on-wall": raised & (hung | (wall < 0.15)),
        "by-wall": hung | (wall < 0.3),
        "on-floor": (height < 0.15) & ~hung & ~supported,
        "on-ceiling": raised & (top > 2) & (overhead | ((wall > 0.5) & ~hung & (height > 1.8))),
        "close-to-camera": distance < 1.5,
        "behind-camera": boxes[:, 1] < -np.abs(boxes[:, 0]),
    }
    loose = {
        "left-of-room": side < -0.05,
        "right-of-room": side > 0.05,
        "front-of-camera": (np.abs(side) < 0.3) & (boxes[:, 1] > 0),
        "center-of-room": (np.abs(side) < 0.25) & ~hung,
        "corner-of-room": wall < 0.4,
        "far-away-from-camera": distance > 2.5,
        "on-wall": hung | (raised & (wall < 0.4)),
        "by-wall": wall < 0.7,
        "on-floor": (height < 0.3) & ~hung,
        "on-ceiling": raised & (top > 2) & (overhead | ~hung),
        "close-to-camera": distance < 2.2,
        "behind-camera": boxes[:, 1] < 0,
    }
    return {name: Link(strict[name], strict[name] | loose[name]) for name in strict}
