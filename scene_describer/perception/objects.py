"""From regions, whatever their source, to objects with cuboids."""

from collections.abc import Sequence

import numpy as np

from scene_describer.core.boxes import Boxes
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.ontology import kind_named
from scene_describer.core.scene import SceneObject
from scene_describer.geometry.extents import measure_extents
from scene_describer.geometry.room_layout import Cells, RoomLayout
from scene_describer.geometry.upright import to_cuboids
from scene_describer.perception.cuboids.regions import pixel_boxes
from scene_describer.perception.overlaps import on_cells
from scene_describer.perception.region_source import EncodedFrame, Region

_REACH_METRES = 1.0
"""A point of an unknown thing that is farther than this from its middle belongs to something else."""


def to_objects(
    regions: Sequence[Region], encoded: EncodedFrame, layout: RoomLayout
) -> tuple[SceneObject, ...]:
    """Numbered from 1, in the order of the regions."""
    cells, camera = encoded.cells, encoded.frame.camera
    boxes = [_seen_box(one, cells, layout) if one.box is None else one.box for one in regions]
    cuboids = to_cuboids(Boxes.stacked(boxes), cells.rotation.astype(float))
    size = camera.width, camera.height
    return tuple(
        _object(number, *pair, size)
        for number, pair in enumerate(zip(regions, cuboids, strict=True), start=1)
    )


def _object(number: int, region: Region, cuboid: Cuboid, image_size: tuple[int, int]) -> SceneObject:
    left, top, width, height = box2d = (
        region.box2d or pixel_boxes(region.mask, region.mask.shape, image_size)[0]
    )
    across, down = np.divide(region.mask.shape[::-1], image_size)
    x, y = int(left * across + 0.5), int(top * down + 0.5)
    mask = region.mask[y : y + max(1, round(height * down)), x : x + max(1, round(width * across))].copy()
    label = region.label or (kind.label if (kind := kind_named(region.name)) else region.name)
    return SceneObject(
        number,
        label,
        region.name,
        region.confidence,
        region.saliency,
        cuboid,
        box2d,
        region.attributes,
        region.likely_color,
        mask=mask if mask.size else None,
        detection=region.detection,
    )


def _seen_box(region: Region, cells: Cells, layout: RoomLayout) -> Boxes:
    shares = on_cells(region.mask, cells)
    masks = shares[None] > shares.max() / 2
    return measure_extents(masks, cells, layout, np.full(1, _REACH_METRES), np.zeros(1, bool)).boxes[0]
