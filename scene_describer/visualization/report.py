"""One self-contained HTML page of results, written a frame at a time."""

import logging
import shutil
from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile
from PIL import Image

from scene_describer.core.frame import Frame
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.description import Description
from scene_describer.speech.child import SpeechError
from scene_describer.speech.voice import synthesize
from scene_describer.visualization.graph_picture import draw_graph
from scene_describer.visualization.markup import data_url, render
from scene_describer.visualization.overlay import draw_cuboids, drawn_objects
from scene_describer.visualization.overview import Remark, draw_overview, sentence_runs
from scene_describer.visualization.plan_view import draw_plan
from scene_describer.visualization.walk import WalkMap
from scene_describer.visualization.wireframe import image_edges

_STILL_SIDE, _KEYFRAME_SIDE = 960, 640  # Pixels.

_log = logging.getLogger(__name__)


class Report:
    """The page is whole after every frame, so even a killed run leaves one to look at."""

    def __init__(self, path: Path, *, audio: bool = True) -> None:
        self._path, self._audio = path, audio
        self._head = render("report.html").encode()
        self._sections = 0
        self._start: float | None = None
        self._remarks: list[Remark] = []
        path.write_bytes(self._head)

    def add(self, frame: Frame, graph: SceneGraph, description: Description, news: Description) -> None:
        """A still, or a keyframe. A sequence's speech is in its timeline."""
        scene, words = graph.scene, Description(news.sentences + description.sentences)
        seconds = self._seconds(frame)
        image = Image.fromarray(draw_cuboids(frame.color, frame.camera, scene, words))
        self._sections += 1
        section = render(
            "frame.html",
            number=self._sections,
            name=scene.frame,
            seconds=seconds,
            camera=frame.camera,
            image=data_url(image, _STILL_SIDE if seconds is None else _KEYFRAME_SIDE),
            wireframes={one.id: image_edges(one.cuboid, frame.camera) for one in drawn_objects(scene)},
            sentences=sentence_runs(words),
            audio=self._speech(words.text) if seconds is None else "",
            plan=draw_plan(scene, frame.camera),
            graph=draw_graph(graph, description),
        )
        with self._path.open("ab") as file:
            file.write(section.encode())

    def add_remark(self, frame: Frame, said: Description) -> None:
        """What was said unasked at a frame of a sequence, after that frame or its keyframe was added."""
        self._remarks.append(
            Remark(self._seconds(frame) or 0.0, self._sections, said, self._speech(said.text))
        )

    def open_with(self, walk: WalkMap, summary: Description) -> None:
        """Puts the map and the timeline before the frames."""
        overview = draw_overview(walk, summary, self._remarks)
        partial = self._path.with_suffix(".partial")
        with self._path.open("rb") as frames, partial.open("wb") as file:
            file.write(frames.read(len(self._head)) + overview.encode())
            shutil.copyfileobj(frames, file)
        partial.replace(self._path)

    def _seconds(self, frame: Frame) -> float | None:
        self._start = frame.stamp if self._start is None else self._start
        return None if frame.stamp is None or self._start is None else frame.stamp - self._start

    def _speech(self, text: str) -> str:
        try:
            return _mp3(text) if self._audio else ""
        except SpeechError as error:
            self._audio = False
            _log.warning("The report will have no audio: %s", error)
            return ""


@lru_cache(maxsize=16)
def _mp3(text: str) -> str:
    with TemporaryDirectory(prefix="scene_describer_") as folder:
        wav, mp3 = Path(folder, "speech.wav"), BytesIO()
        synthesize(text, wav)
        soundfile.write(mp3, *soundfile.read(wav), format="MP3")
    return b64encode(mp3.getvalue()).decode()
