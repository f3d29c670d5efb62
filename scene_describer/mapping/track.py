"""One remembered object, fused over its observations. Boxes and points are in the memory's upright frame."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import ROOT, Kind, Trait, kind_of
from scene_describer.core.poses import transform
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.mapping.observation import Observation
from scene_describer.mapping.surfaces import Surface, blended, grown_to_hold, largest_size, shifted

_DECAY = 0.97
"""What a vote is worth after one more observation."""
_MAX_WEIGHT = 8.0  # In sure observations. The cap lets a box still follow new evidence.
_MAX_VOTES = 8
_BEST_VIEWS = 3  # Their mean is its confidence: a poor view takes nothing from what a good one showed.
_PLAIN, _POOR_VIEW = 0.9, 0.5  # A confidence, and a share of it.
_CONFIRMING_OBSERVATIONS = 2
_NAME_HYSTERESIS = 1.3
"""A rival name needs this many times the votes, so that the robot keeps to one word."""
_CLEAR_MAJORITY = 0.6  # With less of the votes, a name is less sure than its best views were.
_USUALLY_FOUND = 0.6  # Of the views as good as its own. What is found in fewer is often an error.
_PROVING = 0.65  # With its best views all as sure as this, no miss counts against it.
_AS_GOOD_A_VIEW = 1.4  # Times the range of its nearest observation.
_SLIGHT_LENGTH, _SLIGHT_THICKNESS = 0.3, 0.05  # Metres: a pen or a stapler, but not a mug.


@dataclass(eq=False)
class Track:
    id: int
    box: Boxes
    """The mean of its observations' boxes, grown to hold its surface."""
    mean_box: Boxes
    surface: Surface
    first_seen: float
    last_seen: float
    in_place: float
    """When its place was last found filled."""
    room: int = 0
    name: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    """The label that goes with each name."""
    name_votes: dict[str, float] = field(default_factory=dict)
    best_views: dict[str, list[float]] = field(default_factory=dict)
    """The highest confidences with which it was given each name."""
    color_votes: dict[str, float] = field(default_factory=dict)
    attribute_shares: dict[str, float] = field(default_factory=dict)
    confidence: float = 0.0
    saliency: float = 0.0
    weight: float = 0.0
    observation_count: int = 0
    misses: int = 0
    """The views as good as its own in which the parser did not find it."""
    nearest: float = 100.0
    """The range of its nearest observation, in metres."""
    own_name: str = ""
    """A finer name, or the user's. It overrules the parser's."""
    own_confidence: float = 0.0
    notable: bool = False
    """It was once sure, or was seen to arrive. Only then is it listed out of view, or missed when gone."""
    arrived: bool = False
    """It stands in a place that had been seen empty."""
    announced: bool = False
    empty_since: float | None = None
    empty_frames: int = 0
    overshadowed: bool = False
    """It is probably a piece of another track, and is not listed."""
    sameness: dict[int, float] = field(default_factory=dict, init=False)
    """By a neighbour's id: in how many more views the two were one region than two."""

    @classmethod
    def start(cls, identity: int, observation: Observation, now: float) -> "Track":
        track = cls(identity, observation.box, observation.box, observation.surface, now, now, now)
        track.fuse(observation, now)
        return track

    @property
    def label(self) -> str:
        return self.labels[self.name]

    @property
    def points(self) -> Array:
        return self.surface.points

    @property
    def kind(self) -> Kind:
        return kind_of(self.name, self.label)

    @property
    def is_person(self) -> bool:
        return self.kind.is_person

    @property
    def is_slight(self) -> bool:
        """Whether a small error of the pose would make its place look empty."""
        small = self.box.size.max() < _SLIGHT_LENGTH
        return bool((self.box.size.min() if small else self.box.height) < _SLIGHT_THICKNESS)

    @property
    def may_be_seen(self) -> bool:
        """A thing whose place is empty has gone from there, whereas a person may only have shifted."""
        return self.is_person or not self.empty_frames

    @property
    def presence(self) -> float:
        """From 0 to 1: whether it is found about as often as real things are."""
        return min(1.0, self.observation_count / (self.observation_count + self.misses) / _USUALLY_FOUND)

    @property
    def best_confidence(self) -> float:
        return max(self.confidence, self.own_confidence * self.presence)

    @property
    def evidence(self) -> float:
        return self.best_confidence * sum(self.name_votes.values())

    @property
    def confirmed(self) -> bool:
        return self.observation_count >= _CONFIRMING_OBSERVATIONS

    @property
    def color(self) -> str:
        return max(self.color_votes, key=self.color_votes.__getitem__, default="")

    @property
    def attributes(self) -> tuple[str, ...]:
        # More than half, so that two colours, or large and small, cannot both hold.
        return tuple(word for word, share in self.attribute_shares.items() if share > 0.5)

    def label_share(self, label: str) -> float:
        votes = sum(votes for name, votes in self.name_votes.items() if agree(self.labels[name], label))
        return votes / sum(self.name_votes.values())

    def fuse(self, observation: Observation, now: float) -> None:
        seen = observation.source
        share = 1.0 if seen.kind.is_person else observation.weight / (self.weight + observation.weight)
        fresh = seen.kind.moves or not self.observation_count
        self.surface = observation.surface if fresh else self.surface.joined(observation.surface)
        self.mean_box = blended(self.mean_box, observation.box, share)
        self.weight = min(self.weight + observation.weight, _MAX_WEIGHT)
        self.observation_count += 1
        self.last_seen = self.in_place = now
        self.empty_since, self.empty_frames = None, 0
        self.nearest = min(self.nearest, observation.range)

        # Finding it by its shape alone is no vote against a name that it is sure of.
        if seen.name != ROOT or self.name == ROOT or self.confidence < SURE_OBJECT:
            votes = {seen.name: observation.confidence**2 * (1.0 if observation.whole else 0.5)}
            telling = observation.whole or observation.confidence > min(self.best_views.get(seen.name, [0]))
            self._vote(votes, {seen.name: seen.label}, {seen.name: [observation.confidence] * telling})
        if seen.likely_color:
            self.color_votes = _voted(self.color_votes, {seen.likely_color: observation.weight})
        rate = max(share, 1 / self.observation_count if observation.whole else 0.0)
        self._blend_looks(dict.fromkeys(seen.attributes, 1.0), seen.saliency, rate)
        self._fit_box()
        self._judge()

    def absorb(self, other: "Track") -> None:
        """The two have proved to be one object."""
        share = other.weight / (self.weight + other.weight)
        self._vote(other.name_votes, other.labels, other.best_views)
        self.mean_box, self.surface = (
            blended(self.mean_box, other.mean_box, share),
            self.surface.joined(other.surface),
        )
        self._fit_box()
        self.color_votes = _voted(self.color_votes, other.color_votes)
        self._blend_looks(other.attribute_shares, other.saliency, share)
        self.weight = min(self.weight + other.weight, _MAX_WEIGHT)
        # They may have been two regions of the same frames, so their observations do not add up.
        self.observation_count = max(self.observation_count, other.observation_count)
        self.misses, self.nearest = min(self.misses, other.misses), min(self.nearest, other.nearest)
        self.first_seen = min(self.first_seen, other.first_seen)
        self.last_seen, self.in_place = (
            max(self.last_seen, other.last_seen),
            max(self.in_place, other.in_place),
        )
        self.notable, self.arrived = self.notable or other.notable, self.arrived or other.arrived
        self.announced = self.announced or other.announced
        self._judge()

    def record_miss(self, distance: float) -> None:
        """It was in plain view, from so many metres, and the parser did not find it."""
        best = self.best_views[self.name]
        proven = len(best) == _BEST_VIEWS and min(best) >= _PROVING and self.confidence >= SURE_OBJECT
        if distance < _AS_GOOD_A_VIEW * self.nearest and not proven:
            self.misses += 1
            self._judge()

    def record_rival(self) -> None:
        """Its place in the image was that of a nearer thing of its kind, whose ghost it may be."""
        self.misses += 1
        self._judge()

    def shift(self, shift: Array) -> None:
        """Its keyframes have moved by this transform."""
        self.box, self.mean_box = shifted(self.box, shift), shifted(self.mean_box, shift)
        self.surface = replace(self.surface, points=transform(shift, self.surface.points).astype(np.float32))

    def _fit_box(self) -> None:
        """Many views have shown a small thing whole, and points beyond that are a neighbour's."""
        small = not self.kind.has(Trait.FURNISHING) and largest_size(self.kind)[0] < np.inf
        settled = small and self.weight > _MAX_WEIGHT / 2
        self.box = self.mean_box if settled else grown_to_hold(self.mean_box, self.surface.core, self.kind)

    def _blend_looks(self, attributes: dict[str, float], saliency: float, rate: float) -> None:
        shares = {word: (1 - rate) * value for word, value in self.attribute_shares.items() if value > 0.02}
        self.attribute_shares = shares | {
            word: shares.get(word, 0.0) + rate * value for word, value in attributes.items()
        }
        self.saliency += rate * (saliency - self.saliency)

    def _vote(self, votes: dict[str, float], labels: dict[str, str], views: dict[str, list[float]]) -> None:
        self.name_votes = _voted(self.name_votes, votes)
        self.labels = {name: (self.labels | labels)[name] for name in self.name_votes}
        self.best_views = {
            name: sorted(self.best_views.get(name, []) + views.get(name, []))[-_BEST_VIEWS:]
            for name in self.name_votes
        }
        leader = max(self.name_votes, key=self.name_votes.__getitem__)
        if self.name_votes[leader] > _NAME_HYSTERESIS * self.name_votes.get(self.name, 0.0):
            self.name = leader

    def _judge(self) -> None:
        alike = [name for name, label in self.labels.items() if agree(label, self.label)]
        best = sorted(view for name in alike for view in self.best_views[name])[-_BEST_VIEWS:]
        rivals = sum(votes for name, votes in self.name_votes.items() if name not in (*alike, ROOT))
        own = sum(self.name_votes[name] for name in alike)
        majority = 1.0 if self.name == ROOT else min(1.0, own / (own + rivals) / _CLEAR_MAJORITY)
        # A view far worse than the best is of a piece, or blurred, and says nothing against it.
        telling = [view for view in best if view > _POOR_VIEW * best[-1]] if best[-1] >= _PLAIN else best
        self.confidence = sum(telling) / len(telling) * majority * self.presence
        self.notable = self.notable or (self.best_confidence >= SURE_OBJECT and self.confirmed)


@cache
def agree(label: str, other: str) -> bool:
    """From close up, a desk or a counter is called a table, and a monitor a television."""
    kinds = kind_of(label), kind_of(other)
    tops = "table" in (label, other) and all(kind.has(Trait.TABLETOP) for kind in kinds)
    return label == other or tops or (bool(kinds[0].family) and kinds[0].family == kinds[1].family)


def _voted(votes: dict[str, float], more: dict[str, float]) -> dict[str, float]:
    faded = Counter({word: _DECAY * count for word, count in votes.items()})
    faded.update(more)
    return dict(faded.most_common(_MAX_VOTES))
