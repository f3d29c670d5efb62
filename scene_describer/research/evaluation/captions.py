"""Caption metrics by pycocoevalcap, the paper's baseline, and truthfulness against NYU's labels."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.language.captions.captioner import Captioner
from scene_describer.language.captions.object_layout import CATEGORIES, Layout
from scene_describer.research.datasets.coco import Example, words_of
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.research.evaluation.vision_measures import covered, family_areas, invented

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scores:
    bleu4: float
    rouge_l: float
    meteor: float | None
    ciders: Array
    """Of each image."""


class Scorer:
    """Scores captions against one set of references. Without Java there is no METEOR, and tokens are ours."""

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        try:
            from pycocoevalcap.bleu.bleu import Bleu
            from pycocoevalcap.cider.cider import Cider
            from pycocoevalcap.meteor.meteor import Meteor
            from pycocoevalcap.rouge.rouge import Rouge
            from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer
        except ImportError as error:
            raise InputError("measuring captions needs pycocoevalcap: pip install pycocoevalcap") from error
        java = shutil.which("java")
        if not java:
            _LOG.warning("no Java: METEOR is left out, and a simpler tokenizer may shift the third decimal")
        self._bleu, self._rouge, self._cider = Bleu(4), Rouge(), Cider()
        self._meteor = Meteor() if java else None
        self._tokenizer = PTBTokenizer() if java else None
        self._references = self._tokenized(references)

    def score(self, captions: Sequence[str]) -> Scores:
        pair = self._references, self._tokenized([[caption] for caption in captions])
        return Scores(
            self._bleu.compute_score(*pair, verbose=0)[0][3],
            float(self._rouge.compute_score(*pair)[0]),
            self._meteor.compute_score(*pair)[0] if self._meteor else None,
            self._cider.compute_score(*pair)[1],
        )

    def _tokenized(self, images: Sequence[Sequence[str]]) -> dict[int, list[str]]:
        if not self._tokenizer:
            return {image: [" ".join(words_of(text)) for text in texts] for image, texts in enumerate(images)}
        # The tokenizer takes one caption a line: any kind of line break inside one would shift all the rest.
        lines = {
            image: [{"caption": " ".join(text.split()) or "."} for text in texts]
            for image, texts in enumerate(images)
        }
        return dict(self._tokenizer.tokenize(lines))


class SceneScores(NamedTuple):
    captioned: list[bool]
    """For each frame."""
    invented: list[bool]
    covered: list[bool]


def score_scenes(
    captioner: Captioner, scenes: Iterable[Scene], nyu: DataSet, split: str
) -> dict[str, SceneScores]:
    """With the robot's grounded wording, and with the paper's free one."""
    frames, families = {frame.name: frame for frame in nyu.frames(split)}, nyu.families()
    scores = {wording: SceneScores([], [], []) for wording in ("grounded", "free")}
    for scene in scenes:
        if scene.frame not in frames:
            raise InputError(f"the scene {scene.frame!r} is not a frame of NYU's {split}")
        areas = family_areas(families, frames[scene.frame].label40(), frames[scene.frame].label894())
        for wording, tally in scores.items():
            sentence = captioner.caption_scene(scene, grounded=wording == "grounded")
            text = sentence.text if sentence else ""
            tally.captioned.append(bool(text))
            tally.invented.extend(invented(text, areas))
            tally.covered.extend(covered(text, areas))
    return scores


class NearestNeighbour:
    """The paper's baseline: a caption of the training image with the most similar object counts."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._captions = [example.captions[0] for example in examples]
        self._counts = np.stack([_counts(example.layout) for example in examples])
        self._squares = (self._counts**2).sum(axis=1)

    def caption(self, layout: Layout) -> str:
        """By Euclidean distance; of equally near images, the first."""
        return self._captions[int(np.argmin(self._squares - 2 * (self._counts @ _counts(layout))))]


def _counts(layout: Layout) -> Array:
    indices = np.array([CATEGORIES.index(thing.category) for thing in layout], dtype=int)
    return np.bincount(indices, minlength=len(CATEGORIES)).astype(np.float32)
