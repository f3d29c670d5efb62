"""The objects of one place, and the rules by which they appear, move and go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scene_describer.core.boxes import Boxes
from scene_describer.core.scene import ChangeKind
from scene_describer.mapping.association import associate, is_duplicate, is_part, looks_alike
from scene_describer.mapping.keyframe import Keyframe, Probe
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.rooms import Rooms
from scene_describer.mapping.track import Track
from scene_describer.mapping.views import MIN_POINTS, Views

MAX_TRACKS = 400
_MAX_DEPARTED = 32
_GONE_AFTER = 1.4
"""Seconds for which a place must stay empty; time enough to find a moved object in its new place."""
_ARRIVED_AFTER = 0.4
_NEWSWORTHY, _DISCREDITED = 0.55, 0.25
_UNNAMED_AFTER, _UNNAMED_SIGHTINGS, _UNNAMED_POINTS = 1.4, 3, 60
_UNCONFIRMED_LIFE = 3.0
_PERSON_LIFE = 60.0
_MOVE_MEMORY = 120.0
"""How long after going an object can turn up elsewhere as the same one."""


@dataclass(frozen=True, eq=False)
class Event:
    kind: ChangeKind
    track: Track
    previous: Boxes | None = None


@dataclass(eq=False)
class Memory:
    tracks: list[Track] = field(default_factory=list)
    departed: list[Track] = field(default_factory=list)
    views: Views = field(default_factory=Views)
    rooms: Rooms = field(default_factory=Rooms)

    def observe(
        self, view: Keyframe, sightings: Sequence[Observation], identities: Iterator[int]
    ) -> tuple[dict[Track, Observation], list[Event]]:
        """Take in one view. Gives the tracks that were sighted in it, and what changed."""
        now = view.time
        probes = {track: view.snapshot.probe(track.surface, view.to_camera) for track in self.tracks}
        for track, probe in probes.items():
            _test_place(track, probe, now)
        candidates = [track for track in self.tracks if track.may_be_seen]
        matches = associate(candidates, sightings)
        sighted = {}
        for sighting in sightings:
            if sighting in matches:
                track = matches[sighting]
                track.absorb(sighting, now)
            else:
                track = Track.start(next(identities), sighting, now)
                self.tracks.append(track)
            track.room = self.rooms.current.id
            sighted[track] = sighting
        for track, probe in probes.items():
            if track not in sighted and probe.solid > 0.7:
                track.overlook()

        self._drop_duplicates(sighted)
        events = [*self._arrivals(sighted, now), *self._departures(now)]
        self._forget(now)
        kept = set(self.tracks)
        return {track: sighting for track, sighting in sighted.items() if track in kept}, events

    def _drop_duplicates(self, sighted: dict[Track, Observation]) -> None:
        for track in [track for track in sighted if track.sightings < 5]:
            elders = (other for other in self.tracks[: self.tracks.index(track)] if other.may_be_seen)
            if any(other.confirmed and is_duplicate(track, other) for other in elders):
                self.tracks.remove(track)
                del sighted[track]

    def _arrivals(self, sighted: dict[Track, Observation], now: float) -> list[Event]:
        events = []
        for track in sorted(sighted, key=lambda one: -float(one.box.volume)):
            if track.announced or not _is_established(track, sighted[track], now):
                continue
            # People may have walked since they were first seen, so their place now is what counts.
            before = now if track.is_person else track.born
            track.arrived = self.views.saw_empty(track.surface, before, strictly=not track.notable)
            track.announced = True
            if not track.arrived or self._is_part_of_an_arrival(track):
                continue
            track.notable = True
            origin = self._origin_of(track, now)
            if origin is None:
                events.append(
                    Event(ChangeKind.PERSON_CAME if track.is_person else ChangeKind.APPEARED, track)
                )
            else:
                events += self._move(origin, track)
        return events

    def _is_part_of_an_arrival(self, track: Track) -> bool:
        others = (other for other in self.tracks if other is not track and other.arrived)
        return any(
            (other.is_person or abs(other.born - track.born) < 10) and is_part(track, other)
            for other in others
        )

    def _origin_of(self, track: Track, now: float) -> Track | None:
        """The object that has left its place, and of which this one may be the new sight."""
        leaving = [
            other for other in self.tracks if other.empty_frames and other.notable and other is not track
        ]
        recent = (
            [] if track.is_person else [other for other in self.departed if now - other.seen < _MOVE_MEMORY]
        )
        alike = [other for other in leaving + recent if looks_alike(other, track)]
        return max(alike, key=lambda other: (other.seen, other.weight), default=None)

    def _move(self, origin: Track, track: Track) -> list[Event]:
        (self.tracks if origin in self.tracks else self.departed).remove(origin)
        self._drop_parts_of(origin)
        track.id = origin.id
        return [] if track.is_person else [Event(ChangeKind.MOVED, track, origin.box)]

    def _departures(self, now: float) -> list[Event]:
        events = []
        for track in sorted(self.tracks, key=lambda one: (not one.notable, -float(one.box.volume))):
            if track.empty_since is None or track.empty_frames < 2 or now - track.empty_since < _GONE_AFTER:
                continue
            credible = track.notable and (track.arrived or track.sureness >= _DISCREDITED)
            if track not in self.tracks or not credible:
                self.tracks = [other for other in self.tracks if other is not track]
                continue
            twin = self._twin_of(track)
            if twin:
                events += self._move(track, twin)
                continue
            self.tracks.remove(track)
            self._drop_parts_of(track)
            self.departed = [*self.departed[1 - _MAX_DEPARTED :], track]
            events.append(Event(ChangeKind.PERSON_LEFT if track.is_person else ChangeKind.GONE, track))
        return events

    def _twin_of(self, track: Track) -> Track | None:
        """An object like this one that has arrived since this one was last in its place."""
        later = (other for other in self.tracks if other.born > track.in_place and not other.empty_frames)
        return next((other for other in later if other.arrived and looks_alike(track, other)), None)

    def _drop_parts_of(self, track: Track) -> None:
        self.tracks = [other for other in self.tracks if not other.empty_frames or not is_part(other, track)]

    def _forget(self, now: float) -> None:
        def worth_keeping(track: Track) -> bool:
            unseen = now - track.seen
            if not track.confirmed or (not track.notable and track.confidence < 0.05):
                return unseen <= _UNCONFIRMED_LIFE
            return unseen <= _PERSON_LIFE or not track.is_person

        self.tracks = list(filter(worth_keeping, self.tracks))
        if len(self.tracks) > MAX_TRACKS:
            ranked = sorted(self.tracks, key=lambda track: (track.seen == now, track.notable, track.seen))
            self.tracks = ranked[-MAX_TRACKS:]


def _is_established(track: Track, sighting: Observation, now: float) -> bool:
    """Sure of its name or, given more time for that, at least a whole, solid thing that keeps being found."""
    age = now - track.born
    if track.notable and track.sureness >= _NEWSWORTHY:
        return age >= _ARRIVED_AFTER
    solid = track.sightings >= _UNNAMED_SIGHTINGS and len(track.surface) >= _UNNAMED_POINTS
    # At the edge of the image, a small error of the pose makes a place look empty.
    return solid and sighting.whole and age >= _UNNAMED_AFTER and not track.is_person


def _test_place(track: Track, probe: Probe, now: float) -> None:
    """Hidden or out of view proves nothing: only seeing through the object's place counts against it."""
    if probe.tested < 0.4 or probe.tested * len(track.surface) < MIN_POINTS:
        return
    if probe.emptiness > 0.5:
        track.empty_since = now if track.empty_since is None else track.empty_since
        track.empty_frames += 1
    else:
        track.empty_since, track.empty_frames, track.in_place = None, 0, now
