"""One self-contained HTML page of results, written a frame at a time."""

import logging
from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile
from PIL import Image

from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.description import Description
from scene_describer.speech.child import SpeechError
from scene_describer.speech.voice import synthesize
from scene_describer.visualization.graph_picture import draw_graph
from scene_describer.visualization.markup import render
from scene_describer.visualization.overlay import colored_runs, draw_overlay, drawn_objects
from scene_describer.visualization.plan_view import draw_plan
from scene_describer.visualization.wireframe import image_edges

_IMAGE_SIDE = 960

_log = logging.getLogger(__name__)


class Report:
    """The page is whole after every frame, so an interrupted run still leaves one to look at."""

    def __init__(self, path: Path, *, audio: bool = True) -> None:
        self._path = path
        self._audio = audio
        path.write_text(render("report.html"), encoding="utf-8")

    def add(self, frame: Frame, graph: SceneGraph, description: Description, news: Description) -> None:
        scene, sentences = graph.scene, [*news.sentences, *description.sentences]
        section = render(
            "frame.html",
            scene=scene,
            camera=frame.camera,
            image=_image(frame, scene),
            wireframes={one.id: image_edges(one.cuboid, frame.camera) for one in drawn_objects(scene)},
            sentences=[(one.objects, colored_runs(one)) for one in sentences],
            audio=self._speech(" ".join(one.text for one in sentences)),
            plan=draw_plan(scene, frame.camera),
            graph=draw_graph(graph, description),
        )
        with self._path.open("a", encoding="utf-8") as file:
            file.write(section)

    def _speech(self, text: str) -> str:
        try:
            return _mp3(text) if self._audio else ""
        except SpeechError as error:
            self._audio = False
            _log.warning("The report will have no audio: %s", error)
            return ""


def _image(frame: Frame, scene: Scene) -> str:
    image, jpeg = Image.fromarray(draw_overlay(frame.color, frame.camera, scene)), BytesIO()
    image.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE))
    image.save(jpeg, "JPEG", quality=82)
    return b64encode(jpeg.getvalue()).decode()


@lru_cache(maxsize=16)
def _mp3(text: str) -> str:
    with TemporaryDirectory(prefix="scene_describer_") as folder:
        wav, mp3 = Path(folder, "speech.wav"), BytesIO()
        synthesize(text, wav)
        soundfile.write(mp3, *soundfile.read(wav), format="MP3")
    return b64encode(mp3.getvalue()).decode()
