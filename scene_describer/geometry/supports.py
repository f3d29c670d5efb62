"""The level surfaces that things can stand on: tables, counters, shelves, seats and the floor."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.room_layout import Cells

MAX_RANGE_METRES = 3.0
"""Beyond this a mug is a few pixels, and as deep as the depth's noise."""

_MAX_PLANES = 6
_HYPOTHESES = 48
_MIN_LEVEL_COSINE = 0.9
_MIN_CELL_SHARE = 0.004
_MIN_AREA_SQUARE_METRES = 0.04
"""As little as may show of a crowded counter or a shelf."""
_DOMINANT_CELL_SHARE = 0.2
_LID_AREA_SQUARE_METRES, _LID_HEIGHT_METRES = 0.25, 0.3
"""A level patch that is smaller, and no higher over a larger one, is the top of a thing."""
_SHELF_SPACING_METRES = 0.22
_PLAN_STEP_METRES = 0.04
_BRIDGED_STEPS = 9
"""Things hide stretches of their support, so level patches this near each other are one."""


@dataclass(frozen=True, eq=False)
class Support:
    """In the upright frame. It may be a little out of level, since the up vector has its errors."""

    plane: Array
    """A point is `plane[:3] . p + plane[3]` above it."""
    outline: Array
    """(n, 2) corners of the convex hull of what was seen of it, from above."""
    area: float

    def height_of(self, points: Array) -> Array:
        return points @ self.plane[:3] + self.plane[3]

    def level_at(self, point: Array) -> float:
        """Its z under or over a point."""
        return float(-(self.plane[:2] @ point[:2] + self.plane[3]) / self.plane[2])

    def beyond_outline(self, points: Array) -> Array:
        """Metres from the outline, seen from above; negative inside."""
        sides = np.roll(self.outline, -1, axis=0) - self.outline
        outward = np.stack([sides[:, 1], -sides[:, 0]]) / (np.hypot(*sides.T) + 1e-9)
        offsets = np.einsum("nk,kn->n", self.outline, outward)
        return (outward.T @ points[:, :2].T - offsets[:, None]).max(axis=0)


def plane_tolerance(depths: Array) -> Array:
    """How far a flat surface seems to stray from its plane, in metres, at these depths."""
    return 0.007 + 0.004 * depths**2


def find_supports(cells: Cells) -> list[Support]:
    """The lowest comes first."""
    depths = cells.points @ cells.rotation[:, 2]
    level = cells.flat & (cells.normals[:, 2] > _MIN_LEVEL_COSINE - 0.1) & (depths < MAX_RANGE_METRES)
    points, normals, tolerances = cells.points[level], cells.normals[level], plane_tolerance(depths[level])
    least = _MIN_CELL_SHARE * len(cells.points)
    patches: list[tuple[Support, int]] = []
    for _ in range(_MAX_PLANES):
        if len(points) < least:
            break
        plane = _best_plane(points, normals, tolerances)
        distances = np.abs(points @ plane[:3] + plane[3])
        left = distances > 1.5 * tolerances
        for patch, count in _patches(plane, points[distances < tolerances]):
            if count >= least and plane[2] > _MIN_LEVEL_COSINE:
                patches.append((patch, count))
                # The tops of several things could otherwise pass for a plane of their own.
                rise = patch.height_of(points)
                left &= ~((rise > 0) & (rise < _SHELF_SPACING_METRES) & (patch.beyond_outline(points) < 0))
        points, normals, tolerances = points[left], normals[left], tolerances[left]
    large = [
        patch
        for patch, count in patches
        if patch.area >= _MIN_AREA_SQUARE_METRES or count > _DOMINANT_CELL_SHARE * len(cells.points)
    ]
    return sorted((one for one in large if not _is_lid(one, large)), key=lambda one: _middle(one)[0, 2])


def _best_plane(points: Array, normals: Array, tolerances: Array) -> Array:
    seeds = np.linspace(0, len(points) - 1, _HYPOTHESES).astype(int)
    directions = np.vstack([normals[seeds], np.tile(np.array([0, 0, 1], np.float32), (_HYPOTHESES, 1))])
    offsets = -np.einsum("nk,nk->n", directions, np.tile(points[seeds], (2, 1)))
    best = (np.abs(directions @ points.T + offsets[:, None]) < tolerances).sum(axis=1).argmax()
    plane = np.append(directions[best], offsets[best])
    for slack in (1.5, 1.5, 1.0, 1.0):
        inliers = points[np.abs(points @ plane[:3] + plane[3]) < slack * tolerances]
        if len(inliers) > 3:
            centre = inliers.mean(axis=0)
            # The last term holds a narrow strip level, which would otherwise be free to roll.
            scatter = np.cov(inliers.T) + np.diag([1e-4, 1e-4, 0])
            normal = np.linalg.eigh(scatter)[1][:, 0]
            normal *= np.copysign(1, normal[2])
            plane = np.append(normal, -normal @ centre)
    return plane.astype(np.float32)


def _patches(plane: Array, points: Array) -> list[tuple[Support, int]]:
    """The separate parts of one plane, each with its number of points."""
    if not len(points):
        return []
    columns, rows = ((points[:, :2] - points[:, :2].min(axis=0)) / _PLAN_STEP_METRES).astype(int).T
    plan = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    plan[rows, columns] = 1
    parts = cv2.connectedComponents(cv2.dilate(plan, np.ones((_BRIDGED_STEPS,) * 2, np.uint8)))[1][
        rows, columns
    ]
    found = []
    for part in np.unique(parts):
        hull = cv2.approxPolyDP(cv2.convexHull(np.ascontiguousarray(points[parts == part, :2])), 0.01, True)
        if len(hull) >= 3:
            outline = cv2.convexHull(hull, clockwise=False)[:, 0]
            found.append((Support(plane, outline, cv2.contourArea(outline)), int((parts == part).sum())))
    return found


def _middle(support: Support) -> Array:
    middle = support.outline.mean(axis=0)
    return np.array([[*middle, support.level_at(middle)]])


def _is_lid(patch: Support, others: list[Support]) -> bool:
    middle = _middle(patch)
    return patch.area < _LID_AREA_SQUARE_METRES and any(
        other.area > 2 * patch.area
        and 0 < other.height_of(middle)[0] < _LID_HEIGHT_METRES
        and other.beyond_outline(middle)[0] < 0
        for other in others
    )
