"""The classes that the parser tells apart, and the words for them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.ontology import Trait, kind_of
from scene_describer.core.tables import read_table

SHIPPED_MODELS = Path(__file__).parent.parent / "models"
SHIPPED_NAMES = SHIPPED_MODELS / "names.csv"

_MIN_NAMES = 3  # The CRF gives each region three guesses.
_MAX_ROWS = 254  # Class images are 8-bit, with one value for unlabelled pixels.


@dataclass(frozen=True)
class Category:
    name: str
    """The spoken word. Empty for the room's shell and NYU's "other" classes, which never become objects."""
    label: str
    class40: str
    fine_classes: tuple[str, ...]
    """The classes of `label894` that it gathers; none if it is simply `class40`."""


def read_categories(path: Path = SHIPPED_NAMES) -> tuple[Category, ...]:
    categories = tuple(
        Category(
            row["name"],
            row["label"].lower(),
            row["class40"].lower(),
            tuple(fine.strip() for fine in row["fine_classes"].lower().split("|") if fine.strip()),
        )
        for row in read_table(path, "name", "label", "class40", "fine_classes")
    )
    labels = [category.label for category in categories]
    for label in labels:
        if not label or labels.count(label) > 1:
            raise InputError(
                f"{path}: every row needs a label of its own, but {labels.count(label)} have '{label}'"
            )
    if not sum(bool(category.name) for category in categories) >= _MIN_NAMES or len(categories) > _MAX_ROWS:
        raise InputError(f"{path}: give at least {_MIN_NAMES} rows with a name, and at most {_MAX_ROWS} rows")
    return categories


def flags(categories: Sequence[Category], labels: Collection[str]) -> Array:
    """Which categories have one of these labels."""
    return np.array([category.label in labels for category in categories])


@lru_cache(maxsize=4)
def same_family(categories: tuple[Category, ...]) -> Array:
    """(classes, classes): which are so alike, as a desk and a table, that either word would be understood."""
    families = np.array([kind_of(one.name, one.label).family if one.name else "" for one in categories])
    known = ~np.isin(families, ("", kind_of().family))
    return ((families[:, None] == families) & known) | np.eye(len(categories), dtype=bool)


def having(categories: Sequence[Category], trait: Trait) -> Array:
    """Which categories are of a kind with this trait."""
    return np.array([kind_of(category.name, category.label).has(trait) for category in categories])
