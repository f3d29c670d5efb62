"""Measures how utterances that other people wrote are read: HuRIC's commands and OpenEQA's questions."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.language.dialogue.query import Intent, Query

_HANDLING = {"Bringing", "Taking", "Giving", "Placing", "Releasing", "Manipulation"}
_ACTING = _HANDLING | {
    "Locating",
    "Motion",
    "Cotheme",
    "Arriving",
    "Change_direction",
    "Closure",
    "Attaching",
}
_ACTING |= {"Change_operational_state"}
_REQUESTS = (Intent.COMMAND, Intent.GO, Intent.WHERE)
_CATEGORIES = {
    "object localization": ("read as where", (Intent.WHERE,)),
    "object recognition": ("read as what", (Intent.WHAT,)),
    "object state recognition": ("declined", (Intent.REMARK,)),
    "functional reasoning": ("read as a need", (Intent.NEED,)),
}


@dataclass(frozen=True)
class Case:
    measure: str
    text: str
    intents: tuple[Intent, ...]
    heads: frozenset[str] = frozenset()
    """The nouns of which one must be the object, if that is measured."""

    @property
    def held_out(self) -> bool:
        """Half of the texts, which nobody should read while working on the front end."""
        return zlib.crc32(self.text.encode()) % 2 == 1

    def is_met_by(self, query: Query) -> bool:
        kind = query.kind if query.understood else Intent.REMARK
        declines = (
            Intent.REMARK not in self.intents or not query.understood or query.topic.startswith("cannot")
        )
        words = " ".join(query.subject.nouns).split()
        named = any(head.startswith(word) or word.startswith(head) for head in self.heads for word in words)
        return kind in self.intents and declines and (named or not self.heads)


def huric_cases(folder: Path) -> Iterator[Case]:
    files = sorted(folder.rglob("*.hrc"))
    if not files:
        raise InputError(f"{folder} holds no .hrc files")
    for file in files:
        try:
            command = ElementTree.parse(file)
        except ElementTree.ParseError as error:
            raise InputError(f"{file}: {error}") from None
        text, frames = command.findtext(".//sentence", ""), command.findall(".//frame")
        tokens = {token.get("id"): token for token in command.findall(".//tokens/token")}
        if any(frame.get("name") in _ACTING for frame in frames):
            yield Case("HuRIC: commands read as a command or a search", text, _REQUESTS)
        heads = [
            tokens.get(role.get("semanticHead"))
            for frame in frames
            if frame.get("name") in {*_HANDLING, "Locating"}
            for role in frame.iter("frameElement")
            if role.get("type") in ("Theme", "Sought_entity", "Phenomenon", "Entity")
        ]
        nouns = {
            head.get("surface", "")
            for head in heads
            if head is not None and head.get("pos", "").startswith("NN")
        }
        if nouns:
            yield Case(
                "HuRIC: things to fetch, put or find, with the right noun", text, _REQUESTS, frozenset(nouns)
            )


def open_eqa_cases(path: Path) -> Iterator[Case]:
    with errors_prefixed_with(path):
        try:
            rows = [
                (row["question"], row["category"]) for row in json.loads(path.read_text(encoding="utf-8"))
            ]
        except (ValueError, KeyError, TypeError):
            raise InputError("not a JSON list of questions with their categories") from None
    for question, category in rows:
        if category in _CATEGORIES:
            outcome, intents = _CATEGORIES[category]
            yield Case(f"OpenEQA: {category}, {outcome}", question, intents)
