"""Gathers what is free, occupied and unseen, in the memory's upright frame.

Each cell holds its column as 64 bits, one for each layer in which a surface was measured. Layers count from
the floor as each view sees it, so that drift in height or tilt does not turn the floor into an obstacle.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, View
from scene_describer.core.space import CELL_SIZE, HEADROOM, Cell, Grid, Space
from scene_describer.geometry.floor_plane import LevelPlane, lowest_plane
from scene_describer.geometry.surface import sample_surface
from scene_describer.geometry.upright import upright_pose
from scene_describer.mapping.keyframe import MAX_RANGE, NOISE_GROWTH, FeatureImage, Keyframe, nearest_depth

MAX_SIDE = 1024  # Cells: 51 m and 9 MB. On a longer walk the far end is forgotten.
_GROWTH = 32  # Cells to spare on each side, so that the arrays are seldom copied.
_LAYERS, _FLOOR_LAYER = 64, 16  # Some lie under the floor, whose level may be a guess.
_USUAL_DROP, _MAX_DROP = 1.3, 3.0  # Metres from a camera to its floor. Farther is another storey's.
_SURE_DROP, _SURE_REACH = 1.0, 2.0
"""Metres. A plane that is nearer below the camera may be a table, unless it reaches this far."""
_AGREEMENT = 0.2  # Metres between two estimates of the same floor.
_BENEATH, _MAX_SHARE_BENEATH = 0.3, 0.05  # Metres, and of the cells. A glossy floor mirrors a few.
_LOWER_FLOOR_VIEWS = 3  # Views in a row that it takes to show that the floor was a table.
_FLOOR_NOISE = 0.035, 0.012  # Metres, and more for each metre of range. Anything lower is floor.
_UNLEVELLED_NOISE = 0.08, 0.03  # Likewise, in a view with too little floor to level it by.
_HIDING = 0.1  # Metres before a place from which a surface hides it.
_STRAY_SHARE = 0.3  # Of the pixels around a measurement that have one too. A black chair has a few more.
_SPECK = 6  # Layers of cells: less than a litre.
_BEARINGS = 180
_ONE = np.uint64(1)


def _layers(low: float, high: float) -> np.uint64:
    first, last = (_FLOOR_LAYER + round(height / CELL_SIZE) for height in (low, high))
    return np.uint64((1 << last) - (1 << first))


_IN_THE_WAY = _layers(0, HEADROOM)
_ANKLE_DEEP = _layers(-_FLOOR_LAYER * CELL_SIZE, 0.15)
"""With the floor right behind them, these layers cannot be seen through."""


@dataclass(frozen=True, eq=False)
class _GridProjection:
    """How one view looks at a window of the grid."""

    image: FeatureImage
    rotation: Array
    floor: LevelPlane
    corner: Array
    """The window's, from the camera."""

    def locate(
        self, rows: Array, columns: Array, cells: Array, layers: Array
    ) -> tuple[Array, tuple[Array, Array], Array]:
        """Which places are in view, and their pixels and depths. Each is a layer of one of these cells."""
        bases = (np.column_stack([columns, rows]) + 0.5) * CELL_SIZE + self.corner
        bases = np.column_stack([bases, bases @ self.floor.slope - self.floor.drop]) @ self.rotation
        rises = ((layers - _FLOOR_LAYER + 0.5) * CELL_SIZE).astype(np.float32)
        x, y, z = bases.T.astype(np.float32).take(cells, axis=1) + self.rotation[2][:, None] * rises
        camera, ahead = self.image.camera, np.maximum(z, 0.1)
        column, row = x / ahead * camera.fx + (camera.cx + 0.5), y / ahead * camera.fy + (camera.cy + 0.5)
        inside = (z > 0.2) & (column >= 0) & (column < camera.width) & (row >= 0) & (row < camera.height)
        return inside, (row[inside].astype(int), column[inside].astype(int)), z[inside]


