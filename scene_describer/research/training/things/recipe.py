"""Learns which segments to join, from the states that joining itself leads to (DAgger, Ross et al. 2011)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from scene_describer.core.arrays import Array
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.things.evidence import thing_evidence
from scene_describer.perception.things.merging import Round, merge, weighed
from scene_describer.perception.things.segmentation import Oversegmentation, ThingModels
from scene_describer.perception.things.segments import Segments
from scene_describer.research.training.things.examples import ROOM, UNKNOWN

_PASSES = 3
_PAIRS_A_ROUND = 40
_MIN_PURITY = 0.65
_WHOLE_IOU = 0.5
_REAL_REPEATS = 2
"""Real table tops are few, and count this many times."""


@dataclass(frozen=True, eq=False)
class Example:
    segments: Segments
    overlaps: Array
    """(superpixels, instances): shared pixels."""
    areas: Array
    repeats: int

    @classmethod
    def of(cls, name: str, pieces: Oversegmentation, instances: Array) -> "Example":
        overlaps = np.zeros((len(pieces.segments) + 1, max(instances.max(), ROOM) + 2))
        np.add.at(overlaps, (pieces.labels, instances), 1)
        return cls(
            pieces.segments,
            overlaps[:-1],
            overlaps.sum(axis=0),
            _REAL_REPEATS if name.startswith("real") else 1,
        )

    def shared(self, state: Round) -> Array:
        """(segments, instances): shared pixels."""
        shared = np.zeros((len(state.segments), len(self.areas)))
        np.add.at(shared, state.owners, self.overlaps)
        return shared


def train_things(examples: Sequence[Example]) -> ThingModels:
    random, examples = np.random.default_rng(0), [one for one in examples for _ in range(one.repeats)]
    pairs = [_pairs(one, state, random) for one in examples[::3] for state in _grown_truly(one, random)]
    joining = _fit(pairs, hidden=96, epochs=8)
    for step in range(_PASSES):
        for example in examples[step::_PASSES]:
            pairs += [
                _pairs(example, state, random) for state in merge(example.segments, joining.probability)
            ]
        joining = _fit(pairs, hidden=256, epochs=24 if step == _PASSES - 1 else 6)
    things = [_things(one, [*merge(one.segments, joining.probability)][-1]) for one in examples]
    return ThingModels(joining, _fit(things, hidden=48, epochs=40))


def _grown_truly(example: Example, random: np.random.Generator) -> list[Round]:
    """States that hold no wrong join, to start from."""
    states = [weighed(example.segments, np.arange(len(example.segments)), lambda evidence: evidence[:, 0])]
    for _ in range(4):
        last = states[-1]
        instances, (small, large) = example.shared(last).argmax(axis=1), last.pairs
        same = random.permutation(np.flatnonzero(instances[small] == instances[large]))
        groups = np.arange(len(instances))
        groups[small[same]] = large[same]
        groups = np.unique(groups[groups], return_inverse=True)[1]
        states.append(
            weighed(last.segments.joined(groups), groups[last.owners], lambda evidence: evidence[:, 0])
        )
    return states


def _pairs(example: Example, state: Round, random: np.random.Generator) -> tuple[Array, Array]:
    """A sample of pairs, the larger ones more often, and whether each is of one thing."""
    known = example.shared(state)
    known[:, UNKNOWN] *= 0.3  # Labels stop short of the outline.
    instances = np.where(known.max(axis=1) > _MIN_PURITY * known.sum(axis=1), known.argmax(axis=1), UNKNOWN)
    first, second = instances[state.pairs]
    usable = np.flatnonzero((np.minimum(first, second) > UNKNOWN) & (np.maximum(first, second) > ROOM))
    keys = random.exponential(size=len(usable)) / state.segments.pixels[state.pairs[0, usable]]
    chosen = usable[np.argsort(keys)[:_PAIRS_A_ROUND]]
    return state.evidence[chosen], (first == second)[chosen]


def _things(example: Example, result: Round) -> tuple[Array, Array]:
    shared = example.shared(result)
    known = shared[:, ROOM:].sum(axis=1, keepdims=True)
    iou = (shared / (known + example.areas - shared + 1))[:, ROOM + 1 :].max(axis=1)
    usable = known[:, 0] > shared[:, UNKNOWN]
    return thing_evidence(result.segments, result.pairs, result.probabilities)[usable], iou[
        usable
    ] >= _WHOLE_IOU


def _fit(rows: Sequence[tuple[Array, Array]], hidden: int, epochs: int) -> Classifier:
    """In batches, since there are too many rows for `fit_classifier`."""
    features, targets = (np.concatenate(part) for part in zip(*rows, strict=True))
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    inputs, labels = torch.tensor((features - mean) / spread), torch.tensor(targets, dtype=torch.float32)
    torch.manual_seed(0)
    network = nn.Sequential(first := nn.Linear(len(mean), hidden), nn.ReLU(), second := nn.Linear(hidden, 1))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(labels)).split(512)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.012, len(batches) + 1)
    for batch in batches:
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(inputs[batch])[:, 0], labels[batch]).backward()
        optimiser.step()
        schedule.step()
    hidden_weights = first.weight.detach().numpy().T / spread[:, None]
    weights = np.zeros((len(mean) + hidden, 2), np.float32)
    weights[len(mean) :, 1] = second.weight.detach().numpy()[0]
    hidden_bias = first.bias.detach().numpy() - mean @ hidden_weights
    return Classifier(hidden_weights, hidden_bias, weights, np.array([0, second.bias.item()]))
