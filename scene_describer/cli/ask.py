"""Answers questions about an image pair, a folder or a bag."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scene_describer.cli.inputs import Batch, add_input_arguments, optional_positional
from scene_describer.cli.outputs import Voice, show
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import json_lines
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.pipeline.scene_json import cuboid_to_json, to_line

Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    optional_positional(
        parser.add_argument(
            "question", nargs="+", help="several make a conversation; with none, type them in"
        )
    )
    parser.add_argument("--questions", type=Path, metavar="FILE", help="JSON Lines of frame and question")
    parser.add_argument(
        "--guess", action="store_true", help="guess objects, counts and colours that were not seen"
    )
    parser.add_argument("--ranker", type=Path, metavar="FILE", help="your own output of `train answers`")


def run(arguments: argparse.Namespace) -> int:
    questions = arguments.question or []
    if arguments.color and arguments.source is not None:  # With an image pair, every word is a question.
        questions, arguments.source = [arguments.source, *questions], None
    if arguments.questions and questions:
        raise InputError("give either questions or --questions, not both")
    rows = list(_read_questions(arguments.questions)) if arguments.questions else []
    session = _Session(arguments)
    answered = session.answer_rows(rows) if arguments.questions else session.converse(questions)
    voice = Voice(arguments.speak)
    for row, named in answered:
        if arguments.format == "jsonl":
            show(to_line(row))
        else:
            show(f"{row['frame']}: {row['text']}" if named else row["text"])
        voice.say(row["text"])
    return 1 if session.batch.failures else 0


class _Session:
    """Yields each answer's row, and whether its frame needs naming."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.batch = Batch(arguments, ranker=arguments.ranker)
        self._guess: bool = arguments.guess

    def converse(self, questions: list[str]) -> Iterator[tuple[Row, bool]]:
        """Every still is asked. A sequence is asked at its end, when all of it is remembered."""
        last = None
        for graph in self._graphs(lambda _: True):
            last = graph
            if graph.scene.stamp is None and self.batch.count > 1:
                questions = questions or list(_typed())
                yield from ((self._answer(graph, {"question": one}), True) for one in questions)
                last = None
        if last:
            yield from ((self._answer(last, {"question": one}), False) for one in questions or _typed())

    def answer_rows(self, rows: list[Row]) -> Iterator[tuple[Row, bool]]:
        """In the order of the file, each as soon as those before it are done."""
        waiting: dict[str, list[int]] = {}
        for index, row in enumerate(rows):
            waiting.setdefault(_frame_key(row["frame"]), []).append(index)
        done: dict[int, Row] = {}
        printed = 0
        for graph in self._graphs(lambda name: _frame_key(name) in waiting):
            for index in waiting.pop(_frame_key(graph.scene.frame), []):
                done[index] = self._answer(graph, rows[index])
            while printed in done:
                yield done.pop(printed), True
                printed += 1
            if not waiting:
                break
        if waiting:
            example = rows[min(map(min, waiting.values()))]["frame"]
            self.batch.fail(f"{len(waiting)} of the frames asked about were not read, such as {example}")
        unread = {
            "answers": [],
            "text": "",
            "confidence": 0.0,
            "objects": [],
            "status": "no-frame",
            "poses": [],
        }
        yield from ((done.get(index, rows[index] | unread), True) for index in range(printed, len(rows)))

    def _graphs(self, wanted: Callable[[str], bool]) -> Iterator[SceneGraph]:
        """A frame of a sequence is always parsed, for the sake of those after it."""
        results = self.batch.results(lambda frame: frame.stamp is not None or wanted(frame.name))
        return (result.graph for result in results)

    def _answer(self, graph: SceneGraph, row: Row) -> Row:
        """`graph` is that of the latest frame."""
        answer = self.batch.describer.ask(row["question"], guess=self._guess)
        cuboids = {one.id: one.cuboid for one in graph.scene.objects}
        poses = [{"id": id_, **cuboid_to_json(cuboids[id_])} for id_ in answer.objects if id_ in cuboids]
        return {"frame": graph.scene.frame, **row, **asdict(answer), "poses": poses}


def _typed() -> Iterable[str]:
    if sys.stdin.isatty():
        print("Ask away; Ctrl-D ends.", file=sys.stderr)
    return filter(None, map(str.strip, sys.stdin))


def _read_questions(path: Path) -> Iterator[Row]:
    empty = True
    for place, record in json_lines(path):
        fields = {key.strip().lower(): value for key, value in record.items()}
        frame, question = fields.get("frame"), fields.get("question")
        if not isinstance(frame, str | int | float) or not isinstance(question, str):
            raise InputError(f'{place}: a row needs a "frame" and a "question"')
        empty = False
        yield {**record, "frame": frame, "question": question}
    if empty:
        raise InputError(f"{path}: there are no questions")


def _frame_key(frame: str | float) -> str:
    """Frame "0007" is also 7, and a stamp is the same whatever zeros end it."""
    try:
        return f"{float(frame):.6f}" if "." in str(frame) else str(int(frame))
    except ValueError:
        return str(frame).strip()
