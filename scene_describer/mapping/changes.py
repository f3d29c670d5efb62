"""The rules by which objects appear, move and go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import ROOT
from scene_describer.core.poses import separation
from scene_describer.core.scene import SURE_OBJECT, ChangeKind
from scene_describer.mapping.association import is_part, looks_alike
from scene_describer.mapping.keyframe import Keyframe, Probe
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.proof import proves_change
from scene_describer.mapping.track import Track, agree

_MAX_DEPARTED = 32
_GONE_AFTER = 1.4
"""Seconds for which a place must stay empty; time enough to find a moved object in its new place."""
_UNPROVEN_FRAMES = 8
"""Keyframes with its place empty, after which an object is dropped even without proof, and silently."""
_ARRIVED_AFTER = 0.4  # Seconds, so that one frame's error is no news.
_PROOF_TIME = 4.0  # Seconds for which a better view of a new object may still prove that it is new.
_DETECTION_DELAY = 3.0
"""Seconds for which a new object may stand in view before the parser finds it."""
_WITNESSES = 2  # The earlier views that are tried for a proof, the nearest first.
_ANNOUNCE_FROM, _RETRACT_UNDER = 0.55, 0.25  # Confidences, with hysteresis between them.
_PLAIN_PERSON = 0.8  # A confidence from which a person is announced without a second look.
_UNNAMED_AFTER, _UNNAMED_OBSERVATIONS, _UNNAMED_POINTS = 1.4, 3, 25
_DOUBTFUL_THICKNESS = 0.08  # Metres. What is doubtful and thinner may be a reflection.
_SHARED_SURFACE = 0.15  # Of its points. Neighbours that only touch share fewer.
_MOVE_MEMORY = 120.0
"""Seconds after going in which an object can turn up elsewhere as the same one."""


@dataclass(frozen=True, eq=False)
class Event:
    kind: ChangeKind
    track: Track
    previous: Boxes | None = None


def note_place(track: Track, probe: Probe, now: float) -> None:
    """Hidden or out of view proves nothing: only seeing through the object's place counts against it."""
    if not probe.conclusive:
        return
    if probe.emptiness > 0.5:
        track.empty_since = now if track.empty_since is None else track.empty_since
        track.empty_frames += 1
    else:
        track.empty_since, track.empty_frames, track.in_place = None, 0, now


