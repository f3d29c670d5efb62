"""What a user's own detector found in an image."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Real

from scene_describer.core.errors import InputError, check_type

MAX_DETECTIONS = 300
_MAX_NAME_LENGTH = 60


@dataclass(frozen=True)
class Detection:
    """`box2d` is left, top, width and height, in the pixels of the frame as it came."""

    name: str
    confidence: float
    box2d: tuple[float, float, float, float]

    def __post_init__(self) -> None:
        name = " ".join(self.name.replace("_", " ").split()) if isinstance(self.name, str) else ""
        if not (0 < len(name) <= _MAX_NAME_LENGTH and name.isprintable()):
            raise InputError(
                f"a detection's name must have 1 to {_MAX_NAME_LENGTH} printable characters,"
                f" not {self.name!r:.70}"
            )
        if not (isinstance(self.confidence, Real) and 0 <= self.confidence <= 1):
            raise InputError(f"the confidence of {name!r} must be from 0 to 1, not {self.confidence!r:.40}")
        try:
            left, top, width, height = box = tuple(map(float, self.box2d))
        except (TypeError, ValueError, OverflowError):
            left = top = width = height = math.nan
        if not (math.isfinite(left + top + width + height) and width > 0 and height > 0):
            raise InputError(
                f"the box of {name!r} must be left, top, width and height in pixels, not {self.box2d!r:.70}"
            )
        for field, value in (("name", name), ("confidence", float(self.confidence)), ("box2d", box)):
            object.__setattr__(self, field, value)


def checked_detections(detections: Iterable[Detection] | None) -> tuple[Detection, ...]:
    check_type("detections", detections, Iterable | None, "a list of Detection")
    listed = tuple(islice(() if detections is None else detections, MAX_DETECTIONS + 1))
    if len(listed) > MAX_DETECTIONS:
        raise InputError(
            f"a frame may have at most {MAX_DETECTIONS} detections; raise the detector's threshold"
        )
    for one in listed:
        check_type("each of the detections", one, Detection, "a Detection")
    return listed
