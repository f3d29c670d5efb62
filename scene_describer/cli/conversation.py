"""What `ask`, `find` and `mcp` share: a source of any kind, and who answers about it."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from scene_describer.cli.inputs import Batch
from scene_describer.cli.stored_scenes import StoredScenes, holds_scenes
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.geometry.goals import Robot
from scene_describer.language.listener import DIRECTIONS, UNITS, Listener
from scene_describer.pipeline.narrator import Narrator
from scene_describer.pipeline.scene_describer import SceneDescriber


def add_listener_arguments(parser: argparse.ArgumentParser) -> None:
    listener = parser.add_argument_group("listener")
    listener.add_argument("--directions", choices=DIRECTIONS, default=Listener.directions)
    listener.add_argument("--units", choices=UNITS, default=Listener.units)
    listener.add_argument(
        "--facing-robot", action="store_true", help="left and right are those of someone facing it"
    )


def add_robot_arguments(parser: argparse.ArgumentParser) -> None:
    robot = parser.add_argument_group("goal, in metres")
    robot.add_argument("--robot-radius", type=float, default=Robot.radius, metavar="M", help="(%(default)s)")
    robot.add_argument(
        "--stand-off",
        type=float,
        default=Robot.stand_off,
        metavar="M",
        help="from the robot's middle to the object (%(default)s)",
    )


def listener_of(arguments: argparse.Namespace) -> Listener:
    return Listener(arguments.directions, arguments.units, arguments.facing_robot)


class Conversation:
    def __init__(self, arguments: argparse.Namespace, robot: Robot) -> None:
        listener = listener_of(arguments)
        self.batch: Batch | StoredScenes
        if arguments.source and holds_scenes(path := Path(arguments.source).expanduser()):
            for name in ("camera", "depth", "fixed_frame", "models", "own_names", "detections"):
                if getattr(arguments, name):
                    raise InputError(
                        f"--{name.replace('_', '-')} is for images, and {path} holds finished scenes"
                    )
            self.batch = StoredScenes(path, arguments.every, arguments.limit)
            self._narrator = Narrator(arguments.grammar, arguments.ranker, arguments.seed)
            self._narrator.listener = listener
            self._narrator.robot = robot
        else:
            self.batch = Batch(
                arguments,
                ranker=arguments.ranker,
                robot_radius=robot.radius,
                stand_off=robot.stand_off,
                **asdict(listener),
            )

    @property
    def speaker(self) -> SceneDescriber | Narrator:
        """Answers about the latest of `scenes`."""
        return self.batch.describer if isinstance(self.batch, Batch) else self._narrator

    def scenes(self, wanted: Callable[[str], bool] = lambda _: True) -> Iterator[tuple[Scene, Frame | None]]:
        """A frame of a sequence is always taken in, for the sake of those after it."""
        if isinstance(self.batch, Batch):
            results = self.batch.results(lambda frame: frame.stamp is not None or wanted(frame.name))
            yield from ((result.scene, result.frame) for result in results)
            return
        for scene in self.batch.scenes():
            if scene.stamp is not None or wanted(scene.frame):
                self._narrator.observe(scene)
                yield scene, None
