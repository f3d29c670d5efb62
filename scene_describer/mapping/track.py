"""One remembered object, fused over its observations. Boxes and points are in the memory's upright frame."""

from dataclasses import dataclass, field

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import ROOT, Trait, kind_of
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.mapping.observation import Observation

_DECAY = 0.9
"""What a vote is worth after one more observation."""
_MAX_WEIGHT = 8.0  # In sure observations. The cap lets a box still follow new evidence.
_MAX_VOTES = 8
_CONFIRMING_OBSERVATIONS = 2
_NAME_HYSTERESIS = 1.3
"""A rival name needs this many times the votes, so that the robot keeps to one word."""
_SLIGHT_LENGTH, _SLIGHT_THICKNESS = 0.3, 0.05  # Metres: a pen or a stapler, but not a mug.


@dataclass(eq=False)
class Track:
    id: int
    box: Boxes
    surface: Array
    """(n, 3) points measured on the object."""
    first_seen: float
    last_seen: float
    in_place: float
    """When its place was last found filled."""
    room: int = 0
    name: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    """The label that goes with each name."""
    name_votes: dict[str, float] = field(default_factory=dict)
    color_votes: dict[str, float] = field(default_factory=dict)
    attribute_shares: dict[str, float] = field(default_factory=dict)
    confidence: float = 0.0
    saliency: float = 0.0
    weight: float = 0.0
    observation_count: int = 0
    own_name: str = ""
    """A name from the user's list. It overrules the parser's."""
    own_confidence: float = 0.0
    notable: bool = False
    """It was once sure, or was seen to arrive. Only then is it listed out of view, or missed when gone."""
    arrived: bool = False
    """It stands in a place that had been seen empty."""
    announced: bool = False
    empty_since: float | None = None
    empty_frames: int = 0

    @classmethod
    def start(cls, identity: int, observation: Observation, now: float) -> "Track":
        track = cls(
            identity, observation.box, observation.surface, first_seen=now, last_seen=now, in_place=now
        )
        track.fuse(observation, now)
        return track

    @property
    def label(self) -> str:
        return self.labels[self.name]

    @property
    def is_person(self) -> bool:
        return kind_of(self.name, self.label).is_person

    @property
    def is_slight(self) -> bool:
        """Whether a small error of the pose would make its place look empty."""
        return bool(self.box.size.max() < _SLIGHT_LENGTH and self.box.size.min() < _SLIGHT_THICKNESS)

    @property
    def may_be_seen(self) -> bool:
        """A thing whose place is empty has gone from there, whereas a person may only have shifted."""
        return self.is_person or not self.empty_frames

    @property
    def best_confidence(self) -> float:
        return max(self.confidence, self.own_confidence)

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
        votes = sum(votes for name, votes in self.name_votes.items() if _agree(self.labels[name], label))
        return votes / sum(self.name_votes.values())

    def fuse(self, observation: Observation, now: float) -> None:
        seen = observation.source
        share = 1.0 if seen.kind.is_person else observation.weight / (self.weight + observation.weight)
        self.box = _blend(self.box, observation.box, share)
        if share == 1.0 or not len(self.surface) or (observation.whole and len(observation.surface)):
            self.surface = observation.surface
        else:
            self.surface = observation.joined_surface(self.surface)
        self.weight = min(self.weight + observation.weight, _MAX_WEIGHT)
        self.observation_count += 1
        self.last_seen = self.in_place = now
        self.empty_since, self.empty_frames = None, 0

        # Finding it by its shape alone is no vote against a name that it is sure of.
        abstains = seen.name == ROOT and self.confidence >= SURE_OBJECT
        if not abstains:
            self._vote_on_name(seen.name, seen.label, observation.weight)
        if seen.likely_color:
            self.color_votes = _voted(self.color_votes, seen.likely_color, observation.weight)
        rate = max(share, 1 / self.observation_count if observation.whole else 0.0)
        shares = {word: (1 - rate) * value for word, value in self.attribute_shares.items() if value > 0.02}
        self.attribute_shares = shares | {word: shares.get(word, 0.0) + rate for word in seen.attributes}
        self.saliency += rate * (seen.saliency - self.saliency)
        if self.name == ROOT or not abstains:
            self.confidence += rate * (seen.confidence * _agree(seen.label, self.label) - self.confidence)
        if self.best_confidence >= SURE_OBJECT and self.confirmed:
            self.notable = True

    def record_miss(self) -> None:
        """It was in plain view, and the parser did not find it."""
        self.confidence *= 1 - 0.5 / (1 + self.weight)

    def _vote_on_name(self, name: str, label: str, weight: float) -> None:
        self.name_votes = _voted(self.name_votes, name, weight)
        self.labels = {known: (self.labels | {name: label})[known] for known in self.name_votes}
        leader = max(self.name_votes, key=self.name_votes.__getitem__)
        if self.name_votes[leader] > _NAME_HYSTERESIS * self.name_votes.get(self.name, 0.0):
            self.name = leader


def _agree(label: str, other: str) -> bool:
    """From close up, a desk or a counter is called a table."""
    return label == other or (
        "table" in (label, other) and all(kind_of(one).has(Trait.TABLETOP) for one in (label, other))
    )


def _voted(votes: dict[str, float], choice: str, weight: float) -> dict[str, float]:
    faded = {word: _DECAY * count for word, count in votes.items()}
    faded[choice] = faded.get(choice, 0.0) + weight
    return dict(sorted(faded.items(), key=lambda item: -item[1])[:_MAX_VOTES])


def _blend(box: Boxes, other: Boxes, share: float) -> Boxes:
    """A weighted mean of two boxes. A box turned by a quarter with its sides swapped is the same box."""
    quarters = round(float(other.yaw - box.yaw) / (np.pi / 2))
    size = other.size[[1, 0, 2]] if quarters % 2 else other.size
    matched = Boxes(other.center, size, other.yaw - quarters * np.pi / 2)
    return Boxes.from_array(box.to_array() + share * (matched.to_array() - box.to_array()))
