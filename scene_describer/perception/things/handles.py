"""A handle meets its mug or pan at two thin places, which the depth may miss."""

from collections.abc import Sequence
from dataclasses import replace

from scene_describer.core.boxes import Boxes
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.geometry.upright import beyond_sides
from scene_describer.perception.region_source import Region

_MAX_REACH, _MAX_THICKNESS = 0.06, 0.03  # Metres, seen from above.
_MIN_CLEARANCE = 0.008  # Metres between a handle's lower end and its thing's base.
_MAX_GAP = 0.035  # Metres from a handle's middle to its thing's box.
_MAX_SHARE = 0.45  # Of its thing's pixels.


def with_handles_joined(things: Sequence[Region], levels: Sequence[float]) -> list[Region | None]:
    """In their order, with None for each handle. Boxes are as seen, and `levels` the z of their supports."""
    result: list[Region | None] = list(things)
    for row, handle in enumerate(things):
        if handle.box is None or handle.box.bottom - levels[row] < _MIN_CLEARANCE:
            continue
        for other, body in enumerate(result):
            if (
                body
                and body.box is not None
                and body.confidence >= SURE_OBJECT
                and (_hangs_on(handle.box, body.box) and handle.mask.sum() < _MAX_SHARE * body.mask.sum())
            ):
                result[row], result[other] = None, replace(body, mask=body.mask | handle.mask)
                break
    return result


def _hangs_on(handle: Boxes, body: Boxes) -> bool:
    thickness, reach = sorted(handle.size[:2])
    outside = beyond_sides(body, handle.center)[0, 0, :2].max()
    return bool(
        thickness < _MAX_THICKNESS
        and reach < _MAX_REACH
        and -_MAX_THICKNESS / 2 < outside < _MAX_GAP
        and handle.top < body.top + _MIN_CLEARANCE
        and handle.center[2] > body.bottom
    )
