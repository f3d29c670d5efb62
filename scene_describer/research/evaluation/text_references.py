"""Human descriptions of frames, and the baseline that retrieves them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.research.datasets.corpus import read_rows
from scene_describer.research.datasets.nyu import LabelledFrame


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
