"""What the ranker sees of a question: its tokens, and a row of measurements for each possible answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.language.dialogue.query import Constraint, Intent, Query, Reference
from scene_describer.language.dialogue.situation import Grounding, color_of, has_quality

_MAX_OPTIONS = 24
_RULES = ("on-top-of", "above", "under", "in-front-of", "behind", "to-left-of", "to-right-of", "next-to")
# The direction in which each relation looks: rightward, downward in the image, and away from the camera.
_DIRECTIONS = {
    "to-left-of": (-1, 0, 0),
    "to-right-of": (1, 0, 0),
    "left-of-room": (-1, 0, 0),
    "right-of-room": (1, 0, 0),
    "on-top-of": (0, -1, 0),
    "above": (0, -1, 0),
    "under": (0, 1, 0),
    "in-front-of": (0, 0, -1),
    "behind": (0, 0, 1),
}
_OWN, _PAIR, _SECOND = 21, 30, 8
FEATURES = _OWN + _PAIR + _SECOND


@dataclass(frozen=True, eq=False)
class Evidence:
    tokens: tuple[str, ...]
    """The question's words, and what is in the scene."""
    cues: tuple[str, ...]
    """What is asked: the kind, the relation and its target."""
    names: tuple[str, ...]
    """What each option would answer: an object's name, a colour or a number."""
    indices: Array
    """Each option's object."""
    features: Array
    """(options, FEATURES)"""


def gather(query: Query, grounding: Grounding) -> Evidence:
    """Doubtful objects count too: whoever asks about a lamp has probably seen one."""
    situation, subject = grounding.situation, query.subject
    grounding = replace(grounding, pool=situation.visible & ~situation.vague)
    constraints = _flattened(subject)
    targets = [_targets(constraint, grounding) for constraint in constraints[:2]]
    first = constraints[0] if constraints else Constraint(subject.extreme)
    target_noun = "".join(noun for target in first.targets[:1] for noun in target.nouns[:1])
    cues = [
        f"kind={query.kind.value}",
        f"link={first.relation}",
        f"target={target_noun}",
        f"many={subject.plural}",
    ]
    cues += [f"then={constraint.relation}" for constraint in constraints[1:2]]
    cues += [f"is={adjective}" for adjective in subject.adjectives[:1]]
    tokens = [*query.words, *cues, f"room={situation.scene.room.label}", f"{first.relation}={target_noun}"]
    tokens += [f"{query.kind.value}={noun}" for noun in subject.nouns]
    tokens += [
        f"seen={name}"
        for name, sure in zip(situation.classes, situation.sure & ~situation.vague, strict=True)
        if sure
    ]

    confidence = np.array([one.confidence for one in situation.objects])
    about_subject = query.kind in (Intent.COLOR, Intent.COUNT)
    options = grounding.named(subject) if about_subject else grounding.pool
    if about_subject and not options.any():
        options = grounding.named(subject, loosely=True)
    indices = np.array([i for i in np.argsort(-confidence) if options[i]][:_MAX_OPTIONS], int)
    features = np.zeros((len(situation.objects), FEATURES), np.float32)
    if len(indices):
        features[:, :_OWN] = _own_features(query, grounding, options)
        for constraint, found, start in zip(constraints, targets, (_OWN, _OWN + _PAIR), strict=False):
            row = _pair_features(constraint, found, grounding)[:, : _PAIR if start == _OWN else _SECOND]
            features[:, start : start + row.shape[1]] = row
    names = [situation.classes[index] for index in indices]
    if query.kind is Intent.COLOR:
        names = [color_of(situation.objects[index]) for index in indices]
    if query.kind is Intent.COUNT:
        # The nth most certain object stands for the answer n.
        names = [str(rank + 1) for rank in range(len(indices))]
        features[indices, 0] = np.append(confidence[indices[1:]], 0)[: len(indices)]
        tokens.append(f"counted={min(int((options & situation.sure).sum()), 8)}")
    return Evidence(tuple(dict.fromkeys(tokens)), tuple(cues), tuple(names), indices, features[indices])


def _flattened(reference: Reference) -> list[Constraint]:
    return [
        one
        for constraint in reference.constraints
        for one in (constraint, *(nested for target in constraint.targets for nested in _flattened(target)))
    ]


def _targets(constraint: Constraint, grounding: Grounding) -> Array:
    """The sure objects that the targets may mean, else the doubtful ones."""
    found = np.zeros(len(grounding.pool), bool)
    sure = replace(grounding, pool=grounding.pool & grounding.situation.sure)
    for target in constraint.targets:
        readings = (
            sure.find(target),
            sure.described(target),
            grounding.described(target),
            grounding.named(target),
        )
        found |= next((reading for reading in readings if reading.any()), False)
    return found


