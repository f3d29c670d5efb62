"""A place on the floor from which a robot faces an object."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from numbers import Real

import numpy as np

from scene_describer.core.arrays import Array, Quaternion, Vector, as_vector
from scene_describer.core.boxes import Boxes
from scene_describer.core.errors import InputError, check_type
from scene_describer.core.poses import rigid_transform, to_quaternion, transform
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.core.space import CELL_SIZE, Grid
from scene_describer.geometry.routes import FLAT, Routes, gaps_to, line
from scene_describer.geometry.upright import to_box

RADII, STAND_OFFS = (0.05, 1.5), (0.0, 5.0)  # Metres.
_MARGIN = 0.05  # Metres beyond the radius, for the errors of depth and pose.
_FARTHER = 1.2  # Metres beyond the stand-off at which a place is still beside the object.
_ROOMY = 0.25  # Metres of further clearance: Nav2's default tolerance in reaching a goal.
_EYE_LEVEL = 1.3  # Metres. What is taller hides the object, and may be a wall.
_OVERHANG = 0.45  # Metres from the object within which something tall may be a cupboard above it.
_CANDIDATES = 400
# What a metre of each costs, against one of travel.
_PER_EXTRA_GAP, _PER_TIGHTNESS, _PER_OFF_CENTER = 6.0, 8.0, 3.0


@dataclass(frozen=True)
class Robot:
    radius: float = 0.25
    stand_off: float = 0.7
    """From its middle to the nearest side of the object."""
    takes_goals: bool = False
    """Whether "go to" sends the goal to its navigation."""

    def __post_init__(self) -> None:
        for name, value, (low, high) in (
            ("the robot's radius", self.radius, RADII),
            ("the stand-off", self.stand_off, STAND_OFFS),
        ):
            check_type(name, value, Real, "a number of metres")
            if not low <= value <= high:
                raise InputError(f"{name} is {value}; it must be from {low:g} to {high:g} metres")


@dataclass(frozen=True)
class Goal:
    """On the floor, with x towards the object and z up. `orientation` is (x, y, z, w)."""

    position: Vector
    orientation: Quaternion
    route: tuple[Vector, ...] = ()
    """The corners of a route, from the floor under the camera to `position`."""

    @classmethod
    def at(cls, pose: Array, route: tuple[Vector, ...] = ()) -> "Goal":
        return cls(as_vector(pose[:3, 3]), to_quaternion(pose[:3, :3]), route)

    @property
    def pose(self) -> Array:
        return rigid_transform(self.position, self.orientation)

    def transformed(self, pose: Array) -> "Goal":
        """After a 4x4 rigid transform, such as a scene's `camera_pose`."""
        route = tuple(map(as_vector, transform(pose, np.reshape(self.route, (-1, 3)))))
        return Goal.at(pose @ self.pose, route)


class NoGoal(str, Enum):
    NO_OBJECT = "no single object was found"
    NO_CAMERA = "the camera shows nothing now"
    NO_POSE = "the pose of the camera is lost"
    NO_SPACE = "the scene has no map of free space"
    NO_FLOOR = "the floor has not been seen"
    NO_ROOM = "no floor near it was seen to be free and wide enough"
    NO_ROUTE = "no way to it was seen to be free and wide enough"


def goal_for(scene: Scene, target: SceneObject, robot: Robot) -> Goal | NoGoal:
    """In the scene's optical frame."""
    if scene.space is None:
        return NoGoal.NO_SPACE
    grid = scene.space.grid
    route = route_to(scene, grid, target, robot)
    if isinstance(route, NoGoal):
        return route
    x, y = to_box(target.cuboid, grid.from_optical).center[:2] - route[-1]
    half_yaw = np.arctan2(y, x) / 2
    corners = tuple(map(as_vector, np.pad(route, ((0, 0), (0, 1)))))
    return Goal(corners[-1], (0, 0, np.sin(half_yaw), np.cos(half_yaw)), corners).transformed(grid.pose)


def route_to(scene: Scene, grid: Grid, target: SceneObject, robot: Robot) -> Array | NoGoal:
    """Its (n, 2) corners, in the grid's frame. The last is the best place to stand."""
    if not grid.floor_seen:
        return NoGoal.NO_FLOOR
    routes = Routes(grid, scene.known_objects, robot.radius)
    box = to_box(target.cuboid, grid.from_optical)
    standing = routes.fits & (routes.clearance >= robot.radius + _MARGIN)
    places = grid.places(standing)
    gaps = gaps_to(box, places)
    nearest = max(robot.stand_off - CELL_SIZE / 2, robot.radius + _MARGIN)
    beside = (gaps >= nearest) & (gaps <= nearest + _FARTHER)
    if not beside.any():
        return NoGoal.NO_ROOM
    places, gaps = places[beside], gaps[beside]
    lengths, clearances = routes.lengths[standing][beside], routes.clearance[standing][beside]
    costs = (
        lengths
        + _PER_EXTRA_GAP * np.maximum(gaps - nearest - CELL_SIZE, 0)
        + _PER_TIGHTNESS * np.maximum(robot.radius + _ROOMY - clearances, 0)
        + _PER_OFF_CENTER * (np.linalg.norm(places - box.center[:2], axis=1) - gaps)
    )
    reachable = [row for row in np.argsort(costs, kind="stable") if np.isfinite(costs[row])]
    supports = _supports(box, scene, grid)
    for row in reachable[:: len(reachable) // _CANDIDATES + 1]:
        if not _is_hidden(box, supports, places[row], grid):
            return routes.to(places[row])
    return NoGoal.NO_ROOM if len(reachable) == len(places) else NoGoal.NO_ROUTE


def _supports(box: Boxes, scene: Scene, grid: Grid) -> list[Boxes]:
    """What it stands on or is set into, less the edges, which may reach into a wall."""
    others = (to_box(one.cuboid, grid.from_optical) for one in scene.known_objects if not one.doubtful)
    return [
        one.grown((-2 * _MARGIN, -2 * _MARGIN, 0))
        for one in others
        if FLAT < one.top < _EYE_LEVEL
        and one.bottom < box.top
        and gaps_to(one, box.center[None, :2])[0] < _OVERHANG / 2
    ]


def _is_hidden(box: Boxes, supports: Sequence[Boxes], place: Array, grid: Grid) -> bool:
    """Whether something tall stands between, other than its own top or a cupboard above it or its counter."""
    sight = line(place, box.center[:2])
    gaps, tall = gaps_to(box, sight), grid.sample(grid.heights, sight) > 100 * _EYE_LEVEL
    part_of_it = box.top > _EYE_LEVEL or tall[-1]
    for support in supports:
        tall &= gaps_to(support, sight) > 0
    return bool((tall & (gaps > (_OVERHANG if part_of_it else 0))).any())