@dataclass(frozen=True, eq=False)
class ChangeFinder:
    """For one view. It takes what has gone out of `tracks`, and puts it in `departed`."""

    tracks: list[Track]
    departed: list[Track]
    keyframes: Sequence[Keyframe]
    view: Keyframe

    def arrivals(self, observed: Mapping[Track, Observation]) -> list[Event]:
        events, now = [], self.view.time
        for track in sorted(observed, key=lambda one: -float(one.box.volume)):
            if track.announced or not _is_established(track, observed[track], now):
                continue
            # People may have walked since they were first seen, so their place now is what counts.
            witnesses = self._saw_empty(track, now if track.is_person else track.first_seen)
            track.arrived = any(proves_change(self.view, one, track) for one in self._nearest(witnesses))
            track.announced = track.arrived or not witnesses or now - track.first_seen > _PROOF_TIME
            if not track.arrived or self._is_part_of_an_arrival(track):
                continue
            track.notable = True
            if origin := self._origin_of(track):
                events += self._move(origin, track)
            else:
                events.append(
                    Event(ChangeKind.PERSON_CAME if track.is_person else ChangeKind.APPEARED, track)
                )
        return events

    def departures(self, emptied: Sequence[Track]) -> list[Event]:
        """Of the tracks whose places this view shows to be empty."""
        events, now = [], self.view.time
        for track in sorted(emptied, key=lambda one: (not one.notable, -float(one.box.volume))):
            if track.empty_since is None or track.empty_frames < 2 or now - track.empty_since < _GONE_AFTER:
                continue
            if track not in self.tracks:
                continue
            credible = track.notable and (
                track.arrived or (track.best_confidence >= _RETRACT_UNDER and not self._is_a_double(track))
            )
            if not (credible and not track.is_slight and self._has_left(track)):
                if not credible or track.is_slight or track.empty_frames >= _UNPROVEN_FRAMES:
                    self.tracks.remove(track)
            elif twin := self._twin_of(track):
                events += self._move(track, twin)
            else:
                self._remove_with_parts(track)
                self.departed[:] = [*self.departed[1 - _MAX_DEPARTED :], track]
                events.append(Event(ChangeKind.PERSON_LEFT if track.is_person else ChangeKind.GONE, track))
        return events

    def _saw_empty(self, track: Track, before: float) -> list[Keyframe]:
        """The views before that time in which its place was empty, since the last in which it was filled."""
        found = []
        for kept in reversed(self.keyframes):
            if (
                kept.time < before
                and kept.may_show(track.box)
                and (probe := kept.probe(track.points)).conclusive
            ):
                if probe.emptiness > 0.5:
                    found.append(kept)
                elif kept.time < before - _DETECTION_DELAY:
                    break
        return found

    def _has_left(self, track: Track) -> bool:
        earlier = [one for one in self.keyframes if one.time <= track.in_place and one.may_show(track.box)]
        probes = ((kept, kept.probe(track.points)) for kept in earlier if kept.time >= track.first_seen)
        filled = [kept for kept, probe in probes if probe.conclusive and probe.emptiness < 0.25]
        if not filled and (track.is_person or track.arrived):  # No stored view need show it.
            filled = earlier[-1:]
        return any(proves_change(kept, self.view, track) for kept in self._nearest(filled))

    def _is_a_double(self, track: Track) -> bool:
        """Whether it shares its surface with a thing of its kind that was there too, and still is."""
        return not track.is_person and any(
            agree(other.label, track.label) and other.surface.share_on(track.points) > _SHARED_SURFACE
            for other in self.tracks
            if other.notable and other.first_seen <= track.in_place and not other.empty_frames
            if other.name != ROOT
        )

    def _nearest(self, views: Sequence[Keyframe]) -> list[Keyframe]:
        return sorted(views, key=lambda kept: separation(kept.pose, self.view.pose))[:_WITNESSES]

    def _is_part_of_an_arrival(self, track: Track) -> bool:
        others = (other for other in self.tracks if other is not track and other.arrived)
        return any(
            (other.is_person or abs(other.first_seen - track.first_seen) < 10) and is_part(track, other)
            for other in others
        )

    def _origin_of(self, track: Track) -> Track | None:
        """The object that has left its place, and of which this one may be the continuation."""
        leaving = [one for one in self.tracks if one.empty_frames and one.notable and one is not track]
        recent = [one for one in self.departed if self.view.time - one.last_seen < _MOVE_MEMORY]
        alike = [
            other for other in leaving + ([] if track.is_person else recent) if looks_alike(other, track)
        ]
        return max(alike, key=lambda other: (other.last_seen, other.weight), default=None)

    def _twin_of(self, track: Track) -> Track | None:
        """An object like this one that has arrived since this one was last in its place."""
        later = (one for one in self.tracks if one.first_seen > track.in_place and not one.empty_frames)
        return next((other for other in later if other.arrived and looks_alike(track, other)), None)

    def _move(self, origin: Track, track: Track) -> list[Event]:
        self._remove_with_parts(origin)
        self.departed[:] = [other for other in self.departed if other is not origin]
        track.id = origin.id
        return [] if track.is_person else [Event(ChangeKind.MOVED, track, origin.box)]

    def _remove_with_parts(self, track: Track) -> None:
        self.tracks[:] = [
            one for one in self.tracks if one is not track and not (one.empty_frames and is_part(one, track))
        ]


def _is_established(track: Track, observation: Observation, now: float) -> bool:
    """Sure of its name or, given more time for that, at least a whole, solid thing that keeps being found."""
    age = now - track.first_seen
    if track.is_slight:
        return False
    if track.is_person and track.confidence >= _PLAIN_PERSON:
        return True
    named = track.name != ROOT or track.own_name
    if named and track.notable and track.best_confidence >= _ANNOUNCE_FROM:
        return age >= _ARRIVED_AFTER
    solid = track.observation_count >= _UNNAMED_OBSERVATIONS and len(track.points) >= _UNNAMED_POINTS
    if track.best_confidence < SURE_OBJECT and track.box.size.min() < _DOUBTFUL_THICKNESS:
        return False
    # At the edge of the image, a small error of the pose makes a place look empty.
    return (
        solid
        and track.best_confidence >= _RETRACT_UNDER
        and observation.whole
        and age >= _UNNAMED_AFTER
        and not track.is_person
    )
