"""Phrases that refer to one object of a scene, as Nr3D and ScanRefer have them."""

from dataclasses import dataclass
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import json_lines
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.pipeline.scene_json import read_scenes


@dataclass(frozen=True, eq=False)
class ReferringPhrase:
    text: str
    graph: SceneGraph
    target: int
    source: str
    """The name of its file."""

    @property
    def room(self) -> str:
        """Scans that differ only after the underscore are of one room."""
        return self.graph.scene.frame.partition("_")[0]


def read_references(scenes: Path, files: list[Path]) -> list[ReferringPhrase]:
    """Rows of `frame`, `question` and `target`, in the order of their frames."""
    rows = [(place, row, file.name) for file in files for place, row in json_lines(file)]
    frames = {str(row.get("frame")) for _, row, _ in rows}
    graphs = {scene.frame: build_graph(scene) for scene in read_scenes(scenes) if scene.frame in frames}
    phrases = []
    for place, row, source in rows:
        graph, text = graphs.get(str(row.get("frame"))), row.get("question")
        if (
            graph is None
            or not isinstance(text, str)
            or row.get("target") not in [one.id for one in graph.scene.objects]
        ):
            raise InputError(
                f'{place}: a row needs a "frame" of {scenes}, a "question" and a "target" id in that frame'
            )
        phrases.append(ReferringPhrase(text, graph, row["target"], source))
    return sorted(phrases, key=lambda phrase: phrase.graph.scene.frame)
