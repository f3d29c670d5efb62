"""Scores the parser and its descriptions on a labelled split."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np

from scene_describer.core.scene import Scene
from scene_describer.geometry.upright import to_box
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.perception.appearance.color_terms import COLORS
from scene_describer.perception.region_source import EncodedFrame
from scene_describer.perception.vocabulary import Category
from scene_describer.research.datasets.nouns import Nouns
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame
from scene_describer.research.evaluation.vision_measures import (
    Detection,
    average_precisions,
    confusion,
    covered,
    family_areas,
    invented,
    mean_iou,
    mention_is_right,
    surplus,
)

_BINS = 5  # Of confidence.
_SUREST = 7  # Objects for each frame: a fixed number, so that no threshold decides a comparison.


class Scorer:
    """Collects frame after frame. A measure whose labels the data set lacks is left out."""

    def __init__(self, data: DataSet, split: str, categories: Sequence[Category]) -> None:
        self._data = data
        self._families = data.families() if (data.root / "families.csv").exists() else []
        self._boxes = data.boxes() if (data.root / "boxes3d.jsonl").exists() else {}
        self._colors = defaultdict(list)
        for frame, category, color in Nouns(categories).color_answers(data, split):
            self._colors[frame].append((categories[category].label, color))
        self._to_forty = np.eye(41, dtype=np.float32)[
            [data.ids40.get(each.class40, 40) for each in categories]
        ]
        self._frames: list[str] = []
        self._detections: list[Detection] = []
        self._ranked: list[tuple[float, bool]] = []
        self._pixels = np.zeros((40, 40), int)
        self._outcomes: dict[str, list[bool]] = defaultdict(list)
        self._by_confidence: dict[int, list[bool]] = defaultdict(list)

    def add_pixels(self, source: LabelledFrame, encoded: EncodedFrame, turns: int = 0) -> None:
        """`turns` are the quarter turns that the parser's input had been given."""
        labels = source.label40()
        coarse = (encoded.output.probabilities @ self._to_forty[:, 1:]).reshape(*encoded.cells.shape, -1)
        coarse = np.rot90(coarse, -turns - encoded.quarter_turns)
        self._pixels += confusion(cv2.resize(coarse, labels.shape[::-1]).argmax(axis=2) + 1, labels)

    def add_scene(self, source: LabelledFrame, scene: Scene) -> None:
        label40, label894, outcomes = source.label40(), source.label894(), self._outcomes
        self._frames.append(source.name)
        outcomes["Room"].append(scene.room.label == source.room_type)
        if source.rotation is not None:
            outcomes["Gravity within 5 degrees"].append(source.rotation[2] @ scene.up > np.cos(np.radians(5)))
            for thing in scene.objects:
                box = to_box(thing.cuboid, source.rotation)
                self._detections.append(Detection(source.name, thing.label, thing.confidence, box))

        description = describe(build_graph(scene))
        mentioned = {identity for sentence in description.sentences for identity in sentence.objects}
        beyond = surplus([one for one in scene.objects if not one.doubtful], self._data, label40, label894)
        for thing in scene.objects:
            right = mention_is_right(thing, self._data, label40, label894)
            self._by_confidence[min(int(thing.confidence * _BINS), _BINS - 1)].append(right)
            self._ranked.append((thing.confidence, right and not beyond.get(thing.id)))
            if thing.id in mentioned:
                outcomes["Mention precision"].append(right)
        areas = family_areas(self._families, label40, label894)
        outcomes["Invented"] += invented(description.text, areas)
        outcomes["Coverage"] += covered(description.text, areas)
        outcomes["Surplus"] += beyond.values()

        for label, color in self._colors[source.name]:
            found = [thing for thing in scene.objects if thing.label == label and not thing.doubtful]
            if found:
                largest = max(found, key=lambda thing: thing.box2d[2] * thing.box2d[3])
                given = set(largest.attributes) & set(COLORS)
                outcomes["Colour given"].append(bool(given))
                outcomes["Colour agrees"] += [color in given] if given else []

    def figures(self) -> dict[str, tuple[float, int]]:
        """Each measure in percent, with the number of cases behind it."""
        truth = {frame: self._boxes.get(frame, []) for frame in self._frames}
        precisions = average_precisions(self._detections, truth)
        labels = [label for boxes in truth.values() for label, _ in boxes]
        figures = {}
        if precisions:
            figures["mAP25"] = (100 * fmean(precisions.values()), len(labels))
        if self._pixels.any():
            figures["Pixel mIoU, 40 classes"] = (100 * mean_iou(self._pixels), len(self._frames))
        figures |= {name: (100 * fmean(hits), len(hits)) for name, hits in self._outcomes.items() if hits}
        if surest := sorted(self._ranked, key=lambda pair: -pair[0])[: _SUREST * len(self._frames)]:
            figures["Surest right"] = (100 * fmean(right for _, right in surest), len(surest))
        figures |= {f"AP, {label}": (100 * value, labels.count(label)) for label, value in precisions.items()}
        for low, hits in sorted(self._by_confidence.items()):
            name = f"Label right at confidence {low / _BINS:.1f} to {(low + 1) / _BINS:.1f}"
            figures[name] = (100 * fmean(hits), len(hits))
        return figures
