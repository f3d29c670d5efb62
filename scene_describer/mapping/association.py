"""Decides which observation is which remembered object."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_of
from scene_describer.geometry.upright import beyond_sides, turned
from scene_describer.mapping.keyframe import Probe
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.surfaces import largest_size
from scene_describer.mapping.track import Track

_PADDING = 0.1
"""Metres. Makes flat and small boxes overlap in spite of a few centimetres of error."""
_MIN_AFFINITY = 0.25  # A share of volume: the usual IoU for two boxes of one object.
_MIN_SEEN_POINTS, _MIN_SEEN_SHARE = 4, 0.1
_MIN_COVERED = 0.15  # A share of a surface. Less may be a neighbour's outline that spills over.
_SAME_BOX = 0.5  # An IoU.
_PERSON_STRIDE = 1.5  # Metres that a person may walk between two parsed frames.
_PERSON_WIDTH = 0.4  # Metres.
_ESTABLISHED = 30  # Observations, beyond which a track gains no more standing.
_PART_REACH = 0.2  # Metres outside a box at which a part may still lie, as a chair's wheels do.
_HEIGHT_RATIO = 1.25  # By which two measurements of one height may differ.
_SIMULTANEOUS = 2.0  # Seconds between a going and a coming that make one move.


def overlaps(first: Boxes, second: Boxes) -> tuple[Array, Array]:
    """The volume that each two boxes share, as a part of their union and as a part of the smaller.

    The second is taken to be turned like the first: they nearly are, or are round, or of unsure heading.
    """
    first, second = (Boxes.from_array(boxes.to_array().reshape(-1, 7)) for boxes in (first, second))
    padding = np.minimum(np.minimum.outer(first.diagonal, second.diagonal) / 3, _PADDING)[..., None]
    across = np.abs(np.sin(np.subtract.outer(first.yaw, second.yaw))) > 0.5**0.5
    ours = first.size[:, None] + padding
    theirs = np.where(across[..., None], second.size[:, [1, 0, 2]], second.size) + padding
    offsets = np.abs(turned(second.center - first.center[:, None], -first.yaw))
    shared = np.clip((ours + theirs) / 2 - offsets, 0, np.minimum(ours, theirs)).prod(axis=-1)
    volumes = ours.prod(axis=-1), theirs.prod(axis=-1)
    return shared / (sum(volumes) - shared), shared / np.minimum(*volumes)


def coverage(probes: Sequence[Probe], observations: Sequence[Observation]) -> tuple[Array, Array]:
    """Two (tracks, observations) shares, which are NaN where too little of a track shows.

    The first is of its measured surface that is a region's own. The second is of all its unhidden points
    that lie in a region's outline, whatever the depth there.
    """
    shares = np.full((2, len(probes), len(observations)), np.nan)
    if shares.size:
        own = np.stack([observation.pixels for observation in observations], axis=-1)
        outlines = np.stack([observation.outline for observation in observations], axis=-1)
        for row, probe in enumerate(probes):
            for share, seen, regions in zip(
                shares, (probe.is_solid, ~probe.is_hidden), (own, outlines), strict=True
            ):
                if np.count_nonzero(seen) >= max(_MIN_SEEN_POINTS, _MIN_SEEN_SHARE * probe.count):
                    share[row] = regions[probe.rows[seen], probe.columns[seen]].mean(axis=0)
    return shares[0], shares[1]


def associate(
    tracks: Sequence[Track], observations: Sequence[Observation], covered: Array | None = None
) -> dict[Observation, Track]:
    """The best one-to-one matching, given their `coverage`. An observation that fits no track is left out."""
    scores = np.zeros((len(tracks), len(observations)))
    if scores.size:
        covered = np.full(scores.shape, np.nan) if covered is None else covered
        boxes, others = (Boxes.stacked([one.box for one in group]) for group in (tracks, observations))
        of_union, of_smaller = overlaps(boxes, others)
        people = np.outer(
            [one.is_person for one in tracks], [one.source.kind.is_person for one in observations]
        )
        for row, column in np.argwhere((of_smaller > _MIN_AFFINITY) | (covered > _MIN_COVERED) | people):
            if tracks[row].may_be_seen:
                shares = (float(matrix[row, column]) for matrix in (of_union, of_smaller, covered))
                scores[row, column] = _affinity(tracks[row], observations[column], *shares)
    rows, columns = linear_sum_assignment(scores, maximize=True)
    pairs = zip(rows, columns, strict=True)
    return {observations[column]: tracks[row] for row, column in pairs if scores[row, column]}


def is_part(track: Track, whole: Track) -> bool:
    """One thing may have been parsed as several: a chair and its wheels, a person and an arm."""
    if track.is_person and whole.is_person:
        # A desk or the image's edge cuts a person into pieces, but two people never stand so close.
        return bool(np.hypot(*(track.box.center - whole.box.center)[:2]) < _PERSON_WIDTH)
    inside = (beyond_sides(whole.box, track.points)[0] < _PART_REACH).all(axis=1)
    return bool(inside.sum() > 0.6 * len(inside) or overlaps(track.box, whole.box)[0].item() > 0.6)


def looks_alike(first: Track, second: Track) -> bool:
    """Whether the second could be the first, moved to another place."""
    if first.is_person or second.is_person:
        return first.is_person and second.is_person
    heights = [float(track.box.height) for track in (first, second)]
    if max(heights) > _HEIGHT_RATIO * min(heights) + 0.05:
        return False
    if first.own_name and second.own_name and not _are_related(first.own_name, second.own_name):
        return False
    # One thing going just as another of its height comes is a move, whatever the parser calls them.
    if abs(first.in_place - second.first_seen) < _SIMULTANEOUS:
        colors = [set(track.attributes) & set(track.color_votes) for track in (first, second)]
        return not all(colors) or bool(first.color_votes.keys() & second.color_votes.keys())
    same_kind = max(first.label_share(second.label), second.label_share(first.label)) > 0.3
    lengths = [float(track.box.diagonal) for track in (first, second)]
    return same_kind and first.color == second.color and max(lengths) < 1.5 * min(lengths)


def _are_related(first: str, second: str) -> bool:
    """A mug may be only a "cup" from its new angle."""
    kinds = kind_of(first), kind_of(second)
    return first == second or any(
        one.is_a(other.name) and not other.is_root for one, other in (kinds, kinds[::-1])
    )


def _affinity(
    track: Track, observation: Observation, of_union: float, of_smaller: float, covered: float
) -> float:
    if track.is_person != observation.source.kind.is_person:
        return 0.0
    if track.is_person:
        walked = float(np.linalg.norm(track.box.center - observation.box.center))
        affinity = of_union + 1 - walked / _PERSON_STRIDE
    else:
        # Under the same label, a part is as good as the whole. Under another, a pillow is not its bed.
        agreement = min(1.0, 2 * track.label_share(observation.source.label))
        if agreement < 0.1 and of_union < 0.1:
            return 0.0
        if covered > _MIN_COVERED:
            # Cuboids are guesses at the hidden part, whereas two views of one surface share its points.
            held = track.surface.share_on(observation.surface.points)
            of_union, of_smaller = max(of_union, covered * held), max(covered, held, of_union)
        elif covered <= _MIN_COVERED and of_union < _SAME_BOX:  # It is in view, and elsewhere in the image.
            of_smaller = track.surface.share_on(observation.surface.points)
            of_union = min(of_union, of_smaller)
        affinity = (1 - agreement) * 0.7 * of_union + agreement * (of_union + of_smaller) / 2
        length = max(largest_size(track.kind)[0], 1.2 * track.box.size[:2].max())
        if observation.box.size[:2].max() > length:  # Several in a row, as one region.
            return 0.0
    if affinity <= (0 if track.is_person else _MIN_AFFINITY):
        return 0.0
    standing = (
        (1 + track.notable)
        * (0.5 + track.best_confidence)
        * min(track.observation_count, _ESTABLISHED) ** 0.5
    )
    # Of several candidates, the surer observation and the surer, better-known track belong together.
    return (affinity + 0.5) * (0.1 + observation.source.confidence) ** 2 * standing
