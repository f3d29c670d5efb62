"""The map of one place: its keyframes, rooms, free space and objects, and how a view adds to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.poses import separation, transform
from scene_describer.mapping.association import associate, coverage
from scene_describer.mapping.changes import ChangeFinder, Event, note_place
from scene_describer.mapping.keyframe import Keyframe, Probe
from scene_describer.mapping.merging import duplicates, note_sameness, overshadow
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.occupancy import Occupancy
from scene_describer.mapping.rooms import Rooms
from scene_describer.mapping.surfaces import largest_size
from scene_describer.mapping.track import Track, agree
from scene_describer.mapping.views import Fix, Views

MAX_TRACKS = 2500
_EARLIER_VIEWS = 4
_UNCLAIMED = 0.25  # What a view counts against a point that it leaves out of every region.
_IN_PLAIN_VIEW = 0.5  # The share of its surface at which the parser should have found an object.
GLIMPSE = 0.4  # The least confidence for which a thing that was seen once is kept.
_UNCONFIRMED_LIFE = 3.0  # Seconds that any other waits for a second observation.
_DISCREDITED = 0.2  # The confidence under which what was never sure is dropped.
_PERSON_LIFE = 60.0  # Seconds out of sight, after which a person may be anywhere.
_STALE_SPACE = 0.12  # Metres by which keyframes may have moved before the free space is gathered anew.


@dataclass(eq=False)
class Memory:
    tracks: list[Track] = field(default_factory=list)
    departed: list[Track] = field(default_factory=list)
    views: Views = field(default_factory=Views)
    rooms: Rooms = field(default_factory=Rooms)
    occupancy: Occupancy = field(default_factory=Occupancy)
    origin: Array | None = field(default=None, init=False)
    """The pose in this map of the fixed frame that our own odometry reports in."""
    _space_error: float = field(default=0.0, init=False)

    def add_view(self, view: Keyframe, fix: Fix, camera_height: float | None) -> Array:
        """Gives the view's pose. If it closes a loop, all that hangs on the keyframes moves with them."""
        pose, moved = self.views.add(view, fix)
        if moved:
            self._follow_keyframes(moved)
        if self._space_error > _STALE_SPACE:
            self.occupancy, self._space_error = Occupancy.of(self.views.keyframes, self.occupancy.floor), 0.0
        self.occupancy.add(replace(view, pose=pose), camera_height)
        return pose

    def absorb(self, other: "Memory", shift: Array, same_room: bool) -> None:
        """Takes over a later map, which `shift` lays on this one."""
        rooms = self.rooms.absorb(other.rooms, shift, same_room)
        self.views.absorb(other.views, shift, rooms)
        for track in other.tracks:
            track.shift(shift)
            track.room = rooms.get(track.room, self.rooms.current.id)
        self.tracks += other.tracks
        self._merge(other.tracks, self.tracks)
        self._space_error = np.inf

    def observe(
        self, view: Keyframe, observations: Sequence[Observation], identities: Iterator[int]
    ) -> tuple[dict[Track, Observation], list[Event]]:
        """Take in one view. Gives the tracks that were observed in it, and what changed."""
        now, probes = view.time, in_sight(self.tracks, view)
        for track, probe in probes.items():
            note_place(track, probe, now)
        near, (covered, outlined) = list(probes), coverage(list(probes.values()), observations)
        owners = associate(near, observations, covered)
        _discount_strays(probes, observations, owners)
        found, rivalled = set(owners.values()), set()
        for track, own, within in zip(near, covered, outlined, strict=True):
            if track in found:
                continue
            alike = _alike_over(track, observations, within)
            if not alike.any() and probes[track].solid > _IN_PLAIN_VIEW:
                track.record_miss(_range(track, view))
            elif alike.any() and not (own[alike] > 0.5).any() and not track.is_person:
                rivalled.add(track)
                if probes[track].emptiness < 0.5:
                    track.record_rival()
        owners |= self._fuse(view, observations, owners, identities)
        note_sameness(near, covered, observations, owners)
        observed = {owners[observation]: observation for observation in observations}
        for duplicate, keeper in self._merge(list(observed), list(dict.fromkeys([*near, *observed]))).items():
            if rivals := [observed.pop(one) for one in (keeper, duplicate) if one in observed]:
                observed[keeper] = max(rivals, key=lambda one: one.weight * len(one.surface.points))

        finder = ChangeFinder(self.tracks, self.departed, self.views.keyframes, view)
        emptied = [one for one in near if probes[one].conclusive and one.empty_frames and one not in rivalled]
        events = [*finder.arrivals(observed), *finder.departures(emptied)]
        self._forget(now)
        kept = set(self.tracks)
        overshadow([track for track in dict.fromkeys([*near, *observed]) if track in kept])
        return {track: observation for track, observation in observed.items() if track in kept}, events

    def _fuse(
        self,
        view: Keyframe,
        observations: Sequence[Observation],
        owners: Mapping[Observation, Track],
        identities: Iterator[int],
    ) -> dict[Observation, Track]:
        """Gives the tracks that it starts for observations without an owner."""
        newcomers = {}
        for observation in observations:
            if track := owners.get(observation):
                if observation.range <= track.nearest or track.is_person:  # And not through a door.
                    track.room = view.room
                track.fuse(observation, view.time)
            else:
                newcomers[observation] = Track.start(next(identities), observation, view.time)
                newcomers[observation].room = view.room
        self.tracks += newcomers.values()
        likely = [one for one in newcomers.values() if one.confidence >= GLIMPSE and not one.is_person]
        self._count_earlier_misses(likely, view)
        return newcomers

    def _count_earlier_misses(self, newcomers: Sequence[Track], view: Keyframe) -> None:
        """What earlier views showed as well, and yet had no object at, is more likely an error."""
        earlier = [kept for kept in self.views.keyframes if kept.time < view.time] if newcomers else []
        for kept in sorted(earlier, key=lambda kept: separation(kept.pose, view.pose))[:_EARLIER_VIEWS]:
            for track in newcomers:
                if kept.probe(track.points).solid > _IN_PLAIN_VIEW:
                    track.record_miss(_range(track, kept))

    def _merge(self, changed: Sequence[Track], among: Sequence[Track]) -> dict[Track, Track]:
        """Gives the track that has taken over each one that is no more."""
        keepers = {}
        for keeper, duplicate in duplicates(changed, among):
            keeper.absorb(duplicate)
            keepers[duplicate] = keeper
        if keepers:
            self.tracks = [track for track in self.tracks if track not in keepers]
        return keepers

    def _follow_keyframes(self, moved: Sequence[tuple[Keyframe, Array]]) -> None:
        """Each object moves as the keyframe does that showed it when it was first seen."""
        tracks = [*self.tracks, *self.departed]
        boxes, born = Boxes.stacked([track.box for track in tracks]), [track.first_seen for track in tracks]
        lags = [np.abs(view.time - np.array(born)) + 1e6 * ~view.may_show(boxes) for view, _ in moved]
        shifts = [moved[index][1] for index in np.argmin(lags, axis=0)]
        for track, shift in zip(tracks, shifts, strict=True):
            track.shift(shift)
        if self.origin is not None:
            self.origin = moved[0][1] @ self.origin
        targets = [(shift, transform(view.pose, np.array([0, 0, 2.0]))) for view, shift in moved]
        self._space_error += max(np.linalg.norm(transform(shift, one) - one) for shift, one in targets)

    def _forget(self, now: float) -> None:
        def worth_keeping(track: Track) -> bool:
            unseen = now - track.last_seen
            if track.is_person:
                return unseen <= (_PERSON_LIFE if track.confirmed else _UNCONFIRMED_LIFE)
            least = _DISCREDITED if track.confirmed else GLIMPSE
            return track.notable or unseen <= _UNCONFIRMED_LIFE or track.best_confidence >= least

        self.tracks = list(filter(worth_keeping, self.tracks))
        if len(self.tracks) > MAX_TRACKS:
            ranked = sorted(
                self.tracks, key=lambda track: (track.last_seen == now, track.notable, track.last_seen)
            )
            self.tracks = ranked[-MAX_TRACKS:]


