"""Finds the tracks that are one object: by what the views made of them, and by the room that they take."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import compress

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import ROOT, Trait, kind_of
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.mapping.association import is_part, overlaps
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.surfaces import bounds, largest_size
from scene_describer.mapping.track import Track, agree

_COVERED, _UNCOVERED = 0.55, 0.25  # Shares of a track's visible surface that lie in another's region.
_MAX_SAMENESS = 6  # Views, either way, so that later ones can still change the verdict.
_MIN_SAMENESS = 2
_TELLING = 0.35  # The confidence under which a region's outline says nothing.
_MAX_NEIGHBOURS = 40
_PADDING = 0.1  # Metres. Things that are further apart are no neighbours.
_SHARED_ROOM = 0.15  # A share of the smaller box.
_SHARED_ROOM_IN_A_ROW = 0.38  # The boxes of chairs in a row overlap.
_SIDE_BY_SIDE = 0.6  # Of their kind's usual length, between two centres.
_NEAR, _FAR_ERROR = 2.5, 0.15  # Metres of range, and the error of a place for each metre beyond.
_NESTED = 0.7  # The share of one box's volume that is in the other.
_MAX_SPREAD = 1.6  # Times the two footprints. A box around a bent run would cover open floor.


def note_sameness(
    tracks: Sequence[Track],
    covered: Array,
    observations: Sequence[Observation],
    owners: Mapping[Observation, Track],
) -> None:
    """Counts this view for each two neighbours that it shows as one region, and against those it divides."""
    telling = [one.confidence >= _TELLING for one in observations]
    owning = [owners[observation] for observation in observations]
    found = set(compress(owning, telling))
    boxes, others = (
        Boxes.stacked([track.box for track in group]).grown(_PADDING) for group in (tracks, owning)
    )
    apart = (covered < _UNCOVERED) & np.array([track in found for track in tracks], bool)[:, None]
    steps = ((covered > _COVERED) - 0.5 * apart) * (overlaps(boxes, others)[1] > 0) * telling
    for row, column in np.argwhere(steps):
        if (other := tracks[row]) is not (owner := owning[column]):
            total = max(
                -_MAX_SAMENESS, min(owner.sameness.get(other.id, 0) + steps[row, column], _MAX_SAMENESS)
            )
            owner.sameness[other.id] = other.sameness[owner.id] = float(total)
    for track in tracks:
        if len(track.sameness) > 2 * _MAX_NEIGHBOURS:
            track.sameness = dict(
                nlargest(_MAX_NEIGHBOURS, track.sameness.items(), lambda pair: abs(pair[1]))
            )


def duplicates(changed: Sequence[Track], tracks: Sequence[Track]) -> Iterator[tuple[Track, Track]]:
    """Pairs that are one object, with one of `changed` in each, and the one that is to keep its id first.

    The second of a pair is not given again.
    """
    boxes, others = (Boxes.stacked([track.box for track in group]) for group in (changed, tracks))
    (of_union, of_smaller), absorbed = overlaps(boxes, others), set[Track]()
    people = np.outer([one.is_person for one in changed], [one.is_person for one in tracks])
    for row, column in np.argwhere((of_smaller > 0) | people.astype(bool)):
        pair = changed[row], tracks[column]
        open_question = pair[0] is not pair[1] and absorbed.isdisjoint(pair)
        if open_question and _are_one(*pair, of_union[row, column], of_smaller[row, column]):
            keeper, duplicate = sorted(pair, key=_standing, reverse=True)
            absorbed.add(duplicate)
            yield keeper, duplicate


def overshadow(tracks: Sequence[Track]) -> None:
    """Marks each of these that takes the room of a better known one, and so is probably a piece of it.

    That is less than proof, so it keeps its own track, and may come out of the shadow again.
    """
    sure = sorted(
        (track for track in tracks if track.best_confidence >= SURE_OBJECT and not track.is_person),
        key=lambda track: -track.evidence,
    )
    boxes = Boxes.stacked([_room_taken(track) for track in sure])
    of_union, of_smaller = overlaps(boxes, boxes)
    for track in tracks:
        track.overshadowed = False
    for weaker, stronger in np.argwhere(np.tril(of_smaller > _SHARED_ROOM, -1)):
        track, other = sure[weaker], sure[stronger]
        replaced = other.empty_frames and track.first_seen > other.in_place
        if not (track.overshadowed or track.arrived or other.overshadowed or replaced):
            track.overshadowed = _is_piece_of(
                track, other, of_union[weaker, stronger], of_smaller[weaker, stronger]
            )


def _room_taken(track: Track) -> Boxes:
    """The parser finds a plant's fronds, a lamp's shade and foot, or a tall pot's rim and base, apart."""
    box = track.box.grown(_FAR_ERROR * max(0.0, track.nearest - _NEAR))
    return box.grown((0.1, 0.1, 0.8)) if track.kind.is_a("plant", "lamp", "plant pot") else box


