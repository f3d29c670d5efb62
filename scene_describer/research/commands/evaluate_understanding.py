"""Measures how utterances that other people wrote are read."""

import argparse
from pathlib import Path

from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.understanding import interpreter_for
from scene_describer.research.evaluation.reporting import markdown_table
from scene_describer.research.evaluation.understanding import huric_cases, open_eqa_cases


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("huric", type=Path, help="HuRIC's folder `en`")
    parser.add_argument("open_eqa", type=Path, help="OpenEQA's open-eqa-v0.json")


def run(arguments: argparse.Namespace) -> int:
    interpreter = interpreter_for(lexicon_for(()))
    met: dict[str, tuple[list[bool], list[bool]]] = {}
    for case in (*huric_cases(arguments.huric), *open_eqa_cases(arguments.open_eqa)):
        met.setdefault(case.measure, ([], []))[case.held_out].append(
            case.is_met_by(interpreter.read(case.text))
        )
    rows = [
        (measure, *(f"{sum(half) / max(len(half), 1):.0%} of {len(half)}" for half in halves))
        for measure, halves in sorted(met.items())
    ]
    print(markdown_table(("Measure", "Developed on", "Held out"), rows))
    return 0
