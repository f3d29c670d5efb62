"""Decides whether a region shows one of a user's names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.perception.naming.siglip import Siglip
from scene_describer.perception.vocabulary import read_categories

_PROMPT = "a photo of a {}"
_SHELL = ("wall", "floor", "ceiling", "room")
_MIN_SHARE = 0.5


@dataclass(frozen=True)
class Match:
    name: str
    confidence: float


class NameMatcher:
    """A listed name must outweigh all that the parser knows, so that a chair is not called a wheelchair."""

    def __init__(self, names: Sequence[str], siglip: Siglip) -> None:
        self._names, self._siglip = list(names), siglip
        known = sorted({*_SHELL, *(category.name for category in read_categories() if category.name)})
        own, others = (
            siglip.encode_texts([_PROMPT.format(name) for name in group]) for group in (names, known)
        )
        listed = {name.lower() for name in names}
        self._texts = np.concatenate([own, others[[name.lower() not in listed for name in known]]])

    def match(self, crop: Array) -> Match | None:
        shares = softmax(self._texts @ self._siglip.encode_image(crop))[: len(self._names)]
        best = int(shares.argmax())
        if shares[best] < _MIN_SHARE:
            return None
        return Match(self._names[best], float(np.interp(shares[best], (_MIN_SHARE, 1), (SURE_OBJECT, 1))))
