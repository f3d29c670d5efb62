"""Says what is in an image pair, a folder or a bag."""

import argparse
from pathlib import Path

from scene_describer.cli.inputs import Batch, add_input_arguments
from scene_describer.cli.output_folder import OutputFolder
from scene_describer.cli.outputs import Voice, show
from scene_describer.language.captions.captioner import CAPTION_MODES
from scene_describer.language.descriptions.describer import STYLES
from scene_describer.language.descriptions.paper_planner import LEVELS
from scene_describer.pipeline.scene_describer import Result
from scene_describer.pipeline.scene_json import to_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="for each frame's JSON, overlay, graph and PLY, a report, and a sequence's map",
    )
    parser.add_argument("--no-audio", action="store_true", help="leave the speech out of the report")
    generator = parser.add_mutually_exclusive_group()
    generator.add_argument("--style", choices=STYLES, default="normal", help="how much to say")
    generator.add_argument(
        "--level", type=int, choices=LEVELS, help="use the paper's generator, as published"
    )
    parser.add_argument(
        "--caption",
        choices=CAPTION_MODES,
        default="off",
        help="add the neural one-sentence gist, or say only it",
    )


def run(arguments: argparse.Namespace) -> int:
    batch = Batch(arguments, style=arguments.style, level=arguments.level, caption=arguments.caption)
    voice = Voice(arguments.speak)
    folder = OutputFolder(arguments.output, audio=not arguments.no_audio) if arguments.output else None
    try:
        for result in batch.results():
            show(to_line(result.to_json()) if arguments.format == "jsonl" else _text(result, batch.count > 1))
            if folder:
                folder.add(result)
            voice.say(result.announcement.text)
    finally:
        # Also after Ctrl-C, with the map so far.
        if folder and folder.has_sequence:
            folder.add_map(batch.describer.trajectory(), arguments.grammar)
    return 1 if batch.failures else 0


def _text(result: Result, named: bool) -> str:
    text = f"{result.news.text} {result.text}".lstrip()
    return f"{result.frame.name}: {text}" if named else text
