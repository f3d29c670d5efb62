"""`scene-describer evaluate text`."""

import argparse
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.grammar import Grammar, load_grammar
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.parsed_scenes import parsed_scenes
from scene_describer.research.evaluation.reporting import Stopwatch, markdown_table
from scene_describer.research.evaluation.text_objects import as_spoken, labelled_scenes
from scene_describer.research.evaluation.text_relations import (
    agreement_table,
    measure_agreement,
    relations_table,
)
from scene_describer.research.evaluation.text_rouge import read_references, retrieved_texts, rouge_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a labelled data set, such as the output of convert-nyu")
    parser.add_argument("--split", default="val", help="default: %(default)s")
    parser.add_argument(
        "--references", type=Path, help="JSON Lines of human descriptions of frames, for ROUGE"
    )
    parser.add_argument("--scenes", type=Path, help="the split's `describe --format jsonl`, to skip parsing")
    parser.add_argument("--grammar", type=Path, help="default: the shipped grammar")
    parser.add_argument("--runs", type=int, default=10, help="seeded runs for ROUGE (default: %(default)s)")
    parser.add_argument("--cache", type=Path, help="a folder that keeps labelled objects and image vectors")


def run(arguments: argparse.Namespace) -> None:
    if arguments.runs < 1:
        raise InputError(f"--runs must be 1 or more, not {arguments.runs}")
    data, split, cache = DataSet(arguments.data), arguments.split, arguments.cache
    frames = data.frames(split)
    grammar = load_grammar(arguments.grammar)
    references = read_references(arguments.references, frames) if arguments.references else {}
    if arguments.references and not references:
        raise InputError(f"{arguments.references} describes no frame of the split '{split}'")
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
    detected = parsed_scenes(frames, arguments.scenes)
    labelled = labelled_scenes(data, frames, cache and cache / f"labelled-{split}.jsonl")

    if references:
        chosen = [at for at, frame in enumerate(frames) if frame.name in references]
        scenes = {
            "labelled": [as_spoken(labelled[at], detected[at]) for at in chosen],
            "detected": [detected[at] for at in chosen],
        }
        retrieved = retrieved_texts(data, [frames[at] for at in chosen], arguments.references, cache)
        _section(
            f"ROUGE on {len(chosen)} frames, {arguments.runs} runs",
            rouge_table(scenes, references, retrieved, grammar, arguments.runs),
        )
    if (data.root / "boxes3d.jsonl").exists():
        _section("Spoken relations", relations_table(detected, frames, data.boxes(), grammar))
    agreement = measure_agreement(data.questions(split), labelled)
    if any(one.cases for one in agreement.values()):
        _section("Rules against human answers", agreement_table(agreement))
    _section("Processor time", _speed_table(detected, grammar))


def _section(title: str, table: str) -> None:
    print(f"## {title}\n\n{table}\n")


def _speed_table(scenes: Sequence[Scene], grammar: Grammar) -> str:
    watch = Stopwatch(time.thread_time)
    for scene in scenes:
        watch.time("paragraph", partial(describe, grammar=grammar), watch.time("graph", build_graph, scene))
    rows = ([step, f"{watch.ms(step):.2f}", f"{watch.ms(step, 99):.2f}"] for step in watch.laps)
    return markdown_table(["Step", "Median ms", "99th percentile ms"], rows)
