"""Names the kind of thing that someone describes: "the thing you shine" is a flashlight."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.intents import SHIPPED_INTENTS, load_intents

DESCRIPTIONS = SHIPPED_INTENTS.with_name("descriptions.txt")

_IDLE = (
    phrases.FUNCTION_WORDS | phrases.NEVER_IN_NOUNS | {"out", "off", "goes", "people", "lots", "comes", "say"}
)
_IDLE = (_IDLE | {"machine", "gadget", "thingy", "whatsit", "call", "looks"}) - {"type", "sit", "sitting"}
_LIKE = 0.6
"""The cosine from which two words count as alike."""
_LEAST_SCORE = 0.45
"""One word that fits two kinds is just enough."""


def listed(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[|\n]", re.sub(r"(?m)^#.*", "", text)) if part.strip()]


def read_labelled(path: Path) -> list[tuple[str, str]]:
    """Each text, with the label in brackets above it."""
    parts = re.split(r"^\[(.+)\]$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [
        (text, label) for label, block in zip(parts[1::2], parts[2::2], strict=True) for text in listed(block)
    ]


def telling_words(words: Sequence[str]) -> list[str]:
    """Without those of colour, size and place, which the grammar reads."""
    return [word for word in " ".join(words).replace("_", " ").split() if word not in _IDLE]


def kind_described(words: Sequence[str]) -> str:
    """Empty if none fits, or several do. A word counts the less, the more kinds it fits."""
    names, owners, stems, vectors = _cues()
    scores = np.zeros(len(names))
    for word in telling_words(words):
        likeness, same = np.zeros(len(names)), np.array(stems) == _stem(word)
        np.maximum.at(likeness, owners, same if same.any() else vectors @ load_intents().word_vector(word))
        fits = np.where(likeness > _LIKE, likeness**2, 0)
        scores += fits * fits.max() / max(fits.sum(), 1e-9)
    second, best = np.argsort(scores)[-2:]
    return names[best] if scores[best] >= max(_LEAST_SCORE, 1.1 * scores[second]) else ""


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|e[ds]?|s)$", "", word)


@cache
def _cues() -> tuple[list[str], list[int], list[str], Array]:
    """The kinds; and for each telling word of their descriptions, its kind, its stem and its vector."""
    cues = sorted(
        {(name, word) for text, name in read_labelled(DESCRIPTIONS) for word in telling_words([text])}
    )
    names = sorted({name for name, _ in cues})
    vectors = np.array([load_intents().word_vector(word) for _, word in cues])
    return names, [names.index(name) for name, _ in cues], [_stem(word) for _, word in cues], vectors
