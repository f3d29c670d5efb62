"""How a listener wants directions and distances said."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scene_describer.core.arrays import Array, as_vector
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.errors import InputError, check_type
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.core.space import Grid, Space
from scene_describer.geometry.roll import quarter_turns
from scene_describer.geometry.upright import upright_rotation
from scene_describer.graph.attention import attended
from scene_describer.graph.positions import BEHIND_DEGREES
from scene_describer.language.english import spell
from scene_describer.language.tree import Node, Tree, Word, node

DIRECTIONS = ("degrees", "clock")
UNITS = ("meters", "feet", "steps")

_FOOT, _INCH, _STEP = 0.3048, 0.0254, 0.7  # Metres.
_RIGHT_HERE_METRES = 0.3
_ON_AXIS_DEGREES, _AHEAD_DEGREES, _ABREAST_DEGREES = 5, 20, (60, 120)


@dataclass(frozen=True)
class Listener:
    directions: str = "degrees"
    units: str = "meters"
    facing_robot: bool = False
    """Left and right are then the listener's. Distances are still from the robot."""

    def __post_init__(self) -> None:
        check_type("facing_robot", self.facing_robot, bool, "True or False")
        for name, choices in (("directions", DIRECTIONS), ("units", UNITS)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")

    def distance(self, metres: float) -> str:
        if self.units == "steps":
            return (
                "less than a step"
                if metres < 0.7 * _STEP
                else f"about {_counted(metres / _STEP, 'step', 'steps')}"
            )
        if self.units == "feet":
            return (
                "less than a foot"
                if metres < 0.7 * _FOOT
                else f"about {_counted(metres / _FOOT, 'foot', 'feet')}"
            )
        if metres < 0.95:
            return (
                "less than ten centimeters"
                if metres < 0.07
                else f"about {round(metres * 10) * 10} centimeters"
            )
        return spoken_distance(metres)

    def away(self, metres: float) -> str:
        if metres < _RIGHT_HERE_METRES:
            return "very close"
        return f"{self.distance(metres)} {'from me' if self.facing_robot else 'away'}"

    def area(self, length: float, width: float) -> str:
        """Of a room: "five by four meters"."""
        unit = {"meters": 1, "feet": _FOOT, "steps": _STEP}[self.units]
        return f"{spell(round(length / unit))} by {spell(round(width / unit))} {self.units}"

    def length(self, metres: float) -> str:
        """As exact as a cuboid is. Nobody measures a cup in steps, so those fall back on metres."""
        if self.units == "feet":
            return (
                _counted(metres / _INCH, "inch", "inches")
                if metres < 1.2
                else _counted(metres / _FOOT, "foot", "feet")
            )
        if metres < 0.975:
            step = 1 if metres < 0.15 else 5
            return _counted(max(round(100 * metres / step), 1) * step, "centimeter", "centimeters")
        return "one meter" if round(metres, 1) == 1 else f"{round(metres, 1):g} meters"

    def bearing(self, degrees: float) -> str:
        """Positive is to the right, in the scene as `viewed` gives it."""
        if self.facing_robot:
            side = f"on your {'right' if degrees > 0 else 'left'}"
            if abs(degrees) > BEHIND_DEGREES:
                return "behind me"
            return side if abs(degrees) > _ON_AXIS_DEGREES else "straight in front of me"
        if self.directions == "clock":
            return f"at {spell(round(degrees / 30) % 12 or 12)} o'clock"
        return "behind me" if abs(degrees) > BEHIND_DEGREES else spoken_bearing(degrees)

    def located(self, who: Tree, metres: float, degrees: float) -> Node:
        relation = "located-from-me" if self.facing_robot else "located"
        return node(relation, who, Word(self.distance(metres)), Word(self.bearing(degrees)))

    def direction(self, degrees: float) -> str:
        """As coarse as a person would give it for a piece of furniture."""
        side, off_axis = "right" if degrees > 0 else "left", abs(degrees)
        if self.directions == "clock" or self.facing_robot:
            return self.bearing(degrees if off_axis > _AHEAD_DEGREES else 0)
        if off_axis <= _AHEAD_DEGREES:
            return "straight ahead"
        if off_axis < _ABREAST_DEGREES[0]:
            return f"ahead on my {side}"
        if off_axis < _ABREAST_DEGREES[1]:
            return f"on my {side}"
        return f"behind me to my {side}" if off_axis < 180 - _AHEAD_DEGREES else "behind me"

    def reporting(self, scene: Scene) -> Scene:
        """Like `viewed`, for a description or for news, which need only what is near or in view."""
        return self.viewed(attended(scene))

    def viewed(self, scene: Scene) -> Scene:
        """Mirrored for someone who faces the robot, so that every left and right becomes theirs."""
        if not self.facing_robot:
            return scene
        right = upright_rotation(scene.up)[0]
        mirror, on_its_side = np.eye(3) - 2 * np.outer(right, right), quarter_turns(scene.up) % 2

        def flipped(cuboid: Cuboid) -> Cuboid:
            return Cuboid.from_axes(
                mirror @ cuboid.center, np.array(cuboid.size), mirror @ cuboid.axes * (1, -1, 1)
            )

        def mirrored(one: SceneObject) -> SceneObject:
            (left, top, width, height), (across, down) = one.box2d, scene.image_size
            corner = (left, down - top - height) if on_its_side else (across - left - width, top)
            box2d = (*corner, width, height) if width else one.box2d
            return replace(one, cuboid=flipped(one.cuboid), box2d=box2d)

        return replace(
            scene,
            objects=tuple(map(mirrored, scene.objects)),
            space=scene.space and Space(partial(_mirrored_grid, scene.space, mirror)),
            walls=tuple(replace(wall, normal=as_vector(mirror @ wall.normal)) for wall in scene.walls),
            changes=tuple(
                replace(
                    one,
                    subject=one.subject and mirrored(one.subject),
                    previous=one.previous and flipped(one.previous),
                )
                for one in scene.changes
            ),
        )


def _mirrored_grid(space: Space, mirror: Array) -> Grid:
    return replace(space.grid, pose=np.vstack([mirror @ space.grid.pose[:3], (0, 0, 0, 1)]))


def spoken_distance(metres: float) -> str:
    """To the half metre within 5 m, and to the metre beyond."""
    halves = round(metres * 2) if metres < 5 else 2 * round(metres)
    if metres < 0.4:
        return "less than half a meter"
    if halves <= 2:
        return "about half a meter" if halves == 1 else "about one meter"
    return f"about {spell(halves // 2)}{' and a half' if halves % 2 else ''} meters"


def spoken_bearing(degrees: float) -> str:
    """To the nearest ten degrees; positive is to the robot's right."""
    tens = round(abs(degrees) / 10)
    return f"{tens * 10} degrees to my {'right' if degrees > 0 else 'left'}" if tens else "straight ahead"


def _counted(amount: float, one: str, many: str) -> str:
    count = max(round(amount), 1)
    return f"{spell(count)} {one if count == 1 else many}"
