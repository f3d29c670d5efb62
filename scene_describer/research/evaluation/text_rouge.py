"""ROUGE-1, ROUGE-2 and ROUGE-SU4 (Lin 2004) against human descriptions, without stemming or stop words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.descriptions.paper_planner import LEVELS
from scene_describer.language.grammar import Grammar
from scene_describer.research.datasets.corpus import read_rows
from scene_describer.research.datasets.nyu import DataSet, LabelledFrame
from scene_describer.research.evaluation.reporting import bootstrap_interval, markdown_table

METRICS = ("ROUGE-1", "ROUGE-2", "ROUGE-SU4")
_MAX_SKIP = 4


def rouge(candidate: str, references: Sequence[str]) -> Array:
    """Recall, precision and F (columns) of each metric (rows), averaged over the references."""
    said = _units(candidate)
    return np.mean([list(map(_score, said, _units(reference))) for reference in references], axis=0)


def _units(text: str) -> list[Counter[tuple[str, ...]]]:
    words = re.findall(r"[^\W_]+", text.lower())
    unigrams: Counter[tuple[str, ...]] = Counter((word,) for word in words)
    skips = Counter(
        (word, later) for at, word in enumerate(words) for later in words[at + 1 : at + 2 + _MAX_SKIP]
    )
    return [unigrams, Counter(pairwise(words)), unigrams + skips]


def _score(said: Counter[tuple[str, ...]], wanted: Counter[tuple[str, ...]]) -> tuple[float, float, float]:
    shared = (said & wanted).total()
    if not shared:
        return 0.0, 0.0, 0.0
    return shared / wanted.total(), shared / said.total(), 2 * shared / (wanted.total() + said.total())


def read_references(path: Path, frames: Sequence[LabelledFrame]) -> dict[str, list[str]]:
    """The descriptions of those frames that have any.

    A row with `sentences` or `text` is one description. A frame's rows with one `sentence` make one together.
    """
    names = {frame.name.lstrip("0"): frame.name for frame in frames}
    whole: dict[str, list[str]] = {}
    pooled: dict[str, list[str]] = {}
    for row, texts in read_rows(path):
        if "frame" not in row:
            raise InputError(f"{path}: each row needs a 'frame'")
        if name := names.get(str(row["frame"]).strip().lstrip("0")):
            (pooled if "sentence" in row else whole).setdefault(name, []).append(" ".join(texts))
    for name, sentences in pooled.items():
        whole.setdefault(name, []).append(" ".join(sentences))
    return whole


def image_vectors(frames: Sequence[LabelledFrame], cache: Path | None = None) -> Array:
    names = [frame.name for frame in frames]
    if cache is not None and cache.exists():
        with np.load(cache) as stored:
            if stored["names"].tolist() == names:
                return stored["vectors"]
    from scene_describer.perception.network.backbone import Backbone

    backbone = Backbone()
    vectors = np.array(
        [backbone.encode(one.read().color)[1] for one in tqdm(frames, "image vectors", disable=None)]
    )
    if cache is not None:
        np.savez(cache, names=names, vectors=vectors)
    return vectors


def retrieve(queries: Array, known: Array, descriptions: Sequence[str]) -> list[str]:
    """For each query, the description of the known image at the least angle."""
    similarity = queries @ (known / np.linalg.norm(known, axis=1, keepdims=True)).T
    return [descriptions[index] for index in similarity.argmax(axis=1)]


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


def _rouge_cells(of_frames: Sequence[Array]) -> list[str]:
    scores = np.array(of_frames)
    low, high = bootstrap_interval(scores[:, :, 2])
    return [
        cell
        for (recall, precision, f), least, most in zip(scores.mean(axis=0), low, high, strict=True)
        for cell in (f"{recall:.3f}", f"{precision:.3f}", f"{f:.3f} ({least:.3f}-{most:.3f})")
    ]


def retrieved_texts(
    data: DataSet, frames: Sequence[LabelledFrame], references: Path, cache: Path | None
) -> dict[str, str]:
    """The baseline's text for each frame; nothing if no other training frame is described."""
    names = [frame.name for frame in frames]
    training = [frame for frame in data.frames("train") if frame.name not in names]
    known = read_references(references, training)
    described = [frame for frame in training if frame.name in known]
    if not described:
        return {}
    vectors = image_vectors([*frames, *described], cache and cache / "image-vectors.npz")
    texts = retrieve(
        vectors[: len(frames)], vectors[len(frames) :], [known[frame.name][0] for frame in described]
    )
    return dict(zip(names, texts, strict=True))
