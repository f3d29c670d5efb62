"""Decides which observation is which remembered object."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_of
from scene_describer.geometry.upright import beyond_sides, shared_volume
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.track import Track

_PADDING = 0.1
"""Metres. Makes flat and small boxes overlap in spite of a few centimetres of error."""
_MIN_AFFINITY = 0.25  # A share of volume: the usual IoU for two boxes of one object.
_PERSON_STRIDE = 1.5  # Metres that a person may walk between two parsed frames.
_PERSON_WIDTH = 0.4  # Metres.
_ESTABLISHED = 30  # Observations, beyond which a track gains no more standing.
_PART_REACH = 0.2  # Metres outside a box at which a part may still lie, as a chair's wheels do.
_HEIGHT_RATIO = 1.25  # By which two measurements of one height may differ.
_SIMULTANEOUS = 2.0  # Seconds between a going and a coming that make one move.


def overlap(first: Boxes, second: Boxes) -> tuple[float, float]:
    """The volume that two boxes share, as a part of their union and as a part of the smaller."""
    first, second = first.grown(_PADDING), second.grown(_PADDING)
    shared, volumes = shared_volume(first, second), (float(first.volume), float(second.volume))
    return shared / (sum(volumes) - shared), shared / min(volumes)


def associate(tracks: Sequence[Track], observations: Sequence[Observation]) -> dict[Observation, Track]:
    """The best one-to-one matching. An observation that fits no track is left out."""
    scores = np.zeros((len(tracks), len(observations)))
    if scores.size:
        boxes, others = (Boxes.stacked([one.box for one in group]) for group in (tracks, observations))
        reach = np.add.outer(boxes.diagonal, others.diagonal) / 2
        distances = np.linalg.norm(boxes.center[:, None] - others.center, axis=-1)
        for row, column in np.argwhere(distances < reach + 0.2):
            scores[row, column] = _affinity(tracks[row], observations[column])
    rows, columns = linear_sum_assignment(scores, maximize=True)
    pairs = zip(rows, columns, strict=True)
    return {observations[column]: tracks[row] for row, column in pairs if scores[row, column]}


def is_duplicate(track: Track, elder: Track) -> bool:
    of_union, of_smaller = overlap(track.box, elder.box)
    if track.is_person or elder.is_person:
        # A desk or the image's edge cuts a person into pieces, but two people never stand so close.
        gap = np.hypot(*(track.box.center - elder.box.center)[:2])
        return track.label == elder.label and bool(gap < _PERSON_WIDTH)
    return of_union > 0.6 or (
        track.label == elder.label and of_smaller > 0.7 and track.last_seen != elder.last_seen
    )


def is_part(track: Track, whole: Track) -> bool:
    """One thing may have been parsed as several: a chair and its wheels, a person and an arm."""
    if track.is_person and whole.is_person:
        return is_duplicate(track, whole)
    inside = (beyond_sides(whole.box, track.surface)[0] < _PART_REACH).all(axis=1)
    return inside.sum() > 0.6 * len(inside) or is_duplicate(track, whole)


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


def _affinity(track: Track, observation: Observation) -> float:
    if track.is_person != observation.source.kind.is_person:
        return 0.0
    of_union, of_smaller = overlap(track.box, observation.box)
    if track.is_person:
        walked = float(np.linalg.norm(track.box.center - observation.box.center))
        affinity = of_union + 1 - walked / _PERSON_STRIDE
    else:
        # Under the same label, a part is as good as the whole. Under another, a pillow is not its bed.
        agreement = min(1.0, 2 * track.label_share(observation.source.label))
        affinity = (1 - agreement) * 0.7 * of_union + agreement * (of_union + of_smaller) / 2
    if affinity <= (0 if track.is_person else _MIN_AFFINITY):
        return 0.0
    standing = (
        (1 + track.notable)
        * (0.5 + track.best_confidence)
        * min(track.observation_count, _ESTABLISHED) ** 0.5
    )
    # Of several candidates, the surer observation and the surer, better-known track belong together.
    return (affinity + 0.5) * (0.1 + observation.source.confidence) ** 2 * standing
