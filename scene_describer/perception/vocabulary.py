"""The classes that the parser tells apart, and the words for them."""

import csv
from dataclasses import dataclass
from pathlib import Path

SHIPPED_MODELS = Path(__file__).parent.parent / "models"


@dataclass(frozen=True)
class Category:
    name: str
    """The spoken word. Empty for the room's shell and NYU's "other" classes, which never become objects."""
    label: str
    class40: str
    fine_classes: tuple[str, ...]
    """The classes of `label894` that it gathers; none if it is simply `class40`."""


def read_categories(folder: Path = SHIPPED_MODELS) -> tuple[Category, ...]:
    with (folder / "names.csv").open(encoding="utf-8-sig", newline="") as file:
        return tuple(
            Category(
                row["name"], row["label"], row["class40"], tuple(filter(None, row["fine_classes"].split("|")))
            )
            for row in csv.DictReader(file)
        )
