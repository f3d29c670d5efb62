"""From regions, whatever their source, to objects with cuboids."""

from collections.abc import Sequence

import cv2
import numpy as np

from scene_describer.core.boxes import Boxes
from scene_describer.core.ontology import kind_named
from scene_describer.core.scene import SceneObject
from scene_describer.geometry.extents import measure_extents
from scene_describer.geometry.room_layout import Cells, RoomLayout
from scene_describer.geometry.upright import to_cuboids
from scene_describer.perception.cuboids.regions import pixel_boxes
from scene_describer.perception.region_source import EncodedFrame, Region

_REACH_METRES = 1.0
"""A point of an unknown thing that is farther than this from its middle belongs to something else."""


def to_objects(
    regions: Sequence[Region], encoded: EncodedFrame, layout: RoomLayout
) -> tuple[SceneObject, ...]:
    """Numbered from 1, in the order of the regions."""
    cells, camera = encoded.cells, encoded.frame.camera
    regions = [region for region in regions if region.mask.any()]
    boxes = [_seen_box(one, cells, layout) if one.box is None else one.box for one in regions]
    cuboids = to_cuboids(Boxes.stacked(boxes), cells.rotation.astype(float))
    return tuple(
        SceneObject(
            number,
            region.label or (kind.label if (kind := kind_named(region.name)) else region.name),
            region.name,
            region.confidence,
            region.saliency,
            cuboid,
            pixel_boxes(region.mask, region.mask.shape, (camera.width, camera.height))[0],
            region.attributes,
            region.likely_color,
        )
        for number, (region, cuboid) in enumerate(zip(regions, cuboids, strict=True), start=1)
    )


def _seen_box(region: Region, cells: Cells, layout: RoomLayout) -> Boxes:
    shares = cv2.resize(region.mask.astype(np.float32), cells.shape[::-1], interpolation=cv2.INTER_AREA)
    masks = shares.reshape(1, -1) > shares.max() / 2
    return measure_extents(masks, cells, layout, np.full(1, _REACH_METRES), np.zeros(1, bool)).boxes[0]
