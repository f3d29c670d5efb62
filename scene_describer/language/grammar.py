"""The weighted grammar and its text file, which holds one `relation weight template` to a line."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_text
from scene_describer.graph.relations import RELATIONS
from scene_describer.language.fallbacks import FALLBACKS, LINKS

SHIPPED_GRAMMAR = Path(__file__).parents[1] / "models" / "grammar.txt"
SLOT = re.compile(r"\{(\d)\}")

_VERSION_LINE = "version 1"
_FALLBACK = "fallback"
_MAX_BYTES = 1_000_000
_MAX_TEMPLATE = 200
_HEADER = """\
# One template to a line: relation, weight, words.
# {1} is the source and {2} the target. A leading _ marks a phrase, used inside other sentences.
# Write verbs, "a" and "it" in the singular: they are made to agree.
# The weight "fallback" marks a template that was written rather than learned. It counts as 1.
# A relation with only fallbacks is commented out. To reword one, remove the # and edit it.
"""


@dataclass(frozen=True)
class Template:
    text: str
    weight: float = 1.0
    fallback: bool = False

    @property
    def is_phrase(self) -> bool:
        return self.text.startswith("_ ")

    @property
    def source_first(self) -> bool:
        """Only such a sentence can be about something that the listener already knows."""
        return self.text.startswith("{1}")

    @cached_property
    def opening(self) -> str:
        """The first word, or "" for a preposition. Sentences that open alike sound alike."""
        first = self.text.split()[0]
        return first if first in ("_", "{1}", "{2}", "there", "I", "this") else ""

    @cached_property
    def pieces(self) -> tuple[str, ...]:
        """Literal text and slot digits in turn, beginning and ending with text."""
        return tuple(SLOT.split(self.text.removeprefix("_ ")))


@dataclass(frozen=True)
class Grammar:
    templates: Mapping[str, tuple[Template, ...]]

    @classmethod
    def completed(cls, templates: Mapping[str, Iterable[Template]]) -> "Grammar":
        """Adds the written templates of any relation that has no sentence, or no phrase."""
        complete = {}
        for relation in FALLBACKS:
            given = tuple(templates.get(relation, ()))
            covered = {one.is_phrase for one in given}
            complete[relation] = given + tuple(
                one for one in written(relation) if one.is_phrase not in covered
            )
        return cls(complete)

    def weight(self, relation: str) -> float:
        return sum(template.weight for template in self.templates[relation])


def written(relation: str) -> list[Template]:
    return [Template(text, fallback=True) for text in FALLBACKS[relation]]


def load_grammar(path: Path | str | None = None) -> Grammar:
    """The grammar in a file, or the shipped one."""
    return _shipped() if path is None else _read(Path(path))


def save_grammar(grammar: Grammar, path: Path, note: str = "") -> None:
    lines = [*(f"# {line}" for line in note.splitlines()), _HEADER + _VERSION_LINE]
    for relation, templates in grammar.templates.items():
        lines.append("")
        # Loading restores these, so the file need not freeze their wording.
        name = f"# {relation}" if list(templates) == written(relation) else relation
        for template in templates:
            weight = _FALLBACK if template.fallback else f"{template.weight:g}"
            lines.append(f"{name:<23}{weight:>8}  {template.text}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


@cache
def _shipped() -> Grammar:
    return _read(SHIPPED_GRAMMAR)


def _read(path: Path) -> Grammar:
    templates: dict[str, dict[str, Template]] = {}
    versioned = False
    with errors_prefixed_with(path):
        lines = read_text(path, _MAX_BYTES).split("\n")
    for number, line in enumerate(lines, start=1):
        fields = re.sub(r"(^|\s)#.*", "", line).split()
        if not fields:
            continue
        with errors_prefixed_with(f"{path}: line {number}"):
            if not versioned:
                if " ".join(fields).lower() != _VERSION_LINE:
                    raise InputError(f"expected '{_VERSION_LINE}' before the templates, found {line[:40]!r}")
                versioned = True
                continue
            relation, template = _parse_rule(fields)
            if templates.setdefault(relation, {}).setdefault(template.text, template) is not template:
                raise InputError(f"{relation} already has the template {template.text!r}")
    if not templates:
        raise InputError(f"{path} holds no templates")
    return Grammar.completed({relation: found.values() for relation, found in templates.items()})


def _parse_rule(fields: list[str]) -> tuple[str, Template]:
    if len(fields) < 3:
        raise InputError("expected a relation, a weight and a template, as in 'near 10 {1} is near {2}'")
    relation, weight, text = fields[0].lower().replace("_", "-"), fields[1].lower(), " ".join(fields[2:])
    if relation not in FALLBACKS:
        likely = get_close_matches(relation[:40], FALLBACKS, n=1)
        advice = f"did you mean {likely[0]}?" if likely else f"the relations are {', '.join(FALLBACKS)}"
        raise InputError(f"unknown relation {relation[:40]!r}; {advice}")
    if len(text) > _MAX_TEMPLATE:
        raise InputError(f"a template may have at most {_MAX_TEMPLATE} characters")
    template = Template(
        text.rstrip(". "), 1.0 if weight == _FALLBACK else _weight(weight), weight == _FALLBACK
    )
    if not template.text or not text.isprintable():
        raise InputError("the template has no words, or has an invisible character")
    example = next(
        (one for one in FALLBACKS[relation] if Template(one).is_phrase == template.is_phrase), None
    )
    if example is None:
        raise InputError(f"{relation} has no phrases, so its template cannot begin with _")
    if sorted(SLOT.findall(text)) != sorted(SLOT.findall(example)) or re.search("[{}]", SLOT.sub("", text)):
        raise InputError(f"the template must have the same slots as {example!r}, each once")
    if _is_flipped(relation, text.lower()):
        raise InputError(f"the template says the opposite of {relation}, which reads {example!r}")
    return relation, template


def _is_flipped(relation: str, text: str) -> bool:
    inverse = RELATIONS[relation].inverse if relation in RELATIONS else ""
    if inverse in ("", relation):
        return False
    wrong = (LINKS[inverse], LINKS[relation].replace("{2}", "{1}"))
    return any(f" {words}" in f" {text}" for words in wrong)


def _weight(text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 < weight <= 1e9:
        raise InputError(f"the weight {text[:40]!r} is not a positive number such as 2.5, nor '{_FALLBACK}'")
    return weight
