"""Short names for the array types in signatures."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = tuple[float, float, float]
Quaternion: TypeAlias = tuple[float, float, float, float]


def as_vector(values: Any) -> Vector:
    x, y, z = values
    return float(x), float(y), float(z)
