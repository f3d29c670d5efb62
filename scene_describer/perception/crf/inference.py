"""Inference in a pairwise CRF over a room's class and its cuboids' classes."""

import logging
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import softmax

from scene_describer.core.arrays import Array

BACKGROUND = 0
MAX_EXACT_CUBOIDS = 7  # Each one more multiplies the time by the number of its states.

_MAX_SWEEPS = 60
_TOLERANCE = 1e-3  # The change in any probability under which the beliefs have settled.
_STEPS = [0.5**halvings for halvings in range(12)]
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Field:
    """Log potentials. Each of n cuboids has s states, of which the first is the background."""

    room: Array
    """(rooms,)"""
    cuboids: Array
    """(n, s)"""
    room_cuboid: Array
    """(rooms, n, s)"""
    pairs: Array
    """(n, s, n, s), symmetric, and zero between a cuboid and itself."""


@dataclass(frozen=True, eq=False)
class Beliefs:
    room: Array
    cuboids: Array


class _Flat:
    """A field whose variables' states lie end to end, the room's first, so that a sweep is one product."""

    def __init__(self, field: Field) -> None:
        self._rooms, self._shape = len(field.room), field.cuboids.shape
        size = field.cuboids.size
        room_cuboid = field.room_cuboid.reshape(self._rooms, size)
        self.own = np.append(field.room, field.cuboids)
        self.shared = np.block(
            [[np.zeros((self._rooms,) * 2), room_cuboid], [room_cuboid.T, field.pairs.reshape(size, size)]]
        )
        self._counts = np.array([self._rooms] + [self._shape[1]] * self._shape[0])
        self._starts = np.cumsum(self._counts) - self._counts

    def split(self, states: Array) -> tuple[Array, Array]:
        return states[: self._rooms], states[self._rooms :].reshape(self._shape)

    def softmax(self, scores: Array) -> Array:
        powers = np.exp(scores - np.maximum.reduceat(scores, self._starts).repeat(self._counts))
        return powers / np.add.reduceat(powers, self._starts).repeat(self._counts)

    def bound(self, beliefs: Array, incoming: Array) -> float:
        # Every shared potential is in the messages to both of its ends, hence the half.
        return float(beliefs @ ((self.own + incoming) / 2 - np.log(beliefs + 1e-30)))


def cuboid_scores(field: Field, beliefs: Beliefs) -> Array:
    """Each cuboid's own potential plus what all the other variables expect of it."""
    from_room = np.tensordot(beliefs.room, field.room_cuboid, 1)
    return field.cuboids + from_room + np.tensordot(field.pairs, beliefs.cuboids, 2)


def lower_bound(field: Field, beliefs: Beliefs) -> float:
    """The variational bound on the log partition function, which message passing raises."""
    flat, states = _Flat(field), np.append(beliefs.room, beliefs.cuboids)
    return flat.bound(states, flat.own + flat.shared @ states)


def pass_messages(field: Field, sweeps: int = _MAX_SWEEPS) -> Beliefs:
    """Variational message passing on all variables at once.

    The parallel update is always an ascent direction of the bound, and is halved until the bound rises, so
    unlike loopy belief propagation it cannot oscillate.
    """
    flat, start = _Flat(field), _greedy_start(field)
    beliefs = np.append(start.room, start.cuboids)
    incoming = flat.own + flat.shared @ beliefs
    bound = flat.bound(beliefs, incoming)
    for _ in range(sweeps):
        update = flat.softmax(incoming) - beliefs
        if np.abs(update).max() < _TOLERANCE:
            break
        effect = flat.shared @ update
        for step in _STEPS:
            trial = beliefs + step * update, incoming + step * effect
            if (trial_bound := flat.bound(*trial)) > bound:
                (beliefs, incoming), bound = trial, trial_bound
                break
        else:
            break
    return Beliefs(*flat.split(beliefs))


def infer_exactly(field: Field) -> Beliefs:
    """True marginals by variable elimination, whose cost is exponential in the number of cuboids."""
    from pgmpy import models
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.inference import VariableElimination

    count = len(field.cuboids)
    names = [f"cuboid{index}" for index in range(count)]
    tables = [(["room"], field.room)]
    tables += [(["room", names[i]], field.room_cuboid[:, i] + field.cuboids[i]) for i in range(count)]
    tables += [([names[i], names[j]], field.pairs[i, :, j]) for i, j in combinations(range(count), 2)]
    # pgmpy 1.0, the last for NumPy 1, has only the older name.
    network = (getattr(models, "DiscreteMarkovNetwork", None) or models.MarkovNetwork)(
        [scope for scope, _ in tables[1:]]
    )
    network.add_node("room")
    network.add_factors(
        *(DiscreteFactor(scope, table.shape, np.exp(table - table.max())) for scope, table in tables)
    )
    marginals = VariableElimination(network).query(["room", *names], joint=False, show_progress=False)
    room, *cuboids = (marginals[name].values / marginals[name].values.sum() for name in ["room", *names])
    return Beliefs(room, np.array(cuboids).reshape(field.cuboids.shape))


def infer(field: Field, exact: bool = False) -> Beliefs:
    if exact and len(field.cuboids) <= MAX_EXACT_CUBOIDS:
        return infer_exactly(field)
    if exact:
        _log.warning("%d candidates are too many for exact inference; passing messages.", len(field.cuboids))
    return pass_messages(field)


def _greedy_start(field: Field) -> Beliefs:
    """Rival cuboids would tie under a parallel update, so the stronger one is placed first."""
    room = softmax(field.room)
    scores = field.cuboids + np.tensordot(room, field.room_cuboid, 1)
    cuboids = np.zeros_like(scores)
    cuboids[:, BACKGROUND] = 1
    scores += field.pairs[..., BACKGROUND].sum(axis=2)
    for index in np.argsort(scores[:, BACKGROUND] - scores[:, 1:].max(axis=1), kind="stable"):
        state = scores[index].argmax()
        if state != BACKGROUND:
            cuboids[index, BACKGROUND], cuboids[index, state] = 0, 1
            scores += field.pairs[index, state] - field.pairs[index, BACKGROUND]
    return Beliefs(room, cuboids)
