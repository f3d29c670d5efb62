"""The variants, and how each is trained."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from scene_describer.core.errors import InputError
from scene_describer.language.captions.inputs import Architecture


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    base: str = ""
    """The variant whose weights, width and vocabulary this one starts from."""
    frozen: str = ""
    """A regular expression for the names of the tensors that stay the base's, and are not stored again."""
    photographs: bool = False
    """Learn from the detector's layouts and the image vectors, in place of the true layouts."""
    self_critical: bool = False
    likelihood_weight: float = 0.0
    """Of the paper's loss beside the self-critical one; it keeps the sentences fluent."""
    base_share: float = 0.0
    """The stored weights lie this share of the way back to the base's (Wortsman et al. 2022)."""
    epochs: int = 6
    batch_size: int = 128
    learning_rate: float = 3e-3
    image_learning_rate: float = 3e-3
    weight_decay: float = 0.1
    dropout: float = 0.15
    label_smoothing: float = 0.1
    least_word_count: int = 10


_PAPER = Recipe(Architecture())
_TUNED = replace(
    _PAPER,
    base="obj2text",
    frozen="words|output",
    photographs=True,
    epochs=8,
    dropout=0.3,
    learning_rate=2e-4,
)
_RANKED = Recipe(Architecture(ranked=True), epochs=8)
# Left alone, it learns to call everything "sitting on top of" something, which CIDEr rewards.
_SELF_CRITICAL = replace(
    _RANKED, base="ranked", self_critical=True, likelihood_weight=0.05, base_share=0.7, epochs=3,
    batch_size=64, learning_rate=7e-4, dropout=0.05, label_smoothing=0.0,
)  # fmt: skip

RECIPES = {
    "obj2text": _PAPER,
    "no-locations": replace(_PAPER, architecture=Architecture(locations=False)),
    "no-counts": replace(_PAPER, architecture=Architecture(locations=False, counts=False)),
    "ranked": _RANKED,
    "self-critical": _SELF_CRITICAL,
    "detector": _TUNED,
    "detector-image": replace(_TUNED, architecture=Architecture(image=True)),
    "image": replace(_TUNED, architecture=Architecture(layout=False, image=True), epochs=12),
}
"""Each comes after its base."""

_ABOVE_ZERO = ("epochs", "batch_size", "width")
_BELOW_ONE = ("base_share", "dropout", "label_smoothing")


def adjusted(recipe: Recipe, setting: str) -> Recipe:
    """Apply `NAME=VALUE` to a field of the recipe or of its architecture."""
    name, _, text = setting.partition("=")
    owners: dict[str, Any] = {
        field.name: owner for owner in (recipe, recipe.architecture) for field in fields(owner)
    }
    del owners["architecture"]
    if name not in owners:
        raise InputError(f"unknown setting {name!r}; choose from {', '.join(owners)}")
    kind = type(getattr(owners[name], name))
    try:
        value: Any = {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise InputError(f"the setting {name} must be of type {kind.__name__}, not {text!r}") from None
    least, limit = int(name in _ABOVE_ZERO), 1 if name in _BELOW_ONE else math.inf
    if kind in (int, float) and not least <= value < limit:
        raise InputError(f"the setting {name} cannot be {text}")
    changed = replace(owners[name], **{name: value})
    return changed if owners[name] is recipe else replace(recipe, architecture=changed)
