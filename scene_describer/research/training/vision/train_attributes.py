"""Learns wood from a teacher network's labels, and each class's usual sizes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import softmax
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.perception.appearance.attributes import Appearance, AttributeModels
from scene_describer.perception.vocabulary import Category, having
from scene_describer.research.training.vision.caching import cached_array
from scene_describer.research.training.vision.fitting import fit_classifier
from scene_describer.research.training.vision.labelled_objects import LabelledObjects, joined_appearance

_MATERIALS = ("wooden", "fabric", "leather", "metal", "plastic", "glass", "ceramic", "painted", "cardboard")
_KINDS = ("object", "piece of furniture")
_MIN_SIZE_EXAMPLES = 15


@dataclass(frozen=True, eq=False)
class TeacherLabels:
    """The teacher's labels for some rows of the appearance."""

    rows: Array
    wooden: Array


def ask_teacher(
    labelled: Sequence[LabelledObjects], categories: Sequence[Category], count: int, device: str, cache: Path
) -> TeacherLabels:
    """SigLIP's opinion of `count` objects' material, which people seldom name."""
    appearance = joined_appearance(labelled)
    owners = [(objects.source, box) for objects in labelled for box in objects.boxes2d]
    usable = np.flatnonzero(
        (appearance.cell_counts >= 25) & ~having(categories, Trait.COLORLESS)[appearance.classes]
    )
    if not count or not len(usable):
        return TeacherLabels(usable[:0], np.zeros(0))
    from scene_describer.perception.naming.crops import window_around
    from scene_describer.perception.naming.siglip import Siglip

    rows = np.sort(np.random.default_rng(0).choice(usable, min(count, len(usable)), replace=False))
    siglip = Siglip(device=device)
    prompts = siglip.scale * siglip.encode_texts(
        [f"a photo of a {word} {kind}." for word in _MATERIALS for kind in _KINDS]
    )
    vectors = []
    for row in tqdm(rows, "teacher", unit="crop"):
        image = owners[row][0].read().color[window_around(owners[row][1])].copy()
        path = cache / f"teacher-{hashlib.sha256(image.data).hexdigest()[:24]}.npy"
        vectors.append(cached_array(path, partial(siglip.encode_image, image)))
    logits = np.array(vectors, np.float32) @ prompts.reshape(len(_MATERIALS), len(_KINDS), -1).mean(axis=1).T
    return TeacherLabels(rows, softmax(logits, axis=1)[:, 0])


def fit_attributes(
    appearance: Appearance, taught: TeacherLabels, categories: Sequence[Category]
) -> AttributeModels:
    clear = (taught.wooden > 0.6) | (taught.wooden < 0.3)
    wood = fit_classifier(
        appearance.wood_evidence()[taught.rows[clear]], taught.wooden[clear] > 0.5, 2, penalty=60
    )

    levels = np.full((len(categories), 3, 2), np.nan)
    for category in range(len(categories)):
        whole = appearance.sizes[(appearance.classes == category) & (appearance.cut_off < 0.35)]
        if len(whole) >= _MIN_SIZE_EXAMPLES:
            middle, (low, high) = np.median(whole, axis=0), np.quantile(whole, (0.12, 0.92), axis=0)
            # Where a class hardly varies, as tables in height, even a rare value is not worth a word.
            levels[category] = np.column_stack(
                [np.minimum(low, middle - 0.4), np.maximum(high, middle + 0.4)]
            )
    return AttributeModels(wood, levels)
