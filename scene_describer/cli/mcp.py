"""Serves a recording, or the running nodes, to an agent over standard input and output."""

import argparse
from contextlib import AbstractContextManager, closing

from scene_describer.agents.room import Room
from scene_describer.cli.conversation import (
    Conversation,
    add_listener_arguments,
    add_robot_arguments,
    listener_of,
)
from scene_describer.cli.inputs import add_input_arguments
from scene_describer.cli.recorded_room import RecordedRoom
from scene_describer.core.errors import InputError, require_extra
from scene_describer.geometry.goals import Robot
from scene_describer.language.listener import Listener
from scene_describer.pipeline.narrator import Narrator
from scene_describer.ros.tools.workspace import enter_workspace, require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, prints=False)
    parser.add_argument(
        "--namespace", metavar="NAME", help="of the running nodes, if there is no SOURCE (scene_describer)"
    )
    parser.add_argument(
        "--no-pictures", dest="pictures", action="store_false", help="give the agent no camera images"
    )
    add_listener_arguments(parser)
    add_robot_arguments(parser)
    parser.set_defaults(ranker=None)


def run(arguments: argparse.Namespace) -> None:
    require_extra("mcp", "mcp")
    with _opened(arguments) as room:
        from scene_describer.agents.server import build_server
        from scene_describer.agents.tools import Tools

        narrator = Narrator(arguments.grammar, seed=arguments.seed)
        narrator.listener = listener_of(arguments)
        build_server(Tools(room, narrator)).run("stdio")


def _opened(arguments: argparse.Namespace) -> AbstractContextManager[Room]:
    robot = Robot(arguments.robot_radius, arguments.stand_off)
    if arguments.source or arguments.color or arguments.depth:
        if arguments.namespace:
            raise InputError("give either SOURCE or --namespace, not both")
        return closing(RecordedRoom(Conversation(arguments, robot), arguments.pictures))
    if robot != Robot():
        raise InputError("for running nodes, set robot_radius and stand_off on the language node")
    if listener_of(arguments) != Listener():
        raise InputError("for running nodes, set directions, units and facing_robot on the language node")
    enter_workspace()
    require_ros()
    from scene_describer.ros.tools.live_room import live_room

    return live_room(arguments.namespace, arguments.pictures)
