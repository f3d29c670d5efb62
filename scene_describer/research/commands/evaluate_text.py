"""`scene-describer evaluate text`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.language.grammar import load_grammar
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame
from scene_describer.research.evaluation import text_report
from scene_describer.research.evaluation.parsed_scenes import parsed_scenes
from scene_describer.research.evaluation.text_objects import as_spoken, labelled_scenes
from scene_describer.research.evaluation.text_references import image_vectors, read_references, retrieve
from scene_describer.research.evaluation.text_rules import measure_agreement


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
        retrieved = _retrieved(data, [frames[at] for at in chosen], arguments.references, cache)
        _section(
            f"ROUGE on {len(chosen)} frames, {arguments.runs} runs",
            text_report.rouge_table(scenes, references, retrieved, grammar, arguments.runs),
        )
    if (data.root / "boxes3d.jsonl").exists():
        _section("Spoken relations", text_report.relations_table(detected, frames, data.boxes(), grammar))
    agreement = measure_agreement(data.questions(split), labelled)
    if any(one.cases for one in agreement.values()):
        _section("Rules against human answers", text_report.agreement_table(agreement))
    _section("Processor time", text_report.speed_table(detected, grammar))


def _section(title: str, table: str) -> None:
    print(f"## {title}\n\n{table}\n")


def _retrieved(
    data: DataSet, frames: Sequence[LabelledFrame], references: Path, cache: Path | None
) -> dict[str, str]:
    """The baseline's text for each frame; nothing if no other training frame is described."""
    names = [frame.name for frame in frames]
    training = [frame for frame in data.frames("train") if frame.name not in names]
    known = read_references(references, training)
    described = [frame for frame in training if frame.name in known]
    if not described:
        return {}
    vectors = image_vectors([*frames, *described], cache and cache / "image-vectors.npz")
    texts = retrieve(
        vectors[: len(frames)], vectors[len(frames) :], [known[frame.name][0] for frame in described]
    )
    return dict(zip(names, texts, strict=True))
