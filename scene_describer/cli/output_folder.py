"""The files of `describe --output`."""

from collections import Counter
from pathlib import Path

from PIL import Image

from scene_describer.pipeline.scene_describer import Result
from scene_describer.pipeline.scene_json import to_line
from scene_describer.visualization.graph_picture import draw_graph
from scene_describer.visualization.point_cloud import write_ply
from scene_describer.visualization.report import Report


class OutputFolder:
    """An earlier report is replaced only when there is a first result to put in its place."""

    def __init__(self, folder: Path, *, audio: bool = True) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._audio = audio
        self._report: Report | None = None
        self._names: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        name = result.frame.name
        self._names[name] += 1
        # A bag that loops repeats its stamps.
        stem = self._folder / (name if self._names[name] == 1 else f"{name}-{self._names[name]}")
        Path(f"{stem}.json").write_text(to_line(result.to_json()) + "\n", encoding="utf-8")
        Image.fromarray(result.overlay()).save(f"{stem}.overlay.png", compress_level=1)
        Path(f"{stem}.graph.svg").write_text(draw_graph(result.graph, result.description), encoding="utf-8")
        write_ply(Path(f"{stem}.ply"), result.frame, result.scene)
        self._report = self._report or Report(self._folder / "report.html", audio=self._audio)
        self._report.add(result.frame, result.graph, result.description, result.news)