@dataclass(eq=False)
class Occupancy:
    solid: Array = field(default_factory=lambda: np.zeros((1, 1), np.uint64))
    ground: Array = field(default_factory=lambda: np.zeros((1, 1), np.uint8))
    """Each cell's `Cell`, were nothing solid in it."""
    corner: Array = field(default_factory=lambda: np.zeros(2, int))
    """The x and y of the first cell, in cells."""
    level: float | None = None
    """The z of the floor under the latest view, or a guess at it."""
    floor_seen: bool = False
    _lower_floors: int = field(default=0, init=False)
    _flattened: tuple[Array, Array] | None = field(default=None, init=False)

    @classmethod
    def of(cls, views: Iterable[Keyframe], floor: float | None = None) -> "Occupancy":
        """From views in their order, as after their poses were corrected. `floor` is its z, if known."""
        occupancy = cls()
        for view in views:
            occupancy.add(view, None if floor is None else float(view.pose[2, 3]) - floor)
        return occupancy

    @property
    def floor(self) -> float | None:
        return self.level if self.floor_seen else None

    def add(self, view: Keyframe, camera_height: float | None = None) -> None:
        """`camera_height` is a second opinion, such as the parser's, that tells the floor from a table."""
        image, position = view.image, view.pose[:3, 3]
        rotation = view.pose[:3, :3].astype(np.float32)
        plane, levelled = self._find_floor(image, rotation, float(position[2]), camera_height)
        usable = _without_flying_pixels(image.depth)
        ranges = image.depth[usable]
        if not len(ranges):
            return
        points = (image.camera.rays[usable] * ranges[:, None]) @ rotation.T
        heights, near = plane.heights(points), ranges < MAX_RANGE
        offsets = points[:, :2] * np.minimum(1, MAX_RANGE / ranges)[:, None]
        cells = np.floor((offsets + position[:2]) / CELL_SIZE).astype(int)
        here = np.floor(position[:2] / CELL_SIZE).astype(int)
        low = np.minimum([axis.min() for axis in cells.T], here) - 2
        solid, ground = self._window(low, np.maximum([axis.max() for axis in cells.T], here) + 3)
        columns, rows = (cells - low).T

        base, growth = _FLOOR_NOISE if levelled else _UNLEVELLED_NOISE
        noise = base + growth * ranges
        _mark_looked_over(ground, offsets, position[:2] / CELL_SIZE - low)
        projection = _GridProjection(image, rotation, plane, low * CELL_SIZE - position[:2])
        # Stray measurements amid holes do not outweigh a view that has seen the place free.
        stray = (_measured_share(image.depth)[usable] < _STRAY_SHARE) & (ground[rows, columns] == Cell.FREE)
        if levelled:
            on_floor = near & (np.abs(heights) < noise)
            floor = np.zeros(ground.shape, np.uint8)
            floor[rows[on_floor], columns[on_floor]] = 1
            seen = _closed(floor) > 0
            solid[seen] &= ~_ANKLE_DEEP
            _mark_free(ground, seen, projection)
        _clear_seen_through(solid, projection)
        layers = np.floor(heights / CELL_SIZE).astype(int) + _FLOOR_LAYER
        hit = near & (layers >= 0) & (layers < _LAYERS) & (np.abs(heights) > noise) & ~stray
        hits = np.zeros((*solid.shape, _LAYERS), bool)
        hits[rows[hit], columns[hit], layers[hit]] = True
        solid |= np.packbits(hits, bitorder="little").view("<u8").reshape(solid.shape)
        self._flattened = None

    def space(self, to_camera: Array) -> Space:
        """As it is now, for a scene whose optical frame `to_camera` leads to."""
        if self._flattened is None:
            blocking = _without_specks(self.solid & _IN_THE_WAY)
            occupied, heights = blocking > 0, np.zeros(blocking.shape, np.uint8)
            top_layers = np.frexp(blocking[occupied].astype(float))[1] - _FLOOR_LAYER
            heights[occupied] = top_layers * round(100 * CELL_SIZE)
            heights = np.where(occupied, heights, _closed(heights))
            self._flattened = np.where(heights > 0, np.uint8(Cell.OCCUPIED), self.ground), heights
        cells, heights = self._flattened
        pose = np.eye(4)
        pose[:3, 3] = *(self.corner * CELL_SIZE), self.level or 0.0
        return Space(Grid(cells, heights, to_camera @ pose, self.floor_seen))

    def _find_floor(
        self, image: FeatureImage, rotation: Array, camera_z: float, opinion: float | None
    ) -> tuple[LevelPlane, bool]:
        """The floor below a view, and whether that view shows it."""
        if self.level is None or not 0 < camera_z - self.level < _MAX_DROP:
            self.solid, self.ground = np.zeros_like(self.solid), np.zeros_like(self.ground)
            self.level, self.floor_seen = camera_z - min(opinion or _USUAL_DROP, _MAX_DROP - 1), False
        rows, columns = image.depth.shape
        surface = sample_surface(image.depth, image.camera, (rows // 3 + 2, columns // 3 + 2))
        drop = camera_z - self.level
        if self.floor_seen and (plane := lowest_plane(surface, rotation, drop)):
            self.level, self._lower_floors = camera_z - (drop + plane.drop) / 2, 0
        else:
            plane = None
        if plane is None or (opinion or 0) > drop + _AGREEMENT:
            lowest = lowest_plane(surface, rotation)
            if lowest and self._is_new_floor(lowest, drop, opinion):
                self._move_floor(camera_z - lowest.drop, round((lowest.drop - drop) / CELL_SIZE))
                plane = lowest
        return plane or LevelPlane(drop, np.zeros(2)), plane is not None

    def _is_new_floor(self, plane: LevelPlane, earlier_drop: float, opinion: float | None) -> bool:
        if plane.drop >= _MAX_DROP or (plane.drop < _SURE_DROP and plane.reach < _SURE_REACH):
            return False
        agreed = opinion is not None and abs(plane.drop - opinion) < _AGREEMENT
        if not self.floor_seen:
            return (agreed or opinion is None) and not self._is_undercut(earlier_drop - plane.drop)
        self._lower_floors += agreed and plane.drop > earlier_drop + _AGREEMENT
        return self._lower_floors >= _LOWER_FLOOR_VIEWS

    def _is_undercut(self, height: float) -> bool:
        """Whether earlier views have shown things well below a plane, as they do below a long desk."""
        top = np.clip(height - _BENEATH, -_FLOOR_LAYER * CELL_SIZE, HEADROOM)
        beneath = self.solid & _layers(-_FLOOR_LAYER * CELL_SIZE, top)
        return bool(np.count_nonzero(beneath) > _MAX_SHARE_BENEATH * np.count_nonzero(self.solid))

    def _move_floor(self, level: float, layers_down: int) -> None:
        """What was taken for the floor until now is a surface like any other."""
        was_floor = self.ground == Cell.FREE
        self.solid[was_floor] |= _ONE << np.uint64(_FLOOR_LAYER)
        self.ground[was_floor] = Cell.LOOKED_OVER
        shift = np.uint64(abs(layers_down))
        self.solid = self.solid << shift if layers_down > 0 else self.solid >> shift
        self.solid &= ~_ANKLE_DEEP  # Glimpses of the floor, from before it was known as such.
        self.level, self.floor_seen, self._lower_floors = level, True, 0

    def _window(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Views of `solid` and `ground` from one (x, y) cell up to another. The arrays grow to hold them."""
        start, end = self.corner, self.corner + self.solid.shape[::-1]
        if (low < start).any() or (high > end).any():
            if self.solid.size == 1:
                start, end = low, high
            first = np.where(low < start, low - _GROWTH, np.maximum(start, high + _GROWTH - MAX_SIDE))
            last = np.minimum(np.where(high > end, high + _GROWTH, end), first + MAX_SIDE)
            self.solid, self.ground = (
                _recut(layer, first - self.corner, last - first) for layer in (self.solid, self.ground)
            )
            self.corner = first
        window = _slices(low - self.corner, high - self.corner)
        return self.solid[window], self.ground[window]


def space_of_view(frame: Frame, scene: Scene) -> Space | None:
    """What one frame shows, for a still or while the pose is lost. It costs nothing until it is used."""
    if scene.view is View.NO_DEPTH:
        return None
    return Space(partial(_grid_of_view, frame, scene.up, scene.camera_height))


def _grid_of_view(frame: Frame, up: Vector, camera_height: float | None) -> Grid:
    view, occupancy = Keyframe(FeatureImage.of(frame), upright_pose(up)), Occupancy()
    occupancy.add(view, camera_height)
    return occupancy.space(view.to_camera).grid


def _closed(layer: Array) -> Array:
    """On a level surface far off, the rows of the image fall more than a cell apart."""
    return cv2.morphologyEx(layer, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8), borderValue=0)


def _slices(low: Array, high: Array) -> tuple[slice, slice]:
    return np.s_[low[1] : high[1], low[0] : high[0]]


def _recut(layer: Array, offset: Array, size: Array) -> Array:
    """The `size` cells from `offset` on, with zeros where the layer has none."""
    result = np.zeros(size[::-1], layer.dtype)
    low, high = np.maximum(offset, 0), np.minimum(offset + size, layer.shape[::-1])
    if (low < high).all():
        result[_slices(low - offset, high - offset)] = layer[_slices(low, high)]
    return result


def _without_flying_pixels(depth: Array) -> Array:
    """The measured pixels, less those in the air between two surfaces, which few neighbours agree with."""
    padded, slack = np.pad(depth, 1), 0.02 + 0.02 * depth
    rows, columns = depth.shape
    agreeing = np.zeros(depth.shape, np.uint8)
    for row, column in np.ndindex(3, 3):
        agreeing += cv2.absdiff(padded[row : row + rows, column : column + columns], depth) < slack
    return (depth > 0) & (agreeing >= 3)


def _measured_share(depth: Array) -> Array:
    return cv2.blur((depth > 0).astype(np.float32), (7, 7))


def _without_specks(solid: Array) -> Array:
    """A few layers that hang in the air, with nothing near to hold them, are the sensor's noise."""
    filled = solid > 0
    count, pieces = cv2.connectedComponents(cv2.dilate(filled.astype(np.uint8), np.ones((3, 3), np.uint8)))
    held, owners = solid[filled], pieces[filled]
    layers = np.unpackbits(held.view(np.uint8)).reshape(-1, _LAYERS).sum(axis=1)
    standing = np.bincount(owners, (held & _ANKLE_DEEP) > 0, count) > 0
    return solid * (standing | (np.bincount(owners, layers, count) > _SPECK)).take(pieces.astype(int))


def _mark_looked_over(ground: Array, offsets: Array, camera: Array) -> None:
    """From the camera, whose place is given in cells, to the farthest point of each bearing."""
    x, y = offsets[::3].T
    bearings = (np.arctan2(y, x) * (_BEARINGS / (2 * np.pi)) + _BEARINGS).astype(int) % _BEARINGS
    reach = np.zeros(_BEARINGS, x.dtype)
    np.maximum.at(reach, bearings, np.hypot(x, y) / CELL_SIZE)
    angles = (np.arange(_BEARINGS) + 0.5) * (2 * np.pi / _BEARINGS)
    outline = camera + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    fan = cv2.fillPoly(np.zeros(ground.shape, np.uint8), [outline.astype(np.int32)], int(Cell.LOOKED_OVER))
    np.maximum(ground, fan, out=ground)


def _mark_free(ground: Array, floor_seen: Array, projection: _GridProjection) -> None:
    """Floor that shows from under a bed is not free: what stands on it is hidden."""
    rows, columns = np.nonzero(floor_seen & (ground != Cell.FREE))
    layers = np.arange(_FLOOR_LAYER + 2, _FLOOR_LAYER + round(HEADROOM / CELL_SIZE))
    cells = np.repeat(np.arange(len(rows)), len(layers))
    inside, pixels, ranges = projection.locate(rows, columns, cells, np.tile(layers, len(rows)))
    # The farthest depth beside a pixel forgives the edge of what stands next to the column.
    depth = cv2.dilate(projection.image.depth, np.ones((1, 3), np.uint8))[pixels]
    hidden = (depth > 0) & (depth < ranges - _HIDING)
    free = np.bincount(cells[inside][hidden], minlength=len(rows)) == 0
    ground[rows[free], columns[free]] = Cell.FREE


def _clear_seen_through(solid: Array, projection: _GridProjection) -> None:
    """Empties the layers behind which this view measures something."""
    rows, columns = np.nonzero(solid)
    bits = np.unpackbits(solid[rows, columns].astype("<u8").view(np.uint8), bitorder="little")
    held, depth = np.flatnonzero(bits.view(bool)), projection.image.depth
    inside, pixels, ranges = projection.locate(rows, columns, held // _LAYERS, held % _LAYERS)
    # The nearest depth around a pixel spares thin things. Dark ones give holes, which prove nothing.
    behind = (nearest_depth(depth, 5) * (depth > 0))[pixels]
    bits[held[inside][behind > ranges + CELL_SIZE + NOISE_GROWTH * ranges**2]] = 0
    solid[rows, columns] = np.packbits(bits, bitorder="little").view("<u8")
