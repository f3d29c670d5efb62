"""The objects of one place, and the rules by which they appear, move and go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import ROOT
from scene_describer.core.scene import ChangeKind
from scene_describer.mapping.association import associate, is_duplicate, is_part, looks_alike
from scene_describer.mapping.keyframe import Keyframe, Probe
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.occupancy import Occupancy
from scene_describer.mapping.rooms import Rooms
from scene_describer.mapping.track import Track
from scene_describer.mapping.views import Views

MAX_TRACKS = 400
_MAX_DEPARTED = 32
_GONE_AFTER = 1.4
"""Seconds for which a place must stay empty; time enough to find a moved object in its new place."""
_ARRIVED_AFTER = 0.4  # Seconds, so that one frame's error is no news.
_ANNOUNCE_FROM, _RETRACT_UNDER = 0.55, 0.25  # Confidences, with hysteresis between them.
_UNNAMED_AFTER, _UNNAMED_OBSERVATIONS, _UNNAMED_POINTS = 1.4, 3, 60
_IN_PLAIN_VIEW = 0.7  # The share of its surface at which the parser should have found an object.
_UNCONFIRMED_LIFE = 3.0  # Seconds that a track seen once waits for a second observation.
_PERSON_LIFE = 60.0  # Seconds out of sight, after which a person may be anywhere.
_MOVE_MEMORY = 120.0
"""Seconds after going in which an object can turn up elsewhere as the same one."""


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
    occupancy: Occupancy = field(default_factory=Occupancy)

    def observe(
        self, view: Keyframe, observations: Sequence[Observation], identities: Iterator[int]
    ) -> tuple[dict[Track, Observation], list[Event]]:
        """Take in one view. Gives the tracks that were observed in it, and what changed."""
        now = view.time
        probes = {track: view.image.probe(track.surface, view.to_camera) for track in self.tracks}
        for track, probe in probes.items():
            _test_place(track, probe, now)
        candidates = [track for track in self.tracks if track.may_be_seen]
        matches = associate(candidates, observations)
        observed = {}
        for observation in observations:
            if observation in matches:
                track = matches[observation]
                track.fuse(observation, now)
            else:
                track = Track.start(next(identities), observation, now)
                self.tracks.append(track)
            track.room = self.rooms.current.id
            observed[track] = observation
        for track, probe in probes.items():
            if track not in observed and probe.solid > _IN_PLAIN_VIEW:
                track.record_miss()

        self._drop_duplicates(observed)
        events = [*self._arrivals(observed, now), *self._departures(now)]
        self._forget(now)
        kept = set(self.tracks)
        return {track: observation for track, observation in observed.items() if track in kept}, events

    def _drop_duplicates(self, observed: dict[Track, Observation]) -> None:
        for track in [track for track in observed if track.observation_count < 5]:
            elders = (other for other in self.tracks[: self.tracks.index(track)] if other.may_be_seen)
            if any(other.confirmed and is_duplicate(track, other) for other in elders):
                self.tracks.remove(track)
                del observed[track]

    def _arrivals(self, observed: dict[Track, Observation], now: float) -> list[Event]:
        events = []
        for track in sorted(observed, key=lambda one: -float(one.box.volume)):
            if track.announced or not _is_established(track, observed[track], now):
                continue
            # People may have walked since they were first seen, so their place now is what counts.
            before = now if track.is_person else track.first_seen
            track.arrived = self.views.saw_empty(track.surface, before, strictly=not track.notable)
            track.announced = True
            if not track.arrived or self._is_part_of_an_arrival(track):
                continue
            track.notable = True
            origin = self._origin_of(track, now)
            if origin is None:
                kind = ChangeKind.PERSON_CAME if track.is_person else ChangeKind.APPEARED
                events.append(Event(kind, track))
            else:
                events += self._move(origin, track)
        return events

    def _is_part_of_an_arrival(self, track: Track) -> bool:
        others = (other for other in self.tracks if other is not track and other.arrived)
        return any(
            (other.is_person or abs(other.first_seen - track.first_seen) < 10) and is_part(track, other)
            for other in others
        )

    def _origin_of(self, track: Track, now: float) -> Track | None:
        """The object that has left its place, and of which this one may be the continuation."""
        leaving = [
            other for other in self.tracks if other.empty_frames and other.notable and other is not track
        ]
        recent = (
            []
            if track.is_person
            else [other for other in self.departed if now - other.last_seen < _MOVE_MEMORY]
        )
        alike = [other for other in leaving + recent if looks_alike(other, track)]
        return max(alike, key=lambda other: (other.last_seen, other.weight), default=None)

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
            credible = track.notable and (track.arrived or track.best_confidence >= _RETRACT_UNDER)
            if track not in self.tracks or not credible or track.is_slight:
                self.tracks = [other for other in self.tracks if other is not track]
                continue
            if twin := self._twin_of(track):
                events += self._move(track, twin)
                continue
            self.tracks.remove(track)
            self._drop_parts_of(track)
            self.departed = [*self.departed[1 - _MAX_DEPARTED :], track]
            events.append(Event(ChangeKind.PERSON_LEFT if track.is_person else ChangeKind.GONE, track))
        return events

    def _twin_of(self, track: Track) -> Track | None:
        """An object like this one that has arrived since this one was last in its place."""
        later = (
            other for other in self.tracks if other.first_seen > track.in_place and not other.empty_frames
        )
        return next((other for other in later if other.arrived and looks_alike(track, other)), None)

    def _drop_parts_of(self, track: Track) -> None:
        self.tracks = [other for other in self.tracks if not other.empty_frames or not is_part(other, track)]

    def _forget(self, now: float) -> None:
        def worth_keeping(track: Track) -> bool:
            unseen = now - track.last_seen
            if not track.confirmed or (not track.notable and track.confidence < 0.05):
                return unseen <= _UNCONFIRMED_LIFE
            return unseen <= _PERSON_LIFE or not track.is_person

        self.tracks = list(filter(worth_keeping, self.tracks))
        if len(self.tracks) > MAX_TRACKS:
            ranked = sorted(
                self.tracks, key=lambda track: (track.last_seen == now, track.notable, track.last_seen)
            )
            self.tracks = ranked[-MAX_TRACKS:]


def _is_established(track: Track, observation: Observation, now: float) -> bool:
    """Sure of its name or, given more time for that, at least a whole, solid thing that keeps being found."""
    age = now - track.first_seen
    if track.is_slight:
        return False
    named = track.name != ROOT or track.own_name
    if named and track.notable and track.best_confidence >= _ANNOUNCE_FROM:
        return age >= _ARRIVED_AFTER
    solid = track.observation_count >= _UNNAMED_OBSERVATIONS and len(track.surface) >= _UNNAMED_POINTS
    # At the edge of the image, a small error of the pose makes a place look empty.
    return solid and observation.whole and age >= _UNNAMED_AFTER and not track.is_person


def _test_place(track: Track, probe: Probe, now: float) -> None:
    """Hidden or out of view proves nothing: only seeing through the object's place counts against it."""
    if not probe.conclusive:
        return
    if probe.emptiness > 0.5:
        track.empty_since = now if track.empty_since is None else track.empty_since
        track.empty_frames += 1
    else:
        track.empty_since, track.empty_frames, track.in_place = None, 0, now
