"""Corrupts a good message in one or two places."""

import math
from array import array
from copy import deepcopy
from random import Random
from typing import Any

import numpy as np

_FLOATS = (math.nan, math.inf, -math.inf, 0.0, -1.0, 1e-30, 1e30)
_TEXTS = (
    "",
    " ",
    "?",
    "\x01\x1b[2J",
    "$(x) <b> [[h]] {0} %s",
    "é" * 6000,
    "32FC1",
    "mono8",
    "; compressedDepth rvl",
)
_INTEGERS = {
    "uint8": (0, 2, 255),
    "int32": (0, -1, 2**31 - 1),
    "uint32": (0, 1, 17, 100_000, 2**32 - 1),
    "int64": (0, -1, 2**63 - 1),
}


def corrupted(message: Any, random: Random) -> Any:
    copy = deepcopy(message)
    for _ in range(random.choice((1, 2))):
        _corrupt(copy, random)
    return copy


def _corrupt(message: Any, random: Random) -> None:
    name, kind = random.choice(sorted(message.get_fields_and_field_types().items()))
    value = getattr(message, name)
    if isinstance(value, bool):
        setattr(message, name, not value)
    elif isinstance(value, str | float | int):
        choices = (
            _TEXTS if isinstance(value, str) else _FLOATS if isinstance(value, float) else _INTEGERS[kind]
        )
        setattr(message, name, random.choice(choices))
    elif isinstance(value, np.ndarray):
        value[random.randrange(len(value))] = random.choice(_FLOATS)
    elif isinstance(value, array):
        setattr(message, name, _corrupted_array(value, random))
    elif not isinstance(value, list):
        _corrupt(value, random)
    elif value and not isinstance(value[0], str) and random.random() < 0.7:
        _corrupt(random.choice(value), random)
    else:
        bounded = "," in kind
        setattr(message, name, [] if bounded else value * random.choice((0, 2, 200)))


def _corrupted_array(values: array, random: Random) -> array:
    size = random.choice((0, 3, len(values) // 2, len(values), len(values) + 1))
    return array(values.typecode, random.randbytes(size * values.itemsize))
