"""Inference in a pairwise CRF over a room's class and its cuboids' classes."""

import logging
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import softmax

from scene_describer.arrays import Array

BACKGROUND = 0
MAX_EXACT_CUBOIDS = 7

_MAX_SWEEPS = 60
_TOLERANCE = 1e-3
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


def messages(field: Field, beliefs: Beliefs) -> tuple[Array, Array]:
    """Each variable's own potential plus what all the others expect of it."""
    flat = beliefs.cuboids.ravel()
    room_cuboid = field.room_cuboid.reshape(len(field.room), flat.size)
    context = beliefs.room @ room_cuboid + field.pairs.reshape(flat.size, flat.size) @ flat
    return field.room + room_cuboid @ flat, field.cuboids + context.reshape(field.cuboids.shape)


def lower_bound(field: Field, beliefs: Beliefs) -> float:
    """The variational bound on the log partition function, which message passing raises."""
    return _bound(field, beliefs, messages(field, beliefs))


def pass_messages(field: Field, sweeps: int = _MAX_SWEEPS) -> Beliefs:
    """Variational message passing on all variables at once.

    The parallel update is always an ascent direction of the bound, and is halved until the bound rises, so
    unlike loopy belief propagation it cannot oscillate.
    """
    beliefs = _greedy_start(field)
    incoming = messages(field, beliefs)
    bound = _bound(field, beliefs, incoming)
    for _ in range(sweeps):
        to_room = softmax(incoming[0]) - beliefs.room
        to_cuboids = softmax(incoming[1], axis=1) - beliefs.cuboids if len(field.cuboids) else beliefs.cuboids
        if max(np.abs(to_room).max(), np.abs(to_cuboids).max(initial=0)) < _TOLERANCE:
            break
        for step in 0.5 ** np.arange(12):
            trial = Beliefs(beliefs.room + step * to_room, beliefs.cuboids + step * to_cuboids)
            trial_incoming = messages(field, trial)
            trial_bound = _bound(field, trial, trial_incoming)
            if trial_bound > bound:
                beliefs, incoming, bound = trial, trial_incoming, trial_bound
                break
        else:
            break
    return beliefs


def infer_exactly(field: Field) -> Beliefs:
    """True marginals by variable elimination, whose cost is exponential in the number of cuboids."""
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteMarkovNetwork

    count = len(field.cuboids)
    names = [f"cuboid{index}" for index in range(count)]
    tables = [(["room"], field.room)]
    tables += [(["room", names[i]], field.room_cuboid[:, i] + field.cuboids[i]) for i in range(count)]
    tables += [([names[i], names[j]], field.pairs[i, :, j]) for i, j in combinations(range(count), 2)]
    network = DiscreteMarkovNetwork([scope for scope, _ in tables[1:]])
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


def _bound(field: Field, beliefs: Beliefs, incoming: tuple[Array, Array]) -> float:
    # Every shared potential is in the messages to both of its ends, hence the halves.
    parts = ((beliefs.room, field.room, incoming[0]), (beliefs.cuboids, field.cuboids, incoming[1]))
    return sum(
        float((belief * ((own + total) / 2 - np.log(belief + 1e-30))).sum()) for belief, own, total in parts
    )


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
