"""Measurements of the candidates for a phrase: each by itself, and each against a landmark."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.graph.measurements import centers
from scene_describer.graph.relations import between
from scene_describer.language.dialogue.finding.clauses import Phrase
from scene_describer.language.dialogue.situation import Situation, color_of

OWN_FEATURES, PAIR_FEATURES = 40, 28
NTH_IN_ROW = 36
"""The own feature that marks the nth from the end that is named."""

_LIGHTNESS = {
    "black": -1.0,
    "brown": -0.4,
    "blue": -0.3,
    "purple": -0.3,
    "beige": 0.6,
    "yellow": 0.6,
    "white": 1.0,
}
_NEIGHBOURING_COLORS = (
    {"black", "gray"},
    {"gray", "white", "beige"},
    {"beige", "brown", "yellow", "orange"},
    {"brown", "red", "orange", "pink"},
    {"blue", "purple", "green"},
)


def own_features(situation: Situation, rows: Array, phrase: Phrase, heading: complex) -> Array:
    """(candidates, OWN_FEATURES). `heading` is the unit direction in which the speaker looks."""
    boxes, everywhere = situation.boxes[rows], centers(situation.boxes)
    spots = everywhere[rows] - everywhere[rows].mean()
    seen = spots / heading
    # People face a row of things squarely, wherever they stand.
    along_row = np.exp(0.5j * np.angle((spots**2).sum()))
    along_row *= 1 if (along_row / heading).imag < 0 else -1
    rightward, in_row = -seen.imag, (spots / along_row).real
    sides, elevation = np.sort(boxes.size[:, :2], axis=1) + 0.02, situation.placement.elevations[rows]
    to_sides = _to_room_sides(situation)[rows]
    neighbour = np.where(np.eye(len(rows), dtype=bool), 5, situation.pairs.apart[np.ix_(rows, rows)]).min(
        axis=1
    )
    colors = [color_of(situation.objects[row]) for row in rows]
    alike = set().union(*(group for group in _NEIGHBOURING_COLORS if group & phrase.colors))
    load = situation.relations["on-top-of"].degree[:, rows].sum(axis=0)
    return np.column_stack(
        [
            *_ranked(rightward, 0.5),
            *_ranked(in_row, 0.5),
            *_ranked(seen.real, 0.5),
            *_ranked(np.abs(spots), 0.3),
            *_ranked(np.log(sides.prod(axis=1) * (boxes.height + 0.02)), 0.5),
            *_ranked(elevation + boxes.height / 2, 0.2),
            *(
                _spread(np.log(size), 0.3)
                for size in (sides[:, 1], boxes.height + 0.02, boxes.size.max(axis=1) + 0.02)
            ),
            _spread(np.log(sides[:, 1] / sides[:, 0]), 0.3),
            _spread(situation.ranges[rows], 1),
            *_ranked(np.hypot(*to_sides.T), 0.7),
            _spread(to_sides.min(axis=1), 0.4),
            np.exp(-to_sides.min(axis=1) / 0.2),
            np.exp(-elevation.clip(0) / 0.15),
            *_ranked(np.log(neighbour + 0.2), 0.7),
            _spread(np.log1p(load), 0.7),
            [color in phrase.colors for color in colors],
            [color in alike for color in colors],
            [_LIGHTNESS.get(color, 0) for color in colors],
            *_ordinal(phrase, in_row),
            np.abs(_ranks(in_row) - (len(rows) - 1) / 2) < 0.6,
            _ranks(np.abs(everywhere[rows])) == phrase.ordinal,
        ]
    )


def pair_features(
    situation: Situation,
    rows: Array,
    landmarks: Array,
    others: Array,
    phrase: Phrase,
    heading: complex | None,
) -> Array:
    """(candidates, PAIR_FEATURES), against the nearest of the mask `landmarks`. `others` ends a "between"."""
    pairs, boxes, spots = situation.pairs, situation.boxes, centers(situation.boxes)
    columns = np.flatnonzero(landmarks)
    itself = rows[:, None] == columns
    straight = np.abs(spots[rows, None] - spots[columns])
    nearest = columns[(pairs.apart[np.ix_(rows, columns)] + straight / 4 + 99 * itself).argmin(axis=1)]
    apart, offset = pairs.apart[rows, nearest], spots[rows] - spots[nearest]
    fronts = facing_direction(situation, nearest)
    faced, seen = offset / fronts, offset / (heading or _unit(spots[nearest] + spots[rows]))
    half_width = boxes.size[nearest, :2].max(axis=1) / 2 + 0.1
    abreast, close = np.exp(-((faced.imag / half_width) ** 2) / 2), np.exp(-apart)
    overlapping = np.exp(-pairs.gap[rows, nearest].clip(0) / 0.2)
    higher = np.tanh(4 * (boxes.center[rows, 2] - boxes.center[nearest, 2]))
    on, above = situation.relations["on-top-of"].degree, situation.relations["above"].degree
    features = np.column_stack(
        [
            *_ranked(apart + np.abs(offset) / 4, 0.7),
            _spread(np.log(np.abs(offset) + 0.2), 0.5),
            np.exp(-apart / 0.25),
            close,
            _spread(straight.mean(axis=1), 1),
            *(degree[np.ix_(rows, columns)].max(axis=1) for degree in (on, on.T, above, above.T)),
            overlapping * higher.clip(0),
            overlapping * higher.clip(max=0),
            higher,
            *(np.tanh(3 * view.imag) * weight for view in (faced, seen) for weight in (1, close)),
            abreast * np.tanh(3 * faced.real),
            abreast * close,
            abreast * (faced.real < -1),
            close * np.tanh(3 * seen.real),
            np.exp(-np.abs(faced.real) / 0.4),
            between(boxes, landmarks, others).degree[rows] if others.any() else np.zeros(len(rows)),
            _betweenness(spots, rows, columns, np.flatnonzero(others)),
            _ranks(np.abs(offset)) == phrase.ordinal,
            np.log1p((pairs.apart[np.ix_(rows, columns)] < 0.3).sum(axis=1)),
            landmarks[rows],
        ]
    )
    return np.where(itself.all(axis=1)[:, None] & (np.arange(PAIR_FEATURES) < PAIR_FEATURES - 1), 0, features)


def facing_direction(situation: Situation, rows: Array) -> Array:
    """How one looks at each object: squarely at the long side that is towards the camera, if it has one."""
    boxes = situation.boxes[rows]
    towards, (length, width) = _unit(centers(boxes)), boxes.size[:, :2].T
    normal = np.exp(1j * boxes.yaw) * np.where(length > width, 1j, 1)
    normal *= np.where((normal / towards).real < 0, -1, 1)
    return np.where(np.maximum(length, width) > 1.4 * np.minimum(length, width), normal, towards)


def _unit(vectors: Array) -> Array:
    return np.exp(1j * np.angle(vectors))


def _to_room_sides(situation: Situation) -> Array:
    """(objects, 2): how far inside the outline of all objects each is, along and across the room."""
    boxes = situation.boxes
    turn = np.angle((np.exp(4j * boxes.yaw) * boxes.footprint_area).sum()) / 4
    corners = situation.footprints * np.exp(-1j * turn)
    return np.column_stack(
        [
            np.minimum(axis.min(axis=1) - axis.min(), axis.max() - axis.max(axis=1))
            for axis in (corners.real, corners.imag)
        ]
    )


def _betweenness(spots: Array, rows: Array, first: Array, second: Array) -> Array:
    """Up to 1 where the two ends lie in opposite directions, and close by."""
    one, other = spots[first] - spots[rows, None], spots[second] - spots[rows, None]
    opposed = (
        -(_unit(one)[:, :, None] / _unit(other)[:, None]).real
        * (one != 0)[:, :, None]
        * (other != 0)[:, None]
    )
    return (opposed * np.exp(-(np.abs(one)[:, :, None] + np.abs(other)[:, None]) / 6)).max(
        axis=(1, 2), initial=0
    )


def _ordinal(phrase: Phrase, in_row: Array) -> tuple[Array, Array]:
    """Whether each is the nth from the end that is named, and from either end."""
    from_left, from_right = _ranks(in_row) == phrase.ordinal, _ranks(-in_row) == phrase.ordinal
    return from_right if phrase.from_right else from_left, from_left | from_right


def _ranks(values: Array) -> Array:
    return np.argsort(np.argsort(values, kind="stable"))


def _spread(values: Array, scale: float) -> Array:
    """From -1 to 1 about their mean. `scale` is a difference that people would notice."""
    return np.tanh((values - values.mean()) / (scale + values.std()))


def _ranked(values: Array, scale: float) -> tuple[Array, Array, Array]:
    """Their spread, and how nearly each is the least and the greatest."""
    tolerance = scale / 4
    return (
        _spread(values, scale),
        np.exp((values.min() - values) / tolerance),
        np.exp((values - values.max()) / tolerance),
    )
