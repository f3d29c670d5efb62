"""The tables of `evaluate text`, in Markdown."""

import time
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.scene import Scene
from scene_describer.graph.build import build_graph
from scene_describer.graph.relations import RELATIONS
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.descriptions.facts import spoken_relations
from scene_describer.language.descriptions.paper_planner import LEVELS
from scene_describer.language.grammar import Grammar
from scene_describer.research.datasets.nyu import LabelledFrame
from scene_describer.research.evaluation.reporting import Stopwatch, bootstrap_interval, markdown_table
from scene_describer.research.evaluation.text_relations import RelationTally
from scene_describer.research.evaluation.text_rouge import METRICS, rouge
from scene_describer.research.evaluation.text_rules import Agreement


def rouge_table(
    scenes: Mapping[str, Sequence[Scene]],
    references: Mapping[str, list[str]],
    retrieved: Mapping[str, str],
    grammar: Grammar,
    runs: int,
) -> str:
    """`scenes` maps where the objects came from to the scenes of the frames that have references."""
    rows = []
    if retrieved:
        scores = [rouge(text, references[frame]) for frame, text in retrieved.items()]
        rows.append(["", "retrieval", *_rouge_cells(scores)])
    for origin, group in scenes.items():
        graphs = [build_graph(scene) for scene in group]
        for level in (*LEVELS, None):
            means = []
            for at, graph in enumerate(graphs):
                seeds = range(at, runs * len(graphs), len(graphs))
                texts = [describe(graph, seed=seed, level=level, grammar=grammar).text for seed in seeds]
                means.append(np.mean([rouge(text, references[graph.scene.frame]) for text in texts], axis=0))
            rows.append([origin, "default" if level is None else f"level {level}", *_rouge_cells(means)])
    columns = [name for metric in METRICS for name in (f"{metric} R", "P", "F (95% interval)")]
    return markdown_table(["Objects", "Generator", *columns], rows)


def relations_table(
    scenes: Sequence[Scene],
    frames: Sequence[LabelledFrame],
    boxes: Mapping[str, list[tuple[str, Boxes]]],
    grammar: Grammar,
) -> str:
    tally = RelationTally()
    for scene, frame in zip(scenes, frames, strict=True):
        if frame.rotation is not None:
            graph = build_graph(scene)
            spoken = spoken_relations(graph, describe(graph, grammar=grammar))
            tally.add(spoken, scene, boxes.get(frame.name, []), frame.rotation)
    counts = [
        (name, tally.spoken[name], tally.checked[name], tally.true[name])
        for name, entry in RELATIONS.items()
        if entry.weight
    ]
    counts.append(("all", tally.spoken.total(), tally.checked.total(), tally.true.total()))
    return markdown_table(
        ["Relation", "Spoken", "Share", "Between labelled boxes", "Holds there"],
        (
            [name, spoken, _percent(spoken, tally.spoken.total()), checked, _percent(true, checked)]
            for name, spoken, checked, true in counts
        ),
    )


def agreement_table(results: Mapping[str, Agreement]) -> str:
    return markdown_table(
        ["Relation", "Answers", "Rule holds", "Opposite holds", "Holds for another class"],
        (
            [name, one.cases, *(_percent(part, one.cases) for part in (one.holds, one.opposite, one.chance))]
            for name, one in results.items()
        ),
    )


def speed_table(scenes: Sequence[Scene], grammar: Grammar) -> str:
    watch = Stopwatch(time.thread_time)
    for scene in scenes:
        watch.time("paragraph", partial(describe, grammar=grammar), watch.time("graph", build_graph, scene))
    rows = ([step, f"{watch.ms(step):.2f}", f"{watch.ms(step, 99):.2f}"] for step in watch.laps)
    return markdown_table(["Step", "Median ms", "99th percentile ms"], rows)


def _rouge_cells(of_frames: Sequence[Array]) -> list[str]:
    scores = np.array(of_frames)
    low, high = bootstrap_interval(scores[:, :, 2])
    return [
        cell
        for (recall, precision, f), least, most in zip(scores.mean(axis=0), low, high, strict=True)
        for cell in (f"{recall:.3f}", f"{precision:.3f}", f"{f:.3f} ({least:.3f}-{most:.3f})")
    ]


def _percent(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "-"