def in_sight(tracks: Sequence[Track], view: Keyframe) -> dict[Track, Probe]:
    shown = list(compress(tracks, view.may_show(Boxes.stacked([track.box for track in tracks]))))
    return dict(zip(shown, view.probe_each([track.points for track in shown]), strict=True))


def _discount_strays(
    probes: Mapping[Track, Probe], observations: Sequence[Observation], owners: Mapping[Observation, Track]
) -> None:
    """Counts a view against the points of an observed track that it shows empty, or outside its region."""
    if not owners:
        return
    claims = np.max([one.pixels * np.float32(one.confidence) for one in observations], axis=0)
    for observation, track in owners.items():
        probe = probes[track]
        outside = probe.is_solid & ~observation.pixels[probe.rows, probe.columns]
        against = np.maximum(claims[probe.rows, probe.columns], _UNCLAIMED) * observation.confidence
        if largest_size(track.kind)[0] == np.inf:  # The parser often finds only a part of a long thing.
            against *= _UNCLAIMED
        track.surface = track.surface.discounted(
            probe.indices, np.where(probe.is_empty, 1.0, outside * against)
        )


def _alike_over(track: Track, observations: Sequence[Observation], outlined: Array) -> Array:
    """Which observations are of its kind, and have most of it inside their outline."""
    pairs = zip(observations, outlined > 0.5, strict=True)
    return np.array(
        [over and one.confidence > 0.3 and agree(one.source.label, track.label) for one, over in pairs], bool
    )


def _range(track: Track, view: Keyframe) -> float:
    return float(np.linalg.norm(track.box.center - view.pose[:3, 3]))
