"""The files of `describe --output`."""

from collections import Counter
from pathlib import Path

from PIL import Image

from scene_describer.pipeline.map_json import map_to_json
from scene_describer.pipeline.narrator import Narrator
from scene_describer.pipeline.scene_describer import Result
from scene_describer.pipeline.scene_json import to_line
from scene_describer.visualization.graph_picture import draw_graph
from scene_describer.visualization.plan_page import fixed_pose, mapped_objects
from scene_describer.visualization.point_cloud import write_ply, write_points
from scene_describer.visualization.report import Report
from scene_describer.visualization.walk import Trajectory, Walk


class OutputFolder:
    """An earlier report is replaced only when there is a first result to put in its place."""

    def __init__(self, folder: Path, *, audio: bool = True) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._audio = audio
        self._report: Report | None = None
        self._walk: Walk | None = None
        self._names: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        name, scene = result.frame.name, result.scene
        if scene.stamp is not None and self._walk is None:
            self._walk = Walk(scene)
            self._names["map"] += 1  # No frame's files may take the map's name.
        self._names[name] += 1
        # A bag that loops repeats its stamps.
        stem = self._folder / (name if self._names[name] == 1 else f"{name}-{self._names[name]}")
        Path(f"{stem}.json").write_text(to_line(result.to_json()) + "\n", encoding="utf-8")
        Image.fromarray(result.overlay()).save(f"{stem}.overlay.png", compress_level=1)
        Path(f"{stem}.graph.svg").write_text(draw_graph(result.graph, result.description), encoding="utf-8")
        write_ply(Path(f"{stem}.ply"), result.frame, result.scene)
        self._report = self._report or Report(self._folder / "report.html", audio=self._audio)
        if scene.keyframe:
            self._report.add(result.frame, result.graph, result.description, result.news)
        if self._walk:
            self._walk.add(result.frame, scene)
            if result.announcement.sentences:
                self._report.add_remark(result.frame, result.announcement)

    @property
    def has_sequence(self) -> bool:
        return self._walk is not None

    def add_map(self, keyframes: Trajectory, grammar: Path | None = None) -> None:
        """After a sequence's last frame."""
        if self._walk is None or self._report is None:
            return
        walk = self._walk.finished(keyframes)
        (self._folder / "map.json").write_text(to_line(map_to_json(walk)) + "\n", encoding="utf-8")
        pose = fixed_pose(walk.scene)
        cuboids = {one.id: one.cuboid.transformed(pose) for one in mapped_objects(walk.scene)}
        write_points(self._folder / "map.ply", walk.points, walk.colors, cuboids)
        narrator = Narrator(grammar)
        narrator.observe(walk.scene)
        self._report.open_with(walk, narrator.room_description())
