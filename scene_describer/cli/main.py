"""Finds the command and runs it. Each command is a module with `add_arguments` and `run`.

`run` returns the exit status, or nothing for success.
"""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from scene_describer.core.errors import InputError

_ROBOT_COMMANDS = {
    "describe": "say what is in an image pair, a folder or a bag",
    "ask": "answer questions about a recording, a file of scenes or a saved memory",
    "find": "find the object that a phrase means",
    "mcp": "give an agent a recording, or the running nodes, as tools",
    "caption": "give a one-sentence gist of object layouts or photographs",
    "demo": "play the rendered sample through the ROS nodes",
    "doctor": "check the installation, models, sound and camera",
}
_COMMANDS = _ROBOT_COMMANDS | {
    "benchmark": "time each stage beside two peers",
    "train vision": "train the heads, the CRF, attributes and saliency",
    "train orientation": "learn to tell which way is up",
    "train things": "train the segmenter of things on supports",
    "train names": "embed the names of the ontology",
    "train grammar": "learn a grammar from text",
    "train captioner": "train OBJ2TEXT",
    "train answers": "learn how people ask and answer",
    "train intents": "learn what utterances are after",
    "train references": "learn which object a phrase means",
    "evaluate vision": "measure boxes, labels, rooms and mentions",
    "evaluate gravity": "measure the up vector against poses or a table",
    "evaluate things": "measure what is found and named on table tops",
    "evaluate text": "measure descriptions",
    "evaluate captions": "measure captions",
    "evaluate answers": "measure answers",
    "evaluate references": "measure `find` on people's phrases",
    "evaluate understanding": "measure how people's commands and questions are read",
    "evaluate hearing": "measure spoken questions, in synthetic voices with room noise",
    "evaluate tracking": "measure object identity and change reports",
    "evaluate goals": "measure goals against the true geometry of rendered rooms",
    "evaluate live": "measure the running nodes: start-up, CPU, memory, age, bad messages",
    "evaluate names": "measure own names on classes that the parser does not know",
    "convert-nyu": "make a training folder from NYU's official .mat files",
}


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scene-describer", description="Say what an RGB-D camera sees.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('scene_describer')}")
    groups = {"": parser.add_subparsers(required=True, metavar="COMMAND")}
    for command, summary in _COMMANDS.items():
        group, _, name = command.rpartition(" ")
        if group not in groups:
            kinds = ", ".join(other.split()[1] for other in _COMMANDS if other.startswith(f"{group} "))
            groups[group] = (
                groups[""].add_parser(group, help=kinds).add_subparsers(required=True, metavar="WHAT")
            )
        options = groups[group].add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, because some take seconds to load.
        if list(words[: len(command.split())]) == command.split():
            package = "cli" if command in _ROBOT_COMMANDS else "research.commands"
            module = import_module(f"scene_describer.{package}.{command.replace(' ', '_').replace('-', '_')}")
            module.add_arguments(options)
            options.set_defaults(run=module.run)
            parser.set_defaults(chosen=(options, words[len(command.split()) :]))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    logging.basicConfig(format="%(message)s")
    logging.getLogger("scene_describer").setLevel(logging.INFO)
    try:
        parser = _parser(words)
        # Only a command's own parser can take options that stand between its positional arguments.
        options, rest = parser.get_default("chosen") or (None, ())
        arguments = options.parse_intermixed_args(rest) if options else parser.parse_args(words)
        return arguments.run(arguments) or 0
    except BrokenPipeError:
        return 141
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