def _own_features(query: Query, grounding: Grounding, options: Array) -> Array:
    situation, subject = grounding.situation, query.subject
    objects, boxes, boxes2d = situation.objects, situation.boxes, situation.boxes2d
    volumes, bottoms = boxes.volume, situation.placement.elevations
    mentioned = [
        target for constraint in _flattened(subject) for target in constraint.targets if target.nouns
    ]
    return np.column_stack(
        [
            [one.saliency for one in objects],
            [one.confidence for one in objects],
            situation.sure,
            np.log(boxes.size[:, :2].max(axis=1) + 0.05),
            np.log(boxes.size[:, :2].min(axis=1) + 0.05),
            np.log(boxes.height + 0.05),
            bottoms.clip(-0.5, 3),
            np.log(situation.ranges + 0.3),
            boxes2d[:, :2] + boxes2d[:, 2:] / 2 - 0.5,
            np.sqrt(situation.areas),
            np.log(situation.areas + 1e-4) / 3,
            situation.areas / max(situation.areas[options].max(), 1e-6),
            volumes / max(volumes[options].max(), 1e-6),
            grounding.extreme(subject, options & situation.sure) & bool(subject.extreme),
            np.log([situation.classes.count(name) for name in situation.classes]),
            np.minimum(situation.placement.wall_gaps, 1.5),
            [sum(has_quality(one, word) - 0.5 for word in subject.adjectives) for one in objects],
            [color_of(one) in one.attributes for one in objects],
            grounding.named(subject) & bool(subject.nouns),
            _any_of([grounding.named(target) for target in mentioned], len(objects)),
        ]
    )


def _pair_features(constraint: Constraint, targets: Array, grounding: Grounding) -> Array:
    """Each object against the target that suits it best. The first `_SECOND` columns matter most."""
    situation = grounding.situation
    centres, halves = situation.boxes2d[:, :2] + situation.boxes2d[:, 2:] / 2, situation.boxes2d[:, 2:] / 2
    direction = np.array(_DIRECTIONS.get(constraint.relation, (0, 0, 0)))
    link = grounding.link(constraint)
    if not constraint.targets:
        return np.column_stack([link.strictly, link.loosely, 3 * (centres - 0.5) @ direction[:2]])
    if not targets.any():
        return np.zeros((len(targets), 0))
    rule = situation.relations.get(constraint.relation, situation.relations["near"])
    suitability = (
        1.0 * rule.strictly + rule.loosely - situation.pairs.apart + np.log(situation.areas + 1e-4) / 2
    )
    suitability -= 100 * np.eye(len(targets))
    own = np.arange(len(targets))
    target = np.where(targets, suitability, -np.inf).argmax(axis=1)
    strictly, loosely = rule.strictly[own, target], rule.loosely[own, target]
    if constraint.relation == "between":
        strictly, loosely = link.strictly, link.loosely
    shift, pairs = centres - centres[target], situation.pairs
    clearance = np.abs(shift) - halves - halves[target]
    shared = np.minimum(-clearance, 2 * np.minimum(halves, halves[target])).clip(0).prod(axis=1)
    offset = np.column_stack([shift / (halves[target] + halves + 0.02), pairs.onward[own, target]])
    distance = np.hypot(*(shift * (4, 3)).T) / 4 + situation.pairs.apart[own, target] / 2
    rivals = loosely & situation.sure & (own != target)
    return np.column_stack(
        [
            strictly,
            loosely,
            np.tanh(offset @ direction),
            np.ones(len(own)),
            np.minimum(situation.pairs.apart[own, target], 2),
            np.tanh(4 * clearance),
            targets,
            np.tanh(offset),
            np.tanh(np.abs(offset) @ (1 - np.abs(direction)) / 2),
            shared / (situation.areas + 1e-4),
            shared / (situation.areas[target] + 1e-4),
            np.log((situation.areas + 1e-4) / (situation.areas[target] + 1e-4)) / 3,
            np.log1p((distance[:, None] > distance[rivals]).sum(axis=1)),
            np.tanh(2 * pairs.gap[own, target]),
            np.tanh(3 * pairs.inset[own, target]),
            np.tanh(2 * pairs.rise[own, target]),
            np.tanh(situation.boxes.center[:, 2] - situation.boxes.center[target, 2]),
            np.array([one.confidence for one in situation.objects])[target],
            situation.areas[target] / max(situation.areas[targets].max(), 1e-6),
            *(np.tanh(4 * situation.relations[name].margin[own, target]) for name in _RULES),
        ]
    )


def _any_of(masks: Sequence[Array], count: int) -> Array:
    return np.logical_or.reduce([np.zeros(count, bool), *masks])