def _is_piece_of(track: Track, other: Track, of_union: float, of_smaller: float) -> bool:
    if track.own_name and track.own_name == other.own_name and _make_one_of_that_name(track, other):
        return True
    sameness = track.sameness.get(other.id, 0)
    if agree(track.label, other.label) and track.name != ROOT:
        if track.kind.has(Trait.UNCOUNTED) or track.kind.has(Trait.ONE_PIECE):  # A run is several cuboids.
            return of_smaller > _NESTED
        in_a_row = sameness <= -_MIN_SAMENESS or _stand_apart(track, other)
        return of_smaller > _SHARED_ROOM_IN_A_ROW or not in_a_row
    if other.kind.has(Trait.FURNISHING) or other.kind.has(Trait.CLUTTER):
        return of_union > 0.4
    inside = sameness > 0 or (of_smaller > _NESTED and not other.kind.has(Trait.OPEN))
    return of_union > 0.3 or (track.name == ROOT and inside)


def _make_one_of_that_name(track: Track, other: Track) -> bool:
    """Whether one is over the other, and both are no higher than one such thing: a machine and its tray."""
    kind, boxes = kind_of(track.own_name), Boxes.stacked([track.box, other.box])
    if kind.size is None:
        return False
    gap = np.hypot(*(track.box.center - other.box.center)[:2])
    height = boxes.top.max() - boxes.bottom.min()
    return bool(gap < min(kind.size[:2]) / 2 and height < largest_size(kind)[1] < np.inf)


def _stand_apart(track: Track, other: Track) -> bool:
    """Whether two of their kind fit there side by side, and both were seen from near enough to tell."""
    if track.kind.size is None or largest_size(track.kind)[0] == np.inf:
        return False
    error = _FAR_ERROR * max(0.0, track.nearest - _NEAR, other.nearest - _NEAR)
    gap = float(np.hypot(*(track.box.center - other.box.center)[:2]))
    return gap - error > _SIDE_BY_SIDE * max(track.kind.size[:2])


def _standing(track: Track) -> tuple[bool, float, float]:
    """A name may have been taught, and a listener may know the id of the elder."""
    return track.notable, -track.first_seen if track.notable else track.weight, track.best_confidence


def _are_one(first: Track, second: Track, of_union: float, of_smaller: float) -> bool:
    if first.is_person or second.is_person:
        return first.is_person and second.is_person and is_part(first, second)
    if not (first.may_be_seen and second.may_be_seen):
        return False
    sameness, alike = first.sameness.get(second.id, 0), agree(first.label, second.label)
    if not (first.confirmed or second.confirmed) or (sameness < 1 and not alike):
        return False
    small, large = sorted((first, second), key=lambda track: float(track.box.diagonal))
    if not alike:
        # A mug is in its table's region whenever it is missed, and is still no part of it.
        peers = small.box.diagonal > 0.6 * large.box.diagonal and of_union > 0.25
        piece = ROOT in (small.name, large.name) and not large.kind.has(Trait.FURNISHING)
        return (peers or (piece and sameness >= _MIN_SAMENESS)) and _share_surface(small, large)
    # Two things of one kind cannot take the same room, however often the parser divides them.
    nested = small.name != ROOT and (of_union > 0.5 or of_smaller > _NESTED)
    joined = sameness >= _MIN_SAMENESS or (
        sameness > -_MIN_SAMENESS and of_smaller > 0.3 and _share_surface(small, large)
    )
    return (nested or joined) and _fit_in_one_box(small, large)


def _share_surface(small: Track, large: Track) -> bool:
    return large.surface.share_on(small.surface.core) > _COVERED


def _fit_in_one_box(small: Track, large: Track) -> bool:
    points = np.concatenate([small.surface.core, large.surface.core])
    if not len(points):
        return True
    sides = np.ptp(bounds(points, large.box), axis=0)[:2]
    areas = [track.box.grown(0.2).footprint_area for track in (small, large)]
    # A nameless thing has no usual size, and one of odd size may be as large as its views agree that it is.
    length = max(
        largest_size(large.kind)[0], 0 if small.weight > large.weight else large.mean_box.size[:2].max()
    )
    return bool(sides.max() < length and (sides + 0.2).prod() < _MAX_SPREAD * sum(areas))
