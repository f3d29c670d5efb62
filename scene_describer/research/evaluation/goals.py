"""Goals and clear ways in rendered rooms, held against the rooms' true geometry."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.poses import rigid_transform, transform
from scene_describer.core.scene import Scene
from scene_describer.core.space import Cell
from scene_describer.geometry.goals import NoGoal, Robot, goal_for
from scene_describer.geometry.routes import gaps_to, line
from scene_describer.geometry.upright import to_box
from scene_describer.pipeline.estimator import EstimatorSettings, Parse, SceneEstimator
from scene_describer.research.evaluation.true_floor import TrueFloor
from scene_describer.research.rendering.renderer import Renderer
from scene_describer.research.rendering.rooms import SIZE, furnish
from scene_describer.research.rendering.sensor import KINECT, capture
from scene_describer.research.rendering.tours import Mount, cluttered, tour

MOUNTS = (Mount(1.3, 20), Mount(0.8, 10), Mount(0.35, 0))
MOMENTS = ("after one view", "after a turn on the spot", "after three stops")

_CAMERA = KINECT.resized(480, 360)
_POSE_NOISE = 0.02, np.radians(0.5)  # Of a localiser, in each view: metres along x and y, and the heading.
_SHADOW_CELL, _SHADOW_RAYS = 0.16, 2
_TOLERANCE = 0.1  # Metres from a true obstacle within which a cell may be called occupied.


@dataclass(frozen=True, eq=False)
class Moment:
    name: str
    mount: Mount
    scene: Scene
    pose: Array
    """The camera's true one."""
    floor: TrueFloor


@dataclass(frozen=True)
class Verdict:
    """On one goal."""

    clearance: float
    reachable: bool
    """Which it is only if it is free, too."""
    inside: bool
    route_fits: bool
    gap: float
    """To its object's cuboid."""


def moments(seed: int, parse: Parse) -> Iterator[Moment]:
    """The whole product follows a robot through one room."""
    random, mount = np.random.default_rng(seed), MOUNTS[(seed + seed // 3) % len(MOUNTS)]
    room = cluttered(furnish(seed), random)
    floor, renderer = TrueFloor(room), Renderer(room.parts, SIZE, _SHADOW_CELL, _SHADOW_RAYS)
    estimator = SceneEstimator(EstimatorSettings(open_vocabulary=False), None, lambda _: parse)
    legs = tour(floor.clearance, mount, random)
    poses = [pose for leg in legs for pose in leg]
    names = dict(zip((1, len(legs[0]), len(poses)), MOMENTS, strict=True))
    for count, pose in enumerate(poses, 1):
        frame = Frame(*capture(renderer, _CAMERA, pose, random), _CAMERA, stamp=float(count))
        scene = estimator.estimate(replace(frame, up_hint=tuple(pose[2, :3])), _localised(pose, random))
        if count in names:
            yield Moment(names[count], mount, scene, pose, floor)


def verdicts(moment: Moment, robot: Robot) -> Iterator[Verdict | NoGoal]:
    """For each sure object of the map."""
    floor, start = moment.floor, moment.pose[:2, 3]
    for one in moment.scene.known_objects:
        if one.doubtful:
            continue
        if isinstance(goal := goal_for(moment.scene, one, robot), NoGoal):
            yield goal
            continue
        route = np.array(goal.transformed(moment.pose).route)[:, :2]
        driven = np.concatenate([route, *(line(*ends) for ends in pairwise(route))])
        yield Verdict(
            float(floor.clearance(route[-1])),
            bool(floor.connects(start, route[-1], robot.radius)),
            floor.is_inside_something(route[-1]),
            bool(floor.clearance(driven).min() >= robot.radius),
            float(gaps_to(to_box(one.cuboid, moment.pose), route[-1:])[0]),
        )


def cell_counts(moment: Moment) -> Array:
    """The cells that are called free and those of them that are not; then the same for the occupied."""
    if (space := moment.scene.space) is None:
        return np.zeros(4, int)
    free, occupied = (
        moment.floor.clearance(transform(moment.pose, space.floor_points(cell))[:, :2])
        for cell in (Cell.FREE, Cell.OCCUPIED)
    )
    return np.array([len(free), np.sum(free == 0), len(occupied), np.sum(occupied > _TOLERANCE)])


def _localised(pose: Array, random: np.random.Generator) -> Array:
    half_turn = random.normal(0, _POSE_NOISE[1]) / 2
    found = rigid_transform((0, 0, 0), (0, 0, np.sin(half_turn), np.cos(half_turn))) @ pose
    found[:3, 3] = pose[:3, 3] + (*random.normal(0, _POSE_NOISE[0], 2), 0)
    return found
