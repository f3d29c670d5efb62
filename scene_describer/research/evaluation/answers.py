"""Measures answers against those that people gave."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.dialogue.answer import Answer, Status
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.ranker import Ranker
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.parsed_scenes import parsed_scenes
from scene_describer.research.evaluation.reporting import markdown_table

_RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Question:
    text: str
    answers: frozenset[str]
    graph: SceneGraph
    room: str


@dataclass(frozen=True, eq=False)
class Outcome:
    question: Question
    answer: Answer
    seconds: float

    @property
    def right(self) -> bool:
        return set(self.answer.answers) == self.question.answers


def load_questions(data: DataSet, split: str, scenes: Path | None) -> list[Question]:
    rows = data.questions(split)
    asked = {row["frame"] for row in rows}
    frames = [frame for frame in data.frames(split) if frame.name in asked]
    if not frames:
        raise InputError(f"{data.root / 'questions.jsonl.gz'} has no question about a frame of '{split}'")
    graphs = {scene.frame: build_graph(scene) for scene in parsed_scenes(frames, scenes)}
    rooms = {frame.name: frame.room for frame in frames}
    return [
        Question(row["question"], frozenset(row["answers"]), graphs[row["frame"]], rooms[row["frame"]])
        for row in sorted(rows, key=lambda row: row["frame"])
        if row["frame"] in graphs
    ]


def ask_all(questions: Iterable[Question], ranker: Ranker, *, guess: bool) -> Iterator[Outcome]:
    """Each question is put alone, so its time includes measuring the scene."""
    answerer = Answerer(ranker=ranker)
    for question in questions:
        answerer.forget()
        start = time.process_time()
        answer = answerer.ask(question.graph, question.text, guess=guess)
        yield Outcome(question, answer, time.process_time() - start)


def report(seen: Sequence[Outcome], guessed: Sequence[Outcome]) -> str:
    """Markdown tables for the same questions without and with `guess`."""
    rooms = np.unique([one.question.room for one in seen], return_inverse=True)[1]
    answered = np.array([bool(one.answer.answers) for one in seen])
    right, lucky = (np.array([one.right for one in outcomes]) for outcomes in (seen, guessed))
    everything = np.ones(len(seen), bool)
    milliseconds = 1000 * np.array([one.seconds for one in (*seen, *guessed)])
    overall = (
        ("Right with `--guess`", interval(lucky, everything, rooms)),
        ("Answered by default", interval(answered, everything, rooms)),
        ("Right, of those answered", interval(right, answered, rooms)),
        (
            "Processor time: median, 99th percentile",
            "{:.1f} ms, {:.1f} ms".format(*np.percentile(milliseconds, (50, 99))),
        ),
    )
    kinds = np.array([_kind(one.question.text) for one in seen])
    by_kind = []
    for kind, count in Counter(kinds.tolist()).most_common():
        own = kinds == kind
        by_kind.append(
            (kind, count, _share(answered, own), _share(right, own & answered), _share(lucky, own))
        )
    unanswered = Counter(one.answer.status for one in seen if not one.answer.answers)
    reasons = [
        ("unsure" if status is Status.ANSWERED else status.value, f"{count / len(seen):.1%}")
        for status, count in unanswered.most_common()
    ]
    tables = (
        markdown_table((f"{len(seen)} questions", "Figure (95% interval over rooms)"), overall),
        markdown_table(("Kind", "Questions", "Answered", "Right, of those", "Right with `--guess`"), by_kind),
        markdown_table(("No short answer, because", "Share of all"), reasons),
    )
    return "\n\n".join(tables)


def _kind(question: str) -> str:
    if question.startswith("how many"):
        return "count"
    if any(word in question.split()[:4] for word in ("color", "colour", "colors", "colours")):
        return "colour"
    return "largest" if "largest" in question or "biggest" in question else "which object"


def _share(hits: Array, among: Array) -> str:
    return f"{hits[among].mean():.1%}" if among.any() else "-"


def interval(hits: Array, among: Array, rooms: Array) -> str:
    good, asked = np.bincount(rooms, hits & among), np.bincount(rooms, among)
    draws = np.random.default_rng(0).integers(len(good), size=(_RESAMPLES, len(good)))
    low, high = 100 * np.percentile(
        good[draws].sum(axis=1) / np.maximum(asked[draws].sum(axis=1), 1), (2.5, 97.5)
    )
    return f"{_share(hits, among)} ({low:.1f} to {high:.1f})"
