"""Animates the demo for the README: python -m scene_describer.research.rendering.animation FILE.webp

The words, cuboids and plan are the product's own, from the demo's walk and its questions.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.geometry.goals import Goal
from scene_describer.language.description import Description, Sentence
from scene_describer.pipeline.demo_script import DESTINATION, QUESTION
from scene_describer.pipeline.scene_describer import Result, SceneDescriber
from scene_describer.sensors.sample import DEMO_WALK
from scene_describer.sensors.sources import open_source
from scene_describer.visualization.floor_plan import draw_floor_plan
from scene_describer.visualization.overlay import draw_cuboids, text_panel
from scene_describer.visualization.plan_page import PlanPage, fixed_pose

_VIEW, _PLAN = (512, 384), (384, 384)  # Pixels.
_LETTERS = 17  # Pixels.
_STEP = 0.2  # Seconds between the walk's frames.
_LAST_LOOKS = 10  # At the last frame, for the change to be confirmed.
_WORDS_A_SECOND, _LEAST_PAUSE = 7.0, 3.0


@dataclass(frozen=True)
class _Moment:
    result: Result
    words: Description
    seconds: float = _STEP
    highlight: Sequence[int] = ()
    goal: Goal | None = None


def write_animation(path: Path) -> None:
    moments = list(_moments())
    places = np.array([fixed_pose(one.result.scene)[:3, 3] for one in moments])
    page = PlanPage.around(moments[-1].result.scene, _PLAN, [places])
    pictures = [_picture(one, places[: index + 1], page) for index, one in enumerate(moments)]
    first, *others = (picture.crop((0, 0, *pictures[0].size)) for picture in pictures)
    durations = [round(1000 * one.seconds) for one in moments]
    first.save(path, "WEBP", save_all=True, append_images=others, duration=durations, loop=0, quality=72)


def _moments() -> Iterator[_Moment]:
    describer, frames = SceneDescriber(), list(open_source(DEMO_WALK, poses="none"))
    words, changed = Description(()), False
    for number, frame in enumerate([*frames, *frames[-1:] * _LAST_LOOKS]):
        result = describer.describe(replace(frame, stamp=number * _STEP))
        changed |= bool(result.scene.changes)
        if result.announcement.sentences:
            yield _pause(result, words := result.announcement)
        elif number < len(frames):
            yield _Moment(result, words)
    answer, found = describer.ask(QUESTION), describer.find(DESTINATION)
    if not (changed and answer.objects and found.goal):
        raise InputError("the walk did not give a change, an answer and a goal; run the demo to see why")
    yield replace(_pause(result, _plain(f"“{QUESTION}” {answer.text}")), highlight=answer.objects[:1])
    last = _pause(result, _plain(f"“Find {DESTINATION}.” {found.text}"))
    yield replace(last, highlight=found.objects[:1], goal=found.goal)


def _pause(result: Result, words: Description) -> _Moment:
    print(words.text)
    return _Moment(result, words, max(len(words.text.split()) / _WORDS_A_SECOND, _LEAST_PAUSE))


def _plain(text: str) -> Description:
    return Description((Sentence(text, "", ()),))


def _picture(moment: _Moment, path: Array, page: PlanPage) -> Image.Image:
    frame, scene = moment.result.frame, moment.result.scene
    color = np.asarray(Image.fromarray(frame.color).resize(_VIEW, Image.Resampling.LANCZOS))
    view = draw_cuboids(color, frame.camera, scene, moment.words, moment.highlight)
    plan = draw_floor_plan(scene, goal=moment.goal, highlight=moment.highlight, path=[path], page=page)
    text = text_panel(moment.words, _VIEW[0] + _PLAN[0], _LETTERS, least_lines=3)
    return Image.fromarray(np.vstack([np.hstack([view, plan]), text]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    write_animation(parser.parse_args().file)
