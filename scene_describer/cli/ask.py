"""Answers questions about a recording, a file of scenes or a saved memory."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from scene_describer.cli.conversation import Conversation, add_listener_arguments
from scene_describer.cli.frame_keys import frame_key
from scene_describer.cli.inputs import add_input_arguments
from scene_describer.cli.outputs import Voice, show
from scene_describer.cli.spoken import SpokenQuestions, add_spoken_arguments
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.core.text_files import json_lines
from scene_describer.geometry.goals import Robot
from scene_describer.pipeline.scene_json import cuboid_to_json, goal_to_json, to_line

Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_conversation_arguments(parser, "QUESTION", "guess objects, counts and colours that were not seen")
    parser.add_argument("--ranker", type=Path, metavar="FILE", help="your own output of `train answers`")


def add_conversation_arguments(parser: argparse.ArgumentParser, metavar: str, guessing: str) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "question", nargs="*", metavar=metavar, help="several make a conversation; with none, type them in"
    )
    parser.add_argument("--questions", type=Path, metavar="FILE", help="JSON Lines of frame and question")
    parser.add_argument("--guess", action="store_true", help=guessing)
    add_spoken_arguments(parser)
    add_listener_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    return converse(arguments, finding=False)


def converse(arguments: argparse.Namespace, finding: bool) -> int:
    questions = arguments.question or []
    if arguments.color and arguments.source is not None:  # With an image pair, every word is a question.
        questions, arguments.source = [arguments.source, *questions], None
    if arguments.questions and questions:
        raise InputError("give either questions or --questions, not both")
    if sum(map(bool, (questions or arguments.questions, arguments.audio, arguments.listen))) > 1:
        raise InputError("give only one of written questions, --audio and --listen")
    rows = list(_read_questions(arguments.questions)) if arguments.questions else []
    session = _Session(arguments, finding)
    if arguments.questions:
        answered = session.answer_rows(rows)
    elif arguments.audio or arguments.listen:
        answered = session.converse(SpokenQuestions(arguments).about, endless=arguments.listen)
    else:
        answered = session.converse(lambda _: questions or _typed())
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

    def __init__(self, arguments: argparse.Namespace, finding: bool) -> None:
        self._guess: bool = arguments.guess
        self._finding = finding
        robot = Robot(arguments.robot_radius, arguments.stand_off) if finding else Robot()
        self._conversation = Conversation(arguments, robot)
        self.batch = self._conversation.batch

    def converse(
        self, questions: Callable[[Scene], Iterable[str]], endless: bool = False
    ) -> Iterator[tuple[Row, bool]]:
        """Every still is asked. A sequence is asked at its end, when all of it is remembered."""
        last, for_stills = None, None
        for scene, _ in self._conversation.scenes():
            last = scene
            if scene.stamp is None and self.batch.count > 1:
                if endless:
                    raise InputError("--listen needs a sequence or one still; add --fps N or --limit 1")
                for_stills = list(questions(scene)) if for_stills is None else for_stills
                yield from ((self._answer(scene, {"question": one}), True) for one in for_stills)
                last = None
        if last:
            yield from ((self._answer(last, {"question": one}), False) for one in questions(last))

    def answer_rows(self, rows: list[Row]) -> Iterator[tuple[Row, bool]]:
        """In the order of the file, each as soon as those before it are done."""
        waiting: dict[str, list[int]] = {}
        for index, row in enumerate(rows):
            waiting.setdefault(frame_key(row["frame"]), []).append(index)
        done: dict[int, Row] = {}
        printed = 0
        for scene, _ in self._conversation.scenes(lambda name: frame_key(name) in waiting):
            for index in waiting.pop(frame_key(scene.frame), []):
                done[index] = self._answer(scene, rows[index])
            while printed in done:
                yield done.pop(printed), True
                printed += 1
            if not waiting:
                break
        if waiting:
            example = rows[min(map(min, waiting.values()))]["frame"]
            self.batch.fail(f"{len(waiting)} of the frames asked about were not read, such as {example}")
        unread: Row = {
            "answers": [],
            "text": "",
            "confidence": 0.0,
            "objects": [],
            "status": "no-frame",
            "poses": [],
            **({"goal": None, "no_goal": "the frame was not read"} if self._finding else {}),
        }
        yield from ((done.get(index, rows[index] | unread), True) for index in range(printed, len(rows)))

    def _answer(self, scene: Scene, row: Row) -> Row:
        """`scene` is the latest."""
        speaker = self._conversation.speaker
        answer = (speaker.find if self._finding else speaker.ask)(row["question"], guess=self._guess)
        cuboids = {one.id: one.cuboid for one in scene.known_objects}
        poses = [{"id": id_, **cuboid_to_json(cuboids[id_])} for id_ in answer.objects if id_ in cuboids]
        said = {key: getattr(answer, key) for key in ("text", "answers", "confidence", "objects", "status")}
        goal = {
            "goal": answer.goal and goal_to_json(answer.goal, scene.camera_pose),
            "no_goal": answer.no_goal,
        }
        return {"frame": scene.frame, **row, **said, "poses": poses, **(goal if self._finding else {})}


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
