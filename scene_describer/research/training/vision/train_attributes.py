"""Learns colours, wood and sizes, from people's words and from a teacher network's labels."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import softmax
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import Trait
from scene_describer.perception.appearance.attributes import Appearance, AttributeModels
from scene_describer.perception.appearance.colors import COLORS, OTHER_COLOR
from scene_describer.perception.vocabulary import Category, having
from scene_describer.research.datasets.nouns import Nouns
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.training.vision.fitting import fit_classifier
from scene_describer.research.training.vision.labelled_objects import LabelledObjects, joined_appearance
from scene_describer.research.training.vision.views import cached_array

_OTHER_COLORS = ("yellow", "orange")
_MATERIALS = ("wooden", "fabric", "leather", "metal", "plastic", "glass", "ceramic", "painted", "cardboard")
_KINDS = ("object", "piece of furniture")
_MIN_SIZE_EXAMPLES = 15
_HUMAN_WEIGHT = 3.0
_COLOR_PENALTY = 10.0
_CLASS_SCALE = 0.7


@dataclass(frozen=True, eq=False)
class TeacherLabels:
    """The teacher's labels for some rows of the appearance."""

    rows: Array
    colors: Array
    wooden: Array


def ask_teacher(
    labelled: Sequence[LabelledObjects], categories: Sequence[Category], count: int, device: str, cache: Path
) -> TeacherLabels:
    """SigLIP's opinion of `count` objects: model labels, for colours and materials seldom named."""
    appearance = joined_appearance(labelled)
    owners = [(objects.source, box) for objects in labelled for box in objects.boxes2d]
    usable = np.flatnonzero(
        (appearance.cell_counts >= 25) & ~having(categories, Trait.COLORLESS)[appearance.classes]
    )
    if not count or not len(usable):
        return TeacherLabels(usable[:0], np.zeros((0, OTHER_COLOR + 1)), np.zeros(0))
    from scene_describer.perception.naming.crops import window_around
    from scene_describer.perception.naming.siglip import Siglip

    # Most things are white or brown, so vivid ones are drawn more often.
    weights = 0.3 + appearance.colors[usable, -1]
    rows = np.sort(
        np.random.default_rng(0).choice(
            usable, min(count, len(usable)), replace=False, p=weights / weights.sum()
        )
    )
    siglip = Siglip(device=device)
    words = (*COLORS, *_OTHER_COLORS, *_MATERIALS)
    prompts = siglip.scale * siglip.encode_texts(
        [f"a photo of a {word} {kind}." for word in words for kind in _KINDS]
    )
    vectors = []
    for row in tqdm(rows, "teacher", unit="crop"):
        image = owners[row][0].read().color[window_around(owners[row][1])].copy()
        path = cache / f"teacher-{hashlib.sha256(image.data).hexdigest()[:24]}.npy"
        vectors.append(cached_array(path, partial(siglip.encode_image, image)))
    logits = np.array(vectors, np.float32) @ prompts.reshape(len(words), len(_KINDS), -1).mean(axis=1).T
    colors = softmax(logits[:, : -len(_MATERIALS)], axis=1)
    colors = np.column_stack([colors[:, :OTHER_COLOR], colors[:, OTHER_COLOR:].sum(axis=1)])
    return TeacherLabels(rows, colors, softmax(logits[:, -len(_MATERIALS) :], axis=1)[:, 0])


def human_colors(
    labelled: Sequence[LabelledObjects], nouns: Nouns, data: DataSet, texts: Mapping[str, Sequence[str]]
) -> dict[int, int]:
    """The colour that people gave to each object, where their words can mean only one object."""
    said = defaultdict(list, {frame: nouns.colored(" . ".join(lines)) for frame, lines in texts.items()})
    for frame, category, color in nouns.color_answers(data, "train"):
        said[frame].append((category, color))
    labels, start = {}, 0
    for objects in labelled:
        appearance = objects.appearance
        for category, color in said[objects.source.name] if len(appearance.classes) else ():
            areas = appearance.cell_counts * (appearance.classes == category)
            others = np.abs(appearance.colors - appearance.colors[areas.argmax()]).max(axis=1) > 0.4
            if areas.any() and areas @ others < 0.3 * areas.sum():
                labels[start + int(areas.argmax())] = COLORS.index(color) if color in COLORS else OTHER_COLOR
        start += len(appearance.classes)
    return labels


def fit_attributes(
    appearance: Appearance, human: Mapping[int, int], taught: TeacherLabels, categories: Sequence[Category]
) -> AttributeModels:
    sure = taught.colors.max(axis=1, initial=0) > 0.6
    rows = np.array([*human, *taught.rows[sure]], int)
    evidence = appearance.color_evidence(len(categories))
    color = fit_classifier(
        evidence[rows],
        np.array([*human.values(), *taught.colors[sure].argmax(axis=1)]),
        len(COLORS) + 1,
        _COLOR_PENALTY,
        weights=np.where(np.arange(len(rows)) < len(human), _HUMAN_WEIGHT, 1.0),
        scale=np.append(np.full(appearance.colors.shape[1], 0.1), np.full(len(categories), _CLASS_SCALE)),
    )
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
    return AttributeModels(color, wood, levels)
