"""Semantic trees: relations over words."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum


class Number(Enum):
    SINGULAR = "singular"
    PLURAL = "plural"
    MASS = "mass"


@dataclass(frozen=True)
class Word:
    """A terminal. Its text is spoken as it stands, and `objects` are the ids that it names."""

    text: str
    objects: tuple[int, ...] = ()
    number: Number = Number.SINGULAR

    def __str__(self) -> str:
        return self.text if re.fullmatch(r"[\w .'-]+", self.text) else json.dumps(self.text)


GAP = Word("_")
"""A source that is named elsewhere: `next-to(_, det(desk))` is the phrase "next to the desk"."""


@dataclass(frozen=True)
class Node:
    relation: str
    children: tuple["Node | Word", ...] = ()

    def __str__(self) -> str:
        return f"{self.relation}({', '.join(map(str, self.children))})"


Tree = Node | Word


def node(relation: str, *children: Tree) -> Node:
    return Node(relation, children)


def walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    if isinstance(tree, Node):
        for child in tree.children:
            yield from walk(child)


def objects_of(tree: Tree) -> tuple[int, ...]:
    """The ids in a tree, sources first."""
    return tuple(dict.fromkeys(one for part in walk(tree) if isinstance(part, Word) for one in part.objects))
